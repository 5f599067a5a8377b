"""Slowing all of a run's requests down to the rate that a gateway allows."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from nomad_provider.client.errors import NomadError, RateLimitError
from nomad_provider.client.waiting import Deadline
from nomad_provider.diagnostics.log import log

T = TypeVar("T")

#: How long to go on while every request gets a 429. Limits are often counted by the minute.
LONGEST_STANDSTILL = 180.0
# For one request that is turned away while others pass.
_LONGEST_EFFORT = 900.0
# The gap between requests doubles with a 429, and shrinks by a twentieth with any other reply.
_SHORTEST_GAP, _LONGEST_GAP, _RECOVERY = 0.025, 2.0, 0.95
# How long everything stops after a 429 that has no Retry-After.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0


class Pace:
    def __init__(self, sleep: Callable[[float], None]) -> None:
        self._sleep = sleep
        self._lock = threading.Lock()
        self._gap = 0.0
        # Times on the monotonic clock.
        self._next_turn = self._paused_until = self._slowed_at = 0.0
        self._refused_since: float | None = None

    def run(self, prepare: Callable[[], object], send: Callable[[], T]) -> T:
        """Prepare a request and send it in its turn, until it gets something other than a 429."""
        effort = Deadline(_LONGEST_EFFORT)
        while True:
            sent_at = self._wait_for_turn()
            prepare()  # after the pause, in which what it checks may change
            try:
                result = send()
            except RateLimitError as error:
                if not (effort.remaining and self._slow_down(sent_at, error.retry_after)):
                    raise
            except NomadError:
                self._speed_up()
                raise
            else:
                self._speed_up()
                return result

    def _wait_for_turn(self) -> float:
        while True:
            with self._lock:
                now = time.monotonic()
                turn = max(now, self._next_turn, self._paused_until)
                self._next_turn = turn + self._gap
            if turn > now:
                self._sleep(turn - now)
            if self._paused_until <= turn:  # or else a 429 has come meanwhile
                return turn

    def _slow_down(self, sent_at: float, retry_after: float) -> bool:
        """Tell whether it is worth waiting."""
        with self._lock:
            now = time.monotonic()
            if self._refused_since is None:
                self._refused_since = now
                if sent_at >= self._slowed_at:  # requests that were sent together count once
                    self._gap = min(max(2 * self._gap, _SHORTEST_GAP), _LONGEST_GAP)
                    self._slowed_at = now
                    log("warn", "slowing down after a 429", gap_ms=round(self._gap * 1000))
            standstill = now - self._refused_since
            if standstill + retry_after > LONGEST_STANDSTILL:
                self._gap = 0.0  # the rest of the run should fail without delay
                return False
            pause = retry_after or min(standstill / 2 + _SHORTEST_PAUSE, _LONGEST_PAUSE)
            self._paused_until = max(self._paused_until, now + pause)
            self._next_turn = self._paused_until  # those who wait will each take a new turn
            return True

    def _speed_up(self) -> None:
        with self._lock:
            self._refused_since = None
            self._gap = self._gap * _RECOVERY if self._gap > _SHORTEST_GAP / 2 else 0.0
