"""How a drain stands, from Nomad's documents alone."""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.operations.health import judge, replacements, verdicts

#: In a drain's metadata. It shows a later apply that the node was emptied for a destroy.
FOR_DESTROY = {"on": "destroy"}
_CORDONED = "Node marked as ineligible"


def is_eligible(node: Json) -> bool:
    return bool(node["SchedulingEligibility"] == "eligible")


def is_drained(node: Json) -> bool:
    """Tell whether a drain is under way or has ended, and nobody has called it off."""
    status = (node["LastDrain"] or {}).get("Status")
    return not is_eligible(node) and status in ("draining", "complete")


def was_drained_for_destroy(node: Json) -> bool:
    """Tell whether that is why the node is ineligible, rather than somebody's later decision."""
    meta = (node["LastDrain"] or {}).get("Meta") or {}
    if is_eligible(node) or not FOR_DESTROY.items() <= meta.items():
        return False
    reasons = [
        event["Subsystem"]
        for event in node["Events"] or ()
        if event["Subsystem"] == "Drain" or event["Message"].startswith(_CORDONED)
    ]
    return reasons[-1:] == ["Drain"]


def remaining(allocations: list[Json], *, ignore_system_jobs: bool) -> list[Json]:
    live = filter(verdicts.is_live, allocations)
    return [a for a in live if not (ignore_system_jobs and a["Job"]["Type"] == "system")]


def is_told_to_move(allocation: Json) -> bool:
    return bool(allocation["DesiredTransition"].get("Migrate"))


def staying(allocations: list[Json]) -> list[Json]:
    """Return the live allocations that nothing has told to leave their node."""
    live = filter(verdicts.is_live, allocations)
    return [a for a in live if a["DesiredStatus"] == "run" and not is_told_to_move(a)]


def unproven(allocations: list[Json], groups: Collection[str], node_id: str) -> list[Json]:
    """Return these groups' allocations on other nodes that Nomad has not found healthy.

    Another node's drain may have just moved them, or an earlier drain that failed. A canary is
    left out, since it takes no other allocation's place.
    """
    return [
        a
        for a in filter(replacements.should_run, allocations)
        if a["TaskGroup"] in groups and a["NodeID"] != node_id and a["ClientStatus"] != "unknown"
        if not (judge.nomads_verdict(a) or (a.get("DeploymentStatus") or {}).get("Canary"))
        if verdicts.is_live(a) or not replacements.is_superseded(a, allocations)
    ]


def still_wants(job: Json | None, group_name: str, allocations: list[Json]) -> bool:
    """Tell whether a group runs fewer allocations than the job asks for now."""
    running = [a for a in filter(replacements.should_run, allocations) if verdicts.is_live(a)]
    return bool(job and not job["Stop"] and group_name in replacements.short_groups(job, running))


def is_stopped_last(allocation: Json) -> bool:
    """Nomad stops system jobs and CSI plugins only once all other work has left the node."""
    job = allocation["Job"]
    tasks = (task for group in job["TaskGroups"] for task in group["Tasks"])
    return job["Type"] == "system" or any(task.get("CSIPluginConfig") for task in tasks)


class Stage(Enum):
    #: A service has more to move, and what has moved is not healthy yet. Nomad must not go on: once
    #: `healthy_deadline` has passed, it counts an unhealthy allocation like a healthy one.
    PAUSED = auto()
    #: Nomad has to be told to drain the node, for the first time or after a pause.
    READY = auto()
    #: Nomad calls a drain complete once it has told the last tasks to stop, before they have.
    EMPTYING = auto()
    #: Nothing holds the drain up. Nomad misses that if a job was stopped or a sysbatch job ended.
    OVERLOOKED = auto()
    #: What is left may move only after work that has nowhere to go, so it waits for the deadline.
    STUCK = auto()
    #: The work that has left is not healthy elsewhere yet.
    MOVING = auto()
    DONE = auto()


class Situation(NamedTuple):
    """What one look at a draining node and its jobs has found."""

    #: The provider has sent the drain, and has not paused it since.
    is_sent: bool
    #: Nomad has a drain for the node that it does not call complete.
    is_draining: bool
    #: The allocations that have yet to end on the node.
    left: list[Json]
    #: Those of them whose group has no room on another node.
    held: list[Json]
    #: Some job's work is not healthy elsewhere yet.
    is_moving: bool
    #: Such a job still has a healthy allocation on the node.
    is_at_risk: bool


def stage_of(now: Situation) -> Stage:
    if now.is_at_risk:
        return Stage.PAUSED
    if not now.is_sent:
        return Stage.READY
    awaited = [allocation for allocation in now.left if not is_stopped_last(allocation)]
    if now.is_draining and not awaited:
        return Stage.OVERLOOKED
    if now.is_draining and all(a in now.held for a in awaited) and not now.is_moving:
        return Stage.STUCK
    if now.is_draining or now.left:
        return Stage.EMPTYING
    return Stage.MOVING if now.is_moving else Stage.DONE
