"""Telling the user how an operation goes, and giving it time for as long as it gets on."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from nomad_provider.client import Deadline, Json
from nomad_provider.diagnostics.errors import CancelledError
from nomad_provider.diagnostics.log import log
from nomad_provider.operations.health.verdicts import groups_of
from nomad_schemas.core.units import SECOND

_SECONDS_WITHOUT_UPDATE_BLOCK = 300
# So that Nomad gives up first, and its rollback can be followed.
_SECONDS_PAST_NOMAD = 60


class ProgressDeadline(Deadline):
    """The job's own limit for a release. Like `progress_deadline`, each step starts it anew."""

    def __init__(self, job: Json) -> None:
        updates = filter(None, (group.get("Update") for group in job["TaskGroups"]))
        longest = max(
            (max(u["ProgressDeadline"], u["HealthyDeadline"]) for u in updates), default=0
        )
        own = longest / SECOND + _SECONDS_PAST_NOMAD
        super().__init__(own if longest else _SECONDS_WITHOUT_UPDATE_BLOCK)
        self._steps = set[Hashable]()

    def reach(self, step: Hashable) -> None:
        """Coming back to an earlier step, as after a crash, is no progress."""
        if step not in self._steps:
            self._steps.add(step)
            super().__init__(self.seconds)


class Progress:
    """Sends messages to an action's user or to the log. Nothing is said twice in a row."""

    def __init__(self, send: Callable[[str], None] = lambda text: log("info", text)) -> None:
        self._send, self._last = send, ""

    def say(self, message: str) -> None:
        if message != self._last:
            self._last = message
            self._send(message)

    def of_allocations(self, allocations: list[Json]) -> None:
        statuses = Counter(allocation["ClientStatus"] for allocation in allocations)
        counted = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
        self.say(f"Allocations: {counted or 'none placed yet'}.")

    def of_deployment(self, deployment: Json) -> None:
        groups = groups_of(deployment).values()
        healthy, total = (sum(g[key] for g in groups) for key in ("HealthyAllocs", "DesiredTotal"))
        name = f"Deployment {deployment['ID'][:8]}"
        self.say(f"{name} is {deployment['Status']}: {healthy} of {total} allocations are healthy.")


@contextmanager
def if_interrupted(what_goes_on: str) -> Iterator[None]:
    try:
        yield
    except CancelledError as error:
        error.detail = what_goes_on
        raise
