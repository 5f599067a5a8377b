"""Whether an allocation is healthy by its job's own definition, and if not, why.

Deployments, restarts, promotions and drains all end with this question. Nomad's own answer is only
evidence: Nomad gives it once for each allocation, and never again after a restart or a crash.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from nomad_provider.client import Json
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.verdicts import Outcome

_NANOSECONDS = 1e9
# A task that crashes as it starts needs a moment to be reported, whatever the job allows.
_LEAST_HEALTHY_SECONDS = 1
_DEFAULT_DEADLINE_SECONDS = 300


class Terms(NamedTuple):
    """What an operation asks of an allocation."""

    #: The group's block that defines health.
    block: Literal["Update", "Migrate"] = "Update"
    #: Whether the allocation may crash and try again until its `healthy_deadline`.
    forgives_crashes: bool = True
    #: For a restart in place: the time of the last task event before it, by the client's clock.
    restarted_after: int = 0
    #: For a restart in place: the tasks that have to start again.
    restarted_tasks: Collection[str] = ()
    #: Added to `min_healthy_time`.
    extra_seconds: float = 0


class Finding(NamedTuple):
    outcome: Outcome = Outcome.WAITING
    #: Why it is not healthy. It completes "Allocation 1234abcd is not healthy: ...".
    cause: str = ""
    #: The checks that could not be seen, if any.
    unchecked: str = ""
    #: By the caller's clock: since when it has been trying, and since when nothing has been wrong.
    trying_since: float | None = None
    well_since: float | None = None
    #: When a task last started, by the client's clock.
    started: int = 0


class Definition(NamedTuple):
    """What a group's `update` or `migrate` block calls healthy."""

    healthy_seconds: float
    deadline_seconds: float
    has_nomad_checks: bool
    has_consul_checks: bool


def group_of(job: Json, allocation: Json) -> Json:
    group: Json = next(g for g in job["TaskGroups"] if g["Name"] == allocation["TaskGroup"])
    return group


def definition_in(group: Json, terms: Terms) -> Definition:
    block = group.get(terms.block) or {}
    services = [s for holder in (group, *group["Tasks"]) for s in holder.get("Services") or ()]
    counts_checks = block.get("HealthCheck", "checks") == "checks"
    providers = {s["Provider"] for s in services if s["Checks"] and counts_checks}
    healthy = max(block.get("MinHealthyTime", 0) / _NANOSECONDS, _LEAST_HEALTHY_SECONDS)
    deadline = block.get("HealthyDeadline", 0) / _NANOSECONDS or _DEFAULT_DEADLINE_SECONDS
    return Definition(
        healthy + terms.extra_seconds,
        deadline + terms.extra_seconds,
        has_nomad_checks="nomad" in providers,
        has_consul_checks=bool(providers - {"nomad"}),
    )


def judge(
    job: Json,
    allocation: Json,
    checks: list[Json] | None,
    terms: Terms,
    before: Finding,
    now: float,
) -> Finding:
    """Judge one look at an allocation, given the finding of the look before.

    `checks` holds the results of Nomad's own checks, or is None if they could not be read.
    Our clock is never compared with a client's, since the two may differ.
    """
    group = group_of(job, allocation)
    definition = definition_in(group, terms)
    if _is_batch(job) and verdicts.did_its_work(allocation):
        return Finding(Outcome.SUCCEEDED)
    if cause := _fatal_fault(job, group, allocation, terms):
        return Finding(Outcome.FAILED, _failing_check(checks) or cause)

    started = _last_start(allocation)
    confirmed = _nomad_confirms(allocation, started, terms)
    # Only Nomad can see Consul's checks, and it reports on a new allocation of a service.
    awaits_nomad = job["Type"] == "service" and not terms.restarted_after
    cause = _task_fault(job, group, allocation, terms)
    if definition.has_nomad_checks and checks is not None:
        cause = cause or _check_fault(checks, 0 if confirmed else started)
    if definition.has_consul_checks and awaits_nomad and not nomads_verdict(allocation):
        cause = cause or "Nomad has not reported that its Consul checks pass"

    # Waiting for the previous allocation and copying its disk do not count, as in Nomad.
    trying_since = _first(before.trying_since, now) if has_begun(allocation) else None
    if cause:
        is_late = now - _first(trying_since, now) > definition.deadline_seconds
        return Finding(Outcome.FAILED if is_late else Outcome.WAITING, cause, "", trying_since)

    well_since = _first(before.well_since if started == before.started else None, now)
    if now - well_since < definition.healthy_seconds and not (
        confirmed and not terms.extra_seconds
    ):
        cause = f"it has not yet run for {definition.healthy_seconds:g} s"
        return Finding(Outcome.WAITING, cause, "", trying_since, well_since, started)
    unchecked = ""
    if definition.has_consul_checks and not (confirmed or awaits_nomad):
        unchecked = "Consul's checks, which Nomad does not report here"
    elif definition.has_nomad_checks and checks is None and not confirmed:
        unchecked = "Nomad's checks, which could not be read from the client"
    return Finding(Outcome.SUCCEEDED, "", unchecked, None, well_since, started)


def was_unhealthy(allocation: Json, checks: list[Json] | None) -> bool:
    """Tell whether an allocation is surely unhealthy, rather than still starting."""
    verdict = nomads_verdict(allocation)
    return verdict is False or (verdict is True and is_down(allocation, checks))


