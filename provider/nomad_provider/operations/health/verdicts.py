"""How a wait for one version of a job stands, from Nomad's documents alone."""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from nomad_provider.client import Json

#: Nomad calls such an allocation complete.
OUT_OF_TIME = "allocation exceeded max_run_duration"
UNPLACED = "could not be placed"
# Nomad ends a task for these reasons when the allocation's work is over.
_NO_LONGER_NEEDED = ("Leader Task Dead", "Main Tasks Dead")
_ENDINGS = ("Terminated", "Killing", "Restart Signaled")


class Outcome(Enum):
    WAITING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    #: The canaries are healthy, and Nomad goes no further by itself.
    PROMOTABLE = auto()


class Verdict(NamedTuple):
    outcome: Outcome
    #: Completes `Job "web" ...` for a failure, or for a wait if the time runs out now.
    complaint: str = ""


SUCCEEDED, PROMOTABLE = Verdict(Outcome.SUCCEEDED), Verdict(Outcome.PROMOTABLE)


def waiting(complaint: str) -> Verdict:
    return Verdict(Outcome.WAITING, complaint)


def failed(complaint: str) -> Verdict:
    return Verdict(Outcome.FAILED, complaint)


def own_allocations(job: Json, allocations: list[Json]) -> list[Json]:
    """Leave out other versions' allocations, and a purged namesake's."""
    return [
        allocation
        for allocation in allocations
        if allocation["JobVersion"] == job["Version"]
        and allocation["CreateIndex"] > job["CreateIndex"]
    ]


def own_evaluations(job: Json, evaluations: list[Json]) -> list[Json]:
    """Return those since the version was registered, the last to change first."""
    ours = (e for e in evaluations if e["CreateIndex"] >= job["JobModifyIndex"])
    return sorted(ours, key=lambda evaluation: -evaluation["ModifyIndex"])


def own_deployment(job: Json, deployments: list[Json]) -> Json | None:
    ours = (job["CreateIndex"], job["Version"])
    return next((d for d in deployments if (d["JobCreateIndex"], d["JobVersion"]) == ours), None)


def is_live(allocation: Json) -> bool:
    return allocation["ClientStatus"] in ("pending", "running")


def has_more_to_try(evaluations: list[Json]) -> bool:
    return any(evaluation["Status"] in ("blocked", "pending") for evaluation in evaluations)


def is_parameterized(job: Json) -> bool:
    return job.get("ParameterizedJob") is not None and not job.get("Dispatched")


def is_template(job: Json) -> bool:
    """Tell whether the job runs nothing itself, and only launches others."""
    return job.get("Periodic") is not None or is_parameterized(job)


def wanted_groups(job: Json) -> list[Json]:
    return [group for group in job["TaskGroups"] if group["Count"]]


def of_scheduling(job: Json, evaluations: list[Json]) -> Verdict:
    statuses = {evaluation["Status"] for evaluation in own_evaluations(job, evaluations)}
    if "complete" in statuses or "pending" not in statuses:
        return SUCCEEDED
    return waiting("was not scheduled")


# Deployments


def groups_of(deployment: Json) -> dict[str, Json]:
    """A system job's deployment has null for a group that fits no node."""
    return {name: group for name, group in (deployment["TaskGroups"] or {}).items() if group}


def unpromoted(deployment: Json) -> list[str]:
    """Name the groups whose canaries have yet to be promoted."""
    groups = groups_of(deployment).items()
    return sorted(name for name, g in groups if g["DesiredCanaries"] and not g["Promoted"])


def held_back(deployment: Json) -> list[str]:
    """Name the groups that wait for somebody to promote them.

    Nomad does that only if every group with canaries asks for it, promoted ones included.
    """
    with_canaries = (g for g in groups_of(deployment).values() if g["DesiredCanaries"])
    return [] if all(g["AutoPromote"] for g in with_canaries) else unpromoted(deployment)


def with_ignored_auto_promote(deployment: Json) -> list[str]:
    return [name for name in held_back(deployment) if groups_of(deployment)[name]["AutoPromote"]]


def step_of(deployment: Json) -> tuple[object, ...]:
    """Return what changes whenever Nomad sees progress."""
    groups = groups_of(deployment).values()
    return tuple((g["HealthyAllocs"], g["Promoted"], g["RequireProgressBy"]) for g in groups)


def rollback_of(deployment: Json) -> int | None:
    """Return the version that `auto_revert` has brought back, if any."""
    found = re.search(r" - rolling back to job version (\d+)", deployment["StatusDescription"])
    return int(found[1]) if found else None


