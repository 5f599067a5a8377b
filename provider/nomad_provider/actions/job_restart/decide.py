"""Which allocations a restart concerns, and where their tasks have to run afterwards."""

from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.operations.health import judge, replacements, verdicts
from nomad_provider.operations.health.judge import Terms
from nomad_schemas.operations.jobs import Restart


class Target(NamedTuple):
    """An allocation as it was before its restart."""

    allocation: Json
    #: The chosen tasks that run, and so can be told to restart.
    running: list[str]
    #: Those that are between two crashes. Nomad cannot be told to restart them sooner.
    crashed: list[str]

    @property
    def last_event_time(self) -> int:
        return max((event["Time"] for event in judge.events_of(self.allocation)), default=0)


class Subject(NamedTuple):
    """An allocation that has to be healthy after a restart, as it was last seen."""

    allocation: Json
    terms: Terms
    #: It has been stopped, so its replacement has to be healthy instead.
    is_leaving: bool = False


_FRESH_START = Terms(forgives_crashes=False)


def _chosen(allocations: list[Json], config: Restart) -> list[Json]:
    staying = filter(replacements.should_run, allocations)
    chosen = (a for a in staying if not config.groups or a["TaskGroup"] in config.groups)
    return sorted(chosen, key=lambda a: (a["TaskGroup"], a["CreateIndex"], a["ID"]))


def _chosen_states(allocation: Json, config: Restart) -> list[tuple[str, Json]]:
    states = sorted((allocation["TaskStates"] or {}).items())
    return [(name, state) for name, state in states if not config.tasks or name in config.tasks]


def _is_between_crashes(state: Json) -> bool:
    events = state["Events"] or ()
    return state["State"] == "pending" and any(event["Type"] == "Restarting" for event in events)


def may_run(allocations: list[Json], config: Restart) -> list[Json]:
    """Return the chosen ones that are live, or on a node that is disconnected."""
    chosen = _chosen(allocations, config)
    return [a for a in chosen if verdicts.is_live(a) or a["ClientStatus"] == "unknown"]


def targets(allocations: list[Json], config: Restart) -> list[Target]:
    found = []
    for allocation in filter(verdicts.is_live, _chosen(allocations, config)):
        states = _chosen_states(allocation, config)
        running = [name for name, state in states if state["State"] == "running"]
        crashed = [name for name, state in states if _is_between_crashes(state)]
        if running or crashed or config.reschedule:
            found.append(Target(allocation, running, crashed))
    return found


def failed_allocations(allocations: list[Json], config: Restart) -> list[Json]:
    """Return those that have failed, and that nothing has replaced."""
    failed = _chosen(replacements.unreplaced_failures(allocations), config)
    return [a for a in failed if not config.tasks or _chosen_states(a, config)]


def can_be_replaced(job: Json, failed: Json) -> bool:
    """Nomad does not replace a failed allocation whose group forbids it, even if asked to."""
    group: Json = next((g for g in job["TaskGroups"] if g["Name"] == failed["TaskGroup"]), {})
    policy = group.get("ReschedulePolicy") or {}
    return bool(job["Type"] == "system" or policy.get("Unlimited") or policy.get("Attempts"))


def tasks_that_cannot_restart(allocations: list[Json], config: Restart) -> set[str]:
    """Return the named tasks that have finished, or whose turn has not come."""
    live = filter(verdicts.is_live, _chosen(allocations, config)) if config.tasks else ()
    return {
        name
        for allocation in live
        for name, state in _chosen_states(allocation, config)
        if state["State"] == "dead"
        or (
            state["State"] == "pending"
            and not _is_between_crashes(state)
            and allocation["ClientStatus"] == "running"
        )
    }


def subject_of(target: Target, *, reschedule: bool) -> Subject:
    if reschedule:
        return Subject(target.allocation, _FRESH_START, is_leaving=True)
    terms = _FRESH_START._replace(
        restarted_after=target.last_event_time,
        restarted_tasks=target.running + target.crashed,
        ignores_consul=True,  # only tasks that are left alone can have such checks
    )
    return Subject(target.allocation, terms)


def follow(subject: Subject, allocations: list[Json]) -> Subject:
    """Bring a subject up to date. One that Nomad has stopped or collected needs a replacement."""
    same = next((a for a in allocations if a["ID"] == subject.allocation["ID"]), None)
    is_judged = same and (
        replacements.should_run(same) or same["ClientStatus"] in ("failed", "lost")
    )
    if same and is_judged and not subject.is_leaving:
        return subject._replace(allocation=same)
    new = replacements.replacement_of(subject.allocation, allocations)
    return Subject(new, _FRESH_START) if new else subject._replace(is_leaving=True)


def is_deploying(job: Json, deployment: Json | None) -> bool:
    if deployment is None or deployment["JobCreateIndex"] != job["CreateIndex"]:
        return False
    return deployment["Status"] not in ("successful", "failed", "cancelled")
