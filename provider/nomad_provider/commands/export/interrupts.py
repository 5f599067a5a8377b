"""Ctrl-C, a kill and a closed terminal, none of which may leave half a module."""

import signal
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


class Interrupts:
    """Turns the first such signal into KeyboardInterrupt. A second would disturb the clean-up."""

    def __init__(self) -> None:
        self._arrived = self._postponing = False
        for number in signal.Signals:
            # One that is ignored, as under nohup, stays so.
            if number.name in _STOP_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._handle)

    def _handle(self, *_: object) -> None:
        is_first, self._arrived = not self._arrived, True
        if is_first and not self._postponing:
            raise KeyboardInterrupt

    def only_between(self, steps: Iterable[T]) -> Iterator[T]:
        """Let each step finish before an interrupt. After the last, it is too late for one."""
        self._postponing = True
        for step in steps:
            yield step
            if self._arrived:
                raise KeyboardInterrupt