def needing_a_deployment(job: Json) -> list[str]:
    """Name the settings of the job's update blocks that only a deployment carries out."""
    updates = [group.get("Update") or {} for group in wanted_groups(job)]
    keys = {"canary": "Canary", "auto_revert": "AutoRevert"}
    return [name for name, key in keys.items() if any(update.get(key) for update in updates)]


def of_deployment(deployment: Json, only: Collection[str] = ()) -> Verdict:
    """With `only`, those groups have succeeded once they are done while others wait."""
    if deployment["Status"] == "successful":
        return SUCCEEDED
    if deployment["Status"] in ("failed", "cancelled"):
        return failed("was not deployed")
    groups, held = groups_of(deployment), held_back(deployment)
    chosen = [name for name in groups if name in only or not only]
    wanted = {n: groups[n]["DesiredCanaries" if n in held else "DesiredTotal"] for n in chosen}
    if not held or any(groups[name]["HealthyAllocs"] < wanted[name] for name in chosen):
        return waiting("was not deployed")
    return PROMOTABLE if set(held) & set(chosen) else SUCCEEDED


def has_lost_its_deployment(job: Json, ours: list[Json]) -> bool:
    """Tell whether a service's version without a deployment had one, which did not succeed.

    Nomad may collect a failed deployment before its allocations. A success marks the job stable.
    """
    updates = (group.get("Update") or {} for group in wanted_groups(job))
    is_deployed = job["Type"] == "service" and any(update.get("MaxParallel") for update in updates)
    return bool(is_deployed and ours and not job["Stable"])


# Jobs without a deployment


def of_start(job: Json, ours: list[Json], evaluations: list[Json]) -> Verdict:
    """Succeed once some task has started."""
    if has_lost_its_deployment(job, ours):
        return failed("was not deployed")
    states = [state for a in ours for state in (a["TaskStates"] or {}).values()]
    if (
        not wanted_groups(job)
        or any(event["Type"] == "Started" for state in states for event in state["Events"] or ())
        or any(a["ClientStatus"] in ("running", "complete") for a in ours)
    ):
        return SUCCEEDED
    complaint = "did not start" if ours else UNPLACED
    goes_on = any(map(is_live, ours)) or has_more_to_try(evaluations)
    return waiting(complaint) if goes_on else failed(complaint)


def of_completion(
    job: Json, live: Json | None, ours: list[Json], evaluations: list[Json]
) -> Verdict:
    """Succeed once all of a batch or sysbatch job's work has been done.

    The job's own status is no evidence: it is `dead` for a moment before a retry.
    """
    if any(map(is_live, ours)):
        return waiting("did not complete")
    goes_on = has_more_to_try(evaluations)
    # A sysbatch job has no count to reach, and may still be placed on further nodes.
    if _is_all_done(job, ours) and not (goes_on and job["Type"] == "sysbatch"):
        return SUCCEEDED
    if not live or (live["CreateIndex"], live["Version"]) != (job["CreateIndex"], job["Version"]):
        return failed("was stopped or changed before it completed")
    if goes_on:
        return waiting("did not complete")
    if any(allocation["ClientStatus"] == "failed" for allocation in ours):
        return failed("failed")
    return failed("did not complete" if ours else UNPLACED)


def _is_all_done(job: Json, ours: list[Json]) -> bool:
    # A replacement has the name of the allocation that it replaces.
    per_node = job["Type"] == "sysbatch"
    share = "NodeID" if per_node else "Name"
    for group in wanted_groups(job):
        placed = [allocation for allocation in ours if allocation["TaskGroup"] == group["Name"]]
        done = {allocation[share] for allocation in placed if did_its_work(allocation)}
        if len(done) < (len({a[share] for a in placed}) if per_node else group["Count"]):
            return False
    return bool(ours) or not wanted_groups(job)


def did_its_work(allocation: Json) -> bool:
    """Nomad also calls an allocation complete that it has killed, whatever the exit code."""
    states = (allocation["TaskStates"] or {}).values()
    return (
        allocation["ClientStatus"] == "complete"
        and OUT_OF_TIME not in allocation["ClientDescription"]
        and bool(states)
        and all(_ended_well(state["Events"] or []) for state in states)
    )


def _ended_well(events: list[Json]) -> bool:
    if any(event["Type"] in _NO_LONGER_NEEDED for event in events):
        return True
    starts = [index for index, event in enumerate(events) if event["Type"] == "Started"]
    endings = [event for event in events[max(starts, default=0) :] if event["Type"] in _ENDINGS]
    return bool(endings) and endings[0]["Type"] == "Terminated" and not endings[0]["ExitCode"]
