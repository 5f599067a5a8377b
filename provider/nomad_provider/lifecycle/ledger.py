"""What the resources of one provider block intend, and have done, in one process.

Terraform handles each instance alone and in any order. Only this record shows that two of them
mean one object. A plan and its apply are separate processes, so each has a ledger of its own.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import Lock
from typing import Any

from nomad_provider.lifecycle.conflicts import (
    Claim,
    Conflict,
    Removal,
    conflict_between,
    pull_apart,
)
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.locks import KeyedLocks
from nomad_schemas.core import Model

Clash = tuple[Conflict, Removal, Claim]

# Terraform starts all instances that wait for nothing at once. This is how far apart they arrive.
_SECONDS_TO_START = 0.5
_SECONDS_TO_PLAN = 5
_POLL_SECONDS = 0.02


class Ledger:
    def __init__(self, sleep: Callable[[float], None] = time.sleep) -> None:
        #: Raises once the run is interrupted.
        self.sleep = sleep
        self.locks = KeyedLocks()
        self._guard = Lock()
        self._opened = time.monotonic()
        self._tickets = count(1)

        self._refreshed: dict[Identity, list[Any]] = defaultdict(list)
        self._priors: dict[int, Any] = {}
        self._claims: dict[int, Claim] = {}
        self._tickets_of: dict[Identity, list[int]] = defaultdict(list)
        self._removals: list[Removal] = []
        self._planned_writes: list[Identity] = []
        self._plans_under_way: Counter[str] = Counter()
        self._awaited_places: set[Identity] = set()

        #: Some instance has been applied, so the plan calls that follow are not the user's plan.
        self.applying = False
        #: The instances that have written each object.
        self.writers: dict[Identity, list[Any]] = defaultdict(list)
        #: The places that a create or an update has failed to take.
        self.failed_places: set[Identity] = set()
        #: The objects that a resource has edited on its way, without managing them.
        self.side_edits: set[Identity] = set()
        #: The objects whose delete has been asked for.
        self.deleting: set[Identity] = set()
        #: The objects that are gone, as they last were, by kind.
        self.destroyed: dict[str, list[Any]] = defaultdict(list)

    # Refreshing.

    def note_refresh(self, identity: Identity, state: Model) -> None:
        self._refreshed[identity].append(state)

    def refreshed(self, identity: Identity) -> list[Any]:
        """Return the states that were refreshed for an object: tainted and deposed ones too."""
        return self._refreshed.get(identity, [])

    def shows_plan(self, prior: Identity | None) -> bool:
        """Tell whether a plan call is surely the one that the user sees.

        Terraform does not say so, but it never refreshes during an apply. A call that is not
        preceded by its instance's refresh may be either. A create has no refresh of its own.
        """
        return bool(self._refreshed if prior is None else self.refreshed(prior))

    # Planning.

    @contextmanager
    def planning(self, kind: str) -> Iterator[None]:
        with self._guard:
            self._plans_under_way[kind] += 1
        try:
            yield
        finally:
            with self._guard:
                self._plans_under_way[kind] -= 1

    def new_ticket(self, prior: Model | None) -> int:
        """Return a number by which the second plan call of a replacement finds the first."""
        with self._guard:
            ticket = next(self._tickets)
            self._priors[ticket] = prior
        return ticket

    def withdraw(self, ticket: int) -> Any:
        """Take back an instance's claim, as it turns out to be replaced. Return its state."""
        with self._guard:
            self._claims.pop(ticket, None)
            return self._priors.pop(ticket, None)

    def add_claim(self, ticket: int, claim: Claim) -> list[Clash]:
        """Record it, and return its conflicts: the later of two calls sees the earlier."""
        with self._guard:
            self._claims[ticket] = claim
            if claim.identity.is_known:
                self._tickets_of[claim.identity].append(ticket)
            return self._clashes(self._removals, [claim])

    def rival_of(self, claim: Claim) -> Claim | None:
        """Return another claim on the same object, which may give it a different name."""
        others = (other for other in self._claims_on(claim.identity) if other is not claim)
        return next((other for other in others if pull_apart(claim, other)), None)

    def _claims_on(self, identity: Identity) -> list[Claim]:
        with self._guard:
            return list(filter(None, map(self._claims.get, self._tickets_of.get(identity, ()))))

    def add_removal(self, removal: Removal) -> list[Clash]:
        with self._guard:
            self._removals.append(removal)
            return self._clashes([removal], list(self._claims.values()))

    def _clashes(self, removals: list[Removal], claims: list[Claim]) -> list[Clash]:
        # Terraform plans a deposed object's destroy again after its successor has been created.
        pairs = () if self.applying else ((r, c) for r in removals for c in claims)
        return [(found, r, c) for r, c in pairs if (found := conflict_between(r, c))]

    def may_create(self, identity: Identity) -> bool:
        with self._guard:
            return any(c.creates and c.identity.may_be(identity) for c in self._claims.values())

    def expect_write(self, identity: Identity) -> None:
        with self._guard:
            self._planned_writes.append(identity)

    def may_write(self, identity: Identity) -> bool:
        with self._guard:
            return any(planned.may_be(identity) for planned in self._planned_writes)

    def will_destroy(self, identity: Identity) -> bool:
        with self._guard:
            return any(removal.identity == identity for removal in self._removals)

    def will_leave(self, identity: Identity, place: Identity) -> bool:
        """Tell whether the plan destroys an object, or may give it another place."""
        moves = any(not claim.place.is_surely(place) for claim in self._claims_on(identity))
        return moves or self.will_destroy(identity)

    # Applying.

    def expect_create(self, place: Identity) -> None:
        self._awaited_places.add(place)

    def begin_write(self, place: Identity) -> None:
        self._awaited_places.discard(place)

    def let_creates_go_first(self, place: Identity) -> None:
        """Wait for a create at this place that has set out, and so may take the object over."""
        self.sleep(max(0, self._opened + _SECONDS_TO_START - time.monotonic()))
        self.wait_for(
            lambda: not (self._plans_under_way[place.kind] or place in self._awaited_places)
        )

    def wait_for(self, condition: Callable[[], bool]) -> bool:
        """Give the calls that run beside this one a moment to bring something about."""
        end = time.monotonic() + _SECONDS_TO_PLAN
        while not (holds := condition()) and time.monotonic() < end:
            self.sleep(_POLL_SECONDS)
        return holds
