"""Which allocation has taken a stopped one's place, or why none has."""

from collections import Counter

from nomad_provider.client import Deadline, Json
from nomad_provider.operations.health.verdicts import is_live

# Room may come a moment after Nomad has found none, as when a stopped task frees its port.
_SECONDS_TO_FIND_ROOM = 10


def should_run(allocation: Json) -> bool:
    return allocation["DesiredStatus"] == "run" and not allocation.get("NextAllocation")


def _does_the_same_work(one: Json, other: Json) -> bool:
    """A replacement has its predecessor's name. A system job has that name on every node."""
    per_node = one["JobType"] in ("system", "sysbatch")
    return bool(one["Name"] == other["Name"] and (not per_node or one["NodeID"] == other["NodeID"]))


def is_superseded(ended: Json, allocations: list[Json]) -> bool:
    later = (a for a in allocations if a["CreateIndex"] > ended["CreateIndex"])
    return any(_does_the_same_work(allocation, ended) for allocation in later)


def current_and_outdated(job: Json, allocations: list[Json]) -> tuple[list[Json], list[Json]]:
    """Return those that should run this version or a later one, and live ones of an older one."""
    staying = filter(should_run, allocations)
    ours = [a for a in staying if is_live(a) or not is_superseded(a, allocations)]
    is_new = [
        a["JobVersion"] >= job["Version"] and a["CreateIndex"] > job["CreateIndex"] for a in ours
    ]
    current = [a for a, new in zip(ours, is_new, strict=True) if new]
    return current, [a for a, new in zip(ours, is_new, strict=True) if is_live(a) and not new]


def short_groups(job: Json, allocations: list[Json]) -> set[str]:
    """Name a service's groups that have fewer of these allocations than their count."""
    counts = Counter(allocation["TaskGroup"] for allocation in allocations)
    groups = job["TaskGroups"] if job["Type"] == "service" else ()
    return {group["Name"] for group in groups if counts[group["Name"]] < group["Count"]}


def unreplaced_failures(allocations: list[Json]) -> list[Json]:
    failed = (a for a in filter(should_run, allocations) if a["ClientStatus"] == "failed")
    return [allocation for allocation in failed if not is_superseded(allocation, allocations)]


def replacement_of(old: Json, allocations: list[Json]) -> Json | None:
    """Return the allocation that now does the work of `old`, however often that was replaced."""
    by_id = {allocation["ID"]: allocation for allocation in allocations}
    last = by_id.get(old["ID"], old)
    while following := by_id.get(last.get("NextAllocation", "")):
        last = following
    if last["ID"] != old["ID"] and should_run(last):
        return last
    # A replacement that had to wait for room is not linked to the old one, but has its name.
    stopped_at = old.get("AllocModifyIndex") or old["ModifyIndex"]
    namesakes = [
        a
        for a in filter(should_run, allocations)
        if _does_the_same_work(a, old) and a["ID"] != old["ID"] and a["CreateIndex"] >= stopped_at
    ]
    return max(namesakes, key=lambda a: a["CreateIndex"], default=None)


def without_room(evaluations: list[Json]) -> Json:
    """Return the `FailedTGAllocs` of the groups for which Nomad is waiting for room."""
    blocked = [e.get("FailedTGAllocs") or {} for e in evaluations if e["Status"] == "blocked"]
    return {group: metrics for failed in blocked for group, metrics in failed.items()}


class NoRoomTimer:
    """Tells when Nomad has found no room for so long that waiting on is of no use."""

    def __init__(self) -> None:
        self._until: Deadline | None = None

    def has_run_out(self, *, finds_no_room: bool) -> bool:
        self._until = (self._until or Deadline(_SECONDS_TO_FIND_ROOM)) if finds_no_room else None
        return self._until is not None and not self._until.remaining
