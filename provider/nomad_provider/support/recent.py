"""A small memory of the latest answers."""

from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Forgets the oldest entries. Terraform makes its calls for one instance in a row, and works
    on ten instances at once by default, so a few dozen serve a state of any size.
    """

    def __init__(self, size: int = 64) -> None:
        self._size, self._guard = size, Lock()
        self._entries: dict[Hashable, T] = {}

    def get(self, key: Hashable) -> T | None:
        return self._entries.get(key)

    def put(self, key: Hashable, value: T) -> None:
        with self._guard:
            self._entries.pop(key, None)
            self._entries[key] = value
            if len(self._entries) > self._size:
                del self._entries[next(iter(self._entries))]
