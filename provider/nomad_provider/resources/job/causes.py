"""Why allocations were not placed, or did not run, in words for the user."""

from collections.abc import Iterable, Iterator

from nomad_provider.client import Json

_CAUSAL_EVENTS = (
    "Terminated",
    "Driver Failure",
    "Setup Failure",
    "Failed Validation",
    "Failed Artifact Download",
    "Task hook failed",
    "Template",
    "Alloc Unhealthy",
)
_EVENTS_SHOWN = 3
_TASKS_SHOWN = 3


def of_placement(failed_groups: Json | None) -> list[str]:
    """Explain an evaluation's or a plan's `FailedTGAllocs`."""
    return [
        f'Group "{name}" cannot be placed: {"; ".join(_obstacles(metrics)) or "no node fits"}.'
        for name, metrics in sorted((failed_groups or {}).items())
    ]


def _obstacles(metrics: Json) -> Iterator[str]:
    if not metrics.get("NodesEvaluated"):
        yield "no eligible node is in the job's datacenters and node pool"
    for key, wording in (
        ("ConstraintFiltered", 'the constraint "{}" filters out {}'),
        ("ClassFiltered", 'the class "{}" filters out {}'),
        ("DimensionExhausted", "{} is exhausted on {}"),
    ):
        for what, nodes in sorted((metrics.get(key) or {}).items()):
            yield wording.format(what, f"{nodes} node{'s' * (nodes != 1)}")
    for limit in metrics.get("QuotaExhausted") or ():
        yield f"the quota is used up ({limit})"


def of_tasks(allocations: Iterable[Json]) -> list[str]:
    """Describe the tasks that went wrong, each by its newest allocation."""
    troubled: dict[tuple[str, str], str] = {}
    for allocation in sorted(allocations, key=lambda a: -a["CreateIndex"]):
        for task, state in sorted((allocation.get("TaskStates") or {}).items()):
            events = state.get("Events") or []
            if cause := next(filter(_is_causal, reversed(events)), None):
                last = events[-_EVENTS_SHOWN:]
                told = _tell(allocation, task, cause, last if cause in last else [cause, *last])
                troubled.setdefault((allocation["TaskGroup"], task), told)
    return list(troubled.values())[:_TASKS_SHOWN]


def _is_causal(event: Json) -> bool:
    if event["Type"] == "Terminated":
        return bool(event.get("ExitCode") or event.get("Signal"))
    return event["Type"] in _CAUSAL_EVENTS


def _tell(allocation: Json, task: str, cause: Json, events: list[Json]) -> str:
    ending = f", exit code {cause['ExitCode']}" if cause["Type"] == "Terminated" else ""
    lines = [
        f'Task "{task}" of group "{allocation["TaskGroup"]}" '
        f"(allocation {allocation['ID'][:8]}{ending}):",
        *(f"  {event['Type']}: {event['DisplayMessage']}" for event in events),
    ]
    return "\n".join(lines)
