"""Keeping the parallel calls of one run from writing to the same object at once."""

from collections.abc import Hashable
from threading import Lock


class Turns:
    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}

    def at(self, subject: Hashable) -> Lock:
        """Return the lock that makes a look at the subject and a write to it one step."""
        return self._locks.setdefault(subject, Lock())
