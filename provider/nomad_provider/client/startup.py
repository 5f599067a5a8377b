"""Waiting for a cluster that is still starting, as `wait_for_cluster` asks."""

import threading
from collections.abc import Callable

from nomad_provider.client.errors import NomadError, RequestError, TlsError, UnreachableError
from nomad_provider.client.waiting import Deadline
from nomad_provider.diagnostics.log import log

_SECONDS_BETWEEN_TRIES = 0.5


def may_be_starting(error: RequestError) -> bool:
    """Tell whether a cluster fails like this before it is up."""
    if isinstance(error, NomadError):
        return error.transient or error.says("No path to region")
    return isinstance(error, UnreachableError) and not isinstance(error, TlsError)


class Startup:
    """One wait for all the requests of a provider block, before the first of them.

    `ask_for_leader` makes one try, and raises unless the cluster has a leader.
    """

    def __init__(
        self, seconds: float, ask_for_leader: Callable[[], None], sleep: Callable[[float], None]
    ) -> None:
        self.seconds, self._ask_for_leader, self._sleep = seconds, ask_for_leader, sleep
        # Reentrant, because the first step sends requests too.
        self._lock = threading.RLock()
        self._first_step: Callable[[], None] = lambda: None
        self._is_over = not seconds
        self._was_up: bool | None = None
        self._timeout: RequestError | None = None

    def when_up(self, step: Callable[[], None]) -> None:
        """Run this before any other request: now, unless there is a wait."""
        if self._is_over:
            step()
        else:
            self._first_step = step

    def is_up(self) -> bool:
        """Tell whether the cluster has been seen to be up. Only the first call asks."""
        if self._was_up is None:
            self._was_up = self._failure() is None or bool(self._was_up)
        return self._was_up

    def wait(self) -> None:
        """Return once requests can be sent. After a timeout, every call fails at once."""
        with self._lock:
            if self._is_over:
                return
            if self._timeout:
                raise self._timeout
            try:
                self.wait_until(Deadline(self.seconds), "wait_for_cluster")
            except RequestError as error:
                self._timeout = error
                raise
            self._is_over = True
            try:
                self._first_step()
            except Exception:
                self._is_over = False  # no request may go out without it
                raise

    def wait_until(self, until: Deadline, setting: str) -> None:
        """`setting` names the argument that gave the deadline."""
        while not self._was_up and (error := self._failure()):
            if not until.remaining:
                error.detail += (
                    f"\n\nThe provider waited {until.seconds:g} s for the cluster to come up. "
                    f"Check the address and the servers' logs, or raise {setting}."
                )
                raise error
            log("info", "waiting for the cluster", cause=error.summary)
            self._sleep(min(_SECONDS_BETWEEN_TRIES, until.remaining))
        self._was_up = True

    def _failure(self) -> RequestError | None:
        """Any other failure ends the wait: a gateway may forbid this one request, for example."""
        self._sleep(0)  # raises after Ctrl-C
        try:
            self._ask_for_leader()
        except RequestError as error:
            if may_be_starting(error):
                return error
        return None
