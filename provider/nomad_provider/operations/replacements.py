"""Which allocation has taken a stopped one's place, or why none has."""

from nomad_provider.client import Deadline, Json

# Room may come a moment after Nomad has found none, as when a stopped task frees its port.
_SECONDS_TO_FIND_ROOM = 10


def should_run(allocation: Json) -> bool:
    return allocation["DesiredStatus"] == "run" and not allocation.get("NextAllocation")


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
        if a["Name"] == old["Name"] and a["ID"] != old["ID"] and a["CreateIndex"] >= stopped_at
        if a["JobType"] != "system" or a["NodeID"] == old["NodeID"]
    ]
    return max(namesakes, key=lambda a: a["CreateIndex"], default=None)


def without_room(evaluations: list[Json]) -> Json:
    """Return the `FailedTGAllocs` of the groups for which Nomad is waiting for room."""
    blocked = [e.get("FailedTGAllocs") or {} for e in evaluations if e["Status"] == "blocked"]
    return {group: metrics for failed in blocked for group, metrics in failed.items()}


class Patience:
    """Tells when Nomad has found no room for so long that waiting on is of no use."""

    def __init__(self) -> None:
        self._until: Deadline | None = None

    def has_run_out(self, *, finds_no_room: bool) -> bool:
        self._until = (self._until or Deadline(_SECONDS_TO_FIND_ROOM)) if finds_no_room else None
        return self._until is not None and not self._until.remaining
