"""What the resources of a run intend, and what they have done.

Terraform handles each instance alone and in any order. Only this record shows that two of them
mean one object. Of two plan calls the later sees the earlier, so no call waits for another.
"""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from nomad_provider.lifecycle.conflicts import Conflict, conflict_between, overlap
from nomad_provider.lifecycle.handover import Entry, Event, Handover, Plan
from nomad_provider.lifecycle.identity import Identity

Clash = tuple[Conflict, Entry, Entry]


def new_ticket() -> str:
    return os.urandom(8).hex()


def _planned_again(first: Entry, second: Entry) -> bool:
    """Older state has no instance name until a refresh, but its next plan has another process."""
    return first.instance == second.instance and (
        bool(first.instance) or first.process != second.process
    )


class Ledger:
    def __init__(self, folder: Path | None = None, sleep: Callable[[float], None] = time.sleep):
        #: Raises once the run is interrupted.
        self.sleep = sleep
        self.process, self.run = new_ticket(), folder.name if folder else ""
        self.handover = Handover(folder)
        self._runs = {self.run: self.handover}

        # The rest is known to this process alone.
        #: The states that were refreshed for each object, also tainted and deposed ones.
        self.refreshed: dict[Identity, list[Any]] = defaultdict(list)
        self._awaiting_plan: Counter[Identity] = Counter()
        #: The state of each instance that may yet turn out to be replaced, by ticket.
        self.priors: dict[str, Any] = {}
        #: Some instance has been applied.
        self.applying = False
        #: The names that a create or an update has failed to take.
        self.failed: set[Identity] = set()
        #: The obstacles that a plan without its hand-over has warned of.
        self.warned_of: set[Identity] = set()
        #: The objects that are gone, as they last were, by kind.
        self.destroyed: dict[str, list[Any]] = defaultdict(list)

    def add(self, entry: Entry) -> None:
        with self.handover.opened() as handover:
            handover.add(entry)

    def note_refresh(self, identity: Identity, state: Any) -> None:
        if not self._awaiting_plan:
            self.add(Entry("refresh"))
        self.refreshed[identity].append(state)
        self._awaiting_plan[identity] += 1

    def follows_refresh(self, prior: Identity | None) -> bool:
        """Tell whether a plan call is surely part of the plan that the user sees.

        Terraform does not say so, but it never refreshes during an apply. Each refresh counts for
        one call, since one process may serve many plans. A create has no refresh of its own.
        """
        if prior is None:
            return bool(self._awaiting_plan)
        if found := self._awaiting_plan[prior] > 0:
            self._awaiting_plan[prior] -= 1
        return found

    def begin_apply(self) -> None:
        self.applying = True
        self._awaiting_plan.clear()
        self.add(Entry("apply"))

    # Planning.

    def add_claim(self, claim: Entry) -> list[Clash]:
        """Enter an instance that is kept or created, and return its conflicts."""
        with self.handover.opened() as handover:
            plan = handover.plans[-1]
            others = [e for e in plan[claim.identity] if e.event in ("keep", "create")]
            handover.add(claim)
            return self._clashes([(other, claim) for other in (*others, *plan["destroy"])])

    def add_destroy(self, destroy: Entry, *, refreshed: bool) -> list[Clash]:
        with self.handover.opened() as handover:
            handover.add(destroy)
            plan = handover.plans[-1]
            # `terraform destroy` first makes an ordinary plan, to refresh, and never applies it.
            if not refreshed and (self.applying or plan["refresh"]):
                return []
            return self._clashes([(destroy, claim) for claim in (*plan["keep"], *plan["create"])])

    def _clashes(self, pairs: list[tuple[Entry, Entry]]) -> list[Clash]:
        found = [(c, *pair) for pair in pairs if (c := conflict_between(*pair))]
        return [each for each in found if each[0] != Conflict.TAKEN_OVER or self._pair(*each[1:])]

    def _pair(self, destroy: Entry, create: Entry) -> bool:
        """Hand an object over, unless the create or the destroy is left from an earlier plan."""
        for handed in self.handover.plans[-1]["hand over"]:
            again = handed.note == create.ticket and _planned_again(handed, destroy)
            if not handed.parts and (again or handed.ticket == destroy.ticket):
                return False
        self.handover.add(
            Entry(
                "hand over",
                destroy.identity,
                ticket=destroy.ticket,
                instance=destroy.instance,
                process=destroy.process,
                parts=create.parts,
                note=create.ticket,
            )
        )
        return True

    def planned(self, *events: Event) -> list[Entry]:
        """Return those entries of this plan that have been made so far."""
        with self.handover.opened() as handover:
            return [entry for event in events for entry in handover.plans[-1][event]]

    # Applying.

    def writes_since(self, own: Entry) -> list[Entry]:
        """Return this run's writes to an object since its delete, or the instance's own write."""
        with self.handover.opened() as handover:
            latest = [
                each for each in reversed(handover.writes[own.identity]) if overlap(own, each)
            ]
        return list(takewhile(lambda e: e.event == "write" and e.instance != own.instance, latest))

    def all_plans(self) -> Iterator[Plan]:
        """Yield the plans and applies of this folder, from the newest."""
        folder, others = self.handover.folder, []
        with suppress(OSError):
            others = sorted(folder.parent.glob("*/entries"), key=os.path.getmtime) if folder else []
        for name in dict.fromkeys([self.run, *(file.parent.name for file in reversed(others))]):
            yield from self.plans_of(name)

    def plans_of(self, run: str) -> list[Plan]:
        folder = self.handover.folder
        known = self._runs.setdefault(run, Handover(folder.parent / run if folder else None))
        with known.opened() as handover:
            return handover.plans[::-1]