def is_down(allocation: Json, checks: list[Json] | None) -> bool:
    return allocation["ClientStatus"] != "running" or bool(_failing_check(checks))


def nomads_verdict(allocation: Json) -> bool | None:
    verdict: bool | None = (allocation.get("DeploymentStatus") or {}).get("Healthy")
    return verdict


def has_begun(allocation: Json) -> bool:
    """Tell whether its tasks are being set up. By then it has copied the previous one's disk."""
    return any(event["Type"] != "Received" for event in events_of(allocation))


def events_of(allocation: Json, task: str = "") -> list[Json]:
    states = (allocation["TaskStates"] or {}).items()
    return [e for name, state in states if task in ("", name) for e in state["Events"] or ()]


def is_check_restart(event: Json) -> bool:
    reason = event.get("RestartReason", "")
    return bool(event["Type"] == "Restart Signaled" and reason.startswith("healthcheck:"))


def _first(since: float | None, now: float) -> float:
    return now if since is None else since


def _is_batch(job: Json) -> bool:
    return job["Type"] in ("batch", "sysbatch")


def _last_start(allocation: Json) -> int:
    return max((e["Time"] for e in events_of(allocation) if e["Type"] == "Started"), default=0)


def _nomad_confirms(allocation: Json, started: int, terms: Terms) -> bool:
    """Tell whether Nomad has found it healthy since its tasks last started."""
    if terms.restarted_after or not nomads_verdict(allocation):
        return False
    found = datetime.fromisoformat(allocation["DeploymentStatus"]["Timestamp"])
    return found.timestamp() >= started / _NANOSECONDS


def _fatal_fault(job: Json, group: Json, allocation: Json, terms: Terms) -> str:
    status = allocation["ClientStatus"]
    if status in ("failed", "lost", "complete"):
        goes_on = terms.forgives_crashes and _will_be_replaced(job, group, allocation)
        return "" if goes_on else f"its status is {status}"
    if terms.forgives_crashes:
        return ""
    for task in terms.restarted_tasks or allocation["TaskStates"] or ():
        if crash := _crash_among(_since_restart(allocation, task, terms)):
            return f'task "{task}" {crash}'
    return ""


def _will_be_replaced(job: Json, group: Json, allocation: Json) -> bool:
    if allocation["ClientStatus"] != "failed":
        return bool(job["Type"] == "service")
    policy = group.get("ReschedulePolicy") or {}
    tries = (allocation.get("RescheduleTracker") or {}).get("Events") or ()
    return bool(policy.get("Unlimited") or policy.get("Attempts", 0) > len(tries))


def _since_restart(allocation: Json, task: str, terms: Terms) -> list[Json]:
    return [e for e in events_of(allocation, task) if e["Time"] > terms.restarted_after]


def _crash_among(events: list[Json]) -> str:
    """Find a restart that nobody asked for. A template may ask for one, as we do."""
    asked = False
    for event in events:
        if is_check_restart(event):
            return f"was restarted by check_restart ({event['RestartReason']})"
        if event["Type"] == "Restarting" and not asked:
            return "has crashed"
        asked = event["Type"] == "Restart Signaled" or (asked and event["Type"] != "Restarting")
    return ""


def _task_fault(job: Json, group: Json, allocation: Json, terms: Terms) -> str:
    if allocation["ClientStatus"] not in ("pending", "running"):
        return f"its status is {allocation['ClientStatus']}"
    for task in group["Tasks"]:
        name, lifecycle = task["Name"], task.get("Lifecycle") or {}
        if lifecycle.get("Hook") == "poststop":
            continue
        state = (allocation["TaskStates"] or {}).get(name) or {"State": "pending"}
        may_end = _is_batch(job) or (lifecycle and not lifecycle["Sidecar"])
        has_ended_well = state["State"] == "dead" and not state.get("Failed")
        if state["State"] != "running" and not (may_end and has_ended_well):
            return f'task "{name}" is not running'
        events = _since_restart(allocation, name, terms)
        if name in terms.restarted_tasks and not any(e["Type"] == "Started" for e in events):
            return f'task "{name}" has not started again'
    return ""


def _counted(checks: list[Json] | None) -> list[Json]:
    """Leave out those with `on_update = "ignore"`."""
    return [check for check in checks or () if check["Mode"] != "readiness"]


def _failing_check(checks: list[Json] | None) -> str:
    for check in _counted(checks):
        if check["Status"] == "failure":
            # With a status, the output is the service's own reply, which may hold a secret.
            code = check.get("StatusCode")
            result = f"HTTP status {code}" if code else check["Output"].removeprefix("nomad: ")
            return f"{_name_of(check)} fails ({result})"
    return ""


def _check_fault(checks: list[Json], started: int) -> str:
    """A result from before the task's last start says nothing about the new process."""
    if failing := _failing_check(checks):
        return failing
    for check in _counted(checks):
        if check["Status"] != "success" or check["Timestamp"] <= started / _NANOSECONDS:
            return f"{_name_of(check)} has not run since the task started"
    return "" if checks else "its checks have not run yet"


def _name_of(check: Json) -> str:
    return f'check "{check["Check"]}" of service "{check["Service"]}"'
