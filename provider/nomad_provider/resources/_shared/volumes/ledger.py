"""What one run has done to its volumes so far.

Terraform handles resources one by one. Only this record shows that two of them mean one volume.
"""

import threading
from collections import defaultdict
from collections.abc import Hashable
from enum import Enum, auto
from weakref import WeakKeyDictionary

from nomad_provider.resources._shared.turns import Turns
from nomad_provider.session import Session


class Mark(Enum):
    # While planning.
    PROTECTED = auto()
    KEPT = auto()
    WANTED = auto()
    DELETED = auto()
    DEREGISTERED = auto()
    # While applying.
    WRITTEN = auto()


class Ledger:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._marks: dict[Hashable, set[Mark]] = defaultdict(set)
        self.turns = Turns()
        #: The contexts of the CSI volumes that were deregistered, for their successors.
        self.contexts: dict[Hashable, dict[str, str]] = {}
        #: A volume has been created, so the plans that follow are those made during an apply.
        self.applying = False

    def mark(self, subject: Hashable, *marks: Mark) -> set[Mark]:
        """Add marks and return them all, so that the later of two calls sees the earlier."""
        with self._guard:
            self._marks[subject].update(marks)
            return set(self._marks[subject])


_LEDGERS: WeakKeyDictionary[Session, Ledger] = WeakKeyDictionary()


def ledger_of(session: Session) -> Ledger:
    return _LEDGERS.setdefault(session, Ledger())
