"""Which allocations a restart concerns, and how a batch of them stands."""

from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.operations import verdicts
from nomad_provider.operations.verdicts import Verdict
from nomad_schemas.operations.jobs import Restart

_FAILED = verdicts.failed("failed after its restart")
_WAITING = verdicts.waiting("did not run again")


class Target(NamedTuple):
    """An allocation as it was before its restart, and the tasks that have to run again."""

    allocation: Json
    tasks: list[str]


def targets(allocations: list[Json], config: Restart) -> list[Target]:
    found = []
    for allocation in sorted(
        allocations, key=lambda a: (a["TaskGroup"], a["CreateIndex"], a["ID"])
    ):
        stays = allocation["DesiredStatus"] == "run" and not allocation.get("NextAllocation")
        is_chosen = not config.groups or allocation["TaskGroup"] in config.groups
        running = [
            name
            for name, state in sorted((allocation["TaskStates"] or {}).items())
            if state["State"] == "running" and (not config.tasks or name in config.tasks)
        ]
        if stays and is_chosen and running and verdicts.is_live(allocation):
            found.append(Target(allocation, running))
    return found


def seconds_to_hold(job: Json, batch: list[Target]) -> float:
    """A task that crashes as it starts must be seen to, before the next batch is touched."""
    names = {target.allocation["TaskGroup"] for target in batch}
    updates = [group["Update"] or {} for group in job["TaskGroups"] if group["Name"] in names]
    nanoseconds: int = max((update.get("MinHealthyTime", 0) for update in updates), default=0)
    return max(nanoseconds / 1e9, 1)


def successor(target: Target, now: dict[str, Json], *, reschedule: bool) -> Json | None:
    """Return the allocation in which the tasks are to run again, once there is one."""
    same = now.get(target.allocation["ID"])
    return now.get(same.get("NextAllocation", "")) if same and reschedule else same


def new_events(target: Target, current: Json, task: str) -> list[Json]:
    events = (current["TaskStates"] or {}).get(task, {}).get("Events") or []
    if current["ID"] != target.allocation["ID"]:
        return events
    before = max(event["Time"] for event in target.allocation["TaskStates"][task]["Events"])
    return [event for event in events if event["Time"] > before]


def of_batch(batch: list[Target], now: dict[str, Json], *, reschedule: bool) -> Verdict:
    found = {_of_target(target, now, reschedule) for target in batch}
    return next(
        (verdict for verdict in (_FAILED, _WAITING) if verdict in found), verdicts.SUCCEEDED
    )


def _of_target(target: Target, now: dict[str, Json], reschedule: bool) -> Verdict:
    if not (current := successor(target, now, reschedule=reschedule)):
        return _WAITING
    histories = [[e["Type"] for e in new_events(target, current, task)] for task in target.tasks]
    if current["ClientStatus"] in ("failed", "lost") or any(map(_has_crashed, histories)):
        return _FAILED
    # A deployment or a drain has taken it away, and its replacement starts afresh.
    if current["DesiredStatus"] != "run":
        return verdicts.SUCCEEDED
    return verdicts.SUCCEEDED if all("Started" in history for history in histories) else _WAITING


def _has_crashed(history: list[str]) -> bool:
    """Tell whether Nomad had to restart a task unasked. A template may ask, as we do."""
    asked = False
    for event in history:
        if event == "Restarting" and not asked:
            return True
        asked = event == "Restart Signaled" or (asked and event != "Restarting")
    return False
