"""Keeping the parallel calls of one run from writing to the same object at once."""

from collections.abc import Hashable
from threading import Lock


class KeyedLocks:
    def __init__(self) -> None:
        self._locks: dict[Hashable, Lock] = {}

    def __getitem__(self, key: Hashable) -> Lock:
        return self._locks.setdefault(key, Lock())
