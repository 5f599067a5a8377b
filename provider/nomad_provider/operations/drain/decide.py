"""How a drain stands, from Nomad's documents alone."""

from enum import Enum, auto

from nomad_provider.client import Json
from nomad_provider.operations.health import verdicts

#: In a drain's metadata. It shows a later apply that the node was emptied for a destroy.
FOR_DESTROY = {"on": "destroy"}
_CORDONED = "Node marked as ineligible"


def is_drained(node: Json) -> bool:
    """Tell whether a drain is under way or has ended, and nobody has called it off."""
    status = (node["LastDrain"] or {}).get("Status")
    return node["SchedulingEligibility"] == "ineligible" and status in ("draining", "complete")


def was_drained_for_destroy(node: Json) -> bool:
    """Tell whether that is why the node is ineligible, rather than somebody's later decision."""
    if not is_drained(node) or not FOR_DESTROY.items() <= (node["LastDrain"]["Meta"] or {}).items():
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


def is_stopped_last(allocation: Json) -> bool:
    """Nomad stops system jobs and CSI plugins only once all other work has left the node."""
    job = allocation["Job"]
    tasks = (task for group in job["TaskGroups"] for task in group["Tasks"])
    return job["Type"] == "system" or any(task.get("CSIPluginConfig") for task in tasks)


class Stage(Enum):
    #: Nomad calls a drain complete once it has told the last tasks to stop, before they have.
    EMPTYING = auto()
    #: Nothing holds the drain up. Nomad misses that if a job was stopped or a sysbatch job ended.
    OVERLOOKED = auto()
    #: What is left may move only after work that has nowhere to go, so it waits for the deadline.
    STUCK = auto()
    #: The work that has left is not healthy elsewhere yet.
    MOVING = auto()
    DONE = auto()


def stage_of(node: Json, left: list[Json], *, held: list[Json], is_moving: bool) -> Stage:
    """`held` is the part of `left` whose group has no room on another node."""
    awaited = [allocation for allocation in left if not is_stopped_last(allocation)]
    if node["DrainStrategy"] and not awaited:
        return Stage.OVERLOOKED
    if node["DrainStrategy"] and len(held) == len(awaited) and not is_moving:
        return Stage.STUCK
    if node["DrainStrategy"] or left:
        return Stage.EMPTYING
    return Stage.MOVING if is_moving else Stage.DONE
