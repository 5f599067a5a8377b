"""Telling the user how an operation goes, and what is left going after Ctrl-C."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import CancelledError
from nomad_provider.operations.health.verdicts import groups_of


class Progress:
    """Only an action has somewhere to send it. Nothing is said twice in a row."""

    def __init__(self, send: Callable[[str], None] = lambda _: None) -> None:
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
