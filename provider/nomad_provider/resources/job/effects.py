"""What a whole rollout does to a group's allocations, from the figures of Nomad's dry run.

Those figures mean something else for each type of job. This module asks Nomad nothing.
"""

from typing import NamedTuple

from nomad_provider.client import Json

ON_EVERY_NODE = ("system", "sysbatch")


class Effects(NamedTuple):
    start: int = 0
    #: Running allocations that are replaced by new ones.
    restart: int = 0
    update_in_place: int = 0
    stop: int = 0
    #: How many of the new allocations start first, as canaries.
    canaries: int = 0
    #: New allocations for which there is no node. They are in neither `start` nor `restart`.
    unplaced: int = 0
    #: Allocations of other jobs.
    preempt: int = 0


def updates_in(plan: Json) -> dict[str, Json]:
    return (plan.get("Annotations") or {}).get("DesiredTGUpdates") or {}


def failures_in(job_type: str, first_step: Json, whole: Json) -> dict[str, Json]:
    """Return Nomad's reasons for allocations that find no node, by group."""
    # A service's canary needs room beside the old allocations. A system job's first step fails
    # by chance, when Nomad begins with a node that a new constraint rules out.
    plans = (first_step, whole) if job_type == "service" else (whole,)
    return {name: why for plan in plans for name, why in (plan.get("FailedTGAllocs") or {}).items()}


def _unplaced(plan: Json, group: str) -> int:
    metrics = (plan.get("FailedTGAllocs") or {}).get(group)
    return 1 + metrics.get("CoalescedFailures", 0) if metrics else 0


def may_hold_back(job_type: str, plan: Json) -> bool:
    """Tell whether the rollout of a changed job may have more steps than this first one."""
    if job_type == "system":
        return any(numbers["DestructiveUpdate"] > 1 for numbers in updates_in(plan).values())
    waiting = (numbers["Ignore"] or numbers["Canary"] for numbers in updates_in(plan).values())
    return job_type == "service" and any(waiting)


def all_at_once(job: Json) -> Json:
    """Return the job with a rollout of one step, so that a dry run shows all of it."""

    def unlimited(owner: Json) -> Json:
        limits = {"MaxParallel": 0, "Canary": 0, "AutoPromote": False}
        return {**owner, "Update": {**(owner.get("Update") or {}), **limits}}

    return {**unlimited(job), "TaskGroups": [unlimited(group) for group in job["TaskGroups"]]}


def of_group(job_type: str, name: str, first_step: Json, whole: Json, running: int) -> Effects:
    """`first_step` and `whole` are dry runs. `running` counts the group's allocations now."""
    if not (numbers := updates_in(whole).get(name)):
        return Effects()
    unplaced = _unplaced(whole, name)
    crowded_out = _unplaced(first_step, name) if job_type == "service" else 0
    # Nomad counts allocations that have ended too, among those to update and those to stop.
    in_place = min(numbers["InPlaceUpdate"], running)
    outdated = min(numbers["DestructiveUpdate"], running - in_place)
    placed = max(0, _placed(job_type, numbers, unplaced))
    restart = min(outdated, placed)
    # Only on every node does Nomad stop an allocation that it cannot replace.
    not_replaced = outdated - restart if job_type in ON_EVERY_NODE else 0
    canaries = updates_in(first_step).get(name, {}).get("Canary", 0)
    return Effects(
        start=placed - restart,
        restart=restart,
        update_in_place=in_place,
        stop=min(numbers["Stop"], running - in_place - outdated) + not_replaced,
        canaries=max(0, canaries - crowded_out),
        unplaced=unplaced or crowded_out,
        preempt=numbers.get("Preemptions", 0),
    )


def _placed(job_type: str, numbers: dict[str, int], unplaced: int) -> int:
    """Count the new allocations that find a node, replacements included."""
    # Nomad 1.11, which added this key, counts every node that will have the job.
    if job_type == "system" and "RescheduleNow" in numbers:
        return numbers["Place"] - numbers["InPlaceUpdate"] - numbers["Ignore"]
    # Nomad subtracts the nodes that a constraint rules out, and the unsigned number may wrap.
    place = numbers["Place"] - 2**64 * (numbers["Place"] >= 2**63)
    return place + numbers["DestructiveUpdate"] - unplaced
