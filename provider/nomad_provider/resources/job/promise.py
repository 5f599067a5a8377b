"""What the first plan of a job has read and shown, and how that reaches the plan during apply."""

import base64
import json
import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from nomad_provider.jobspec import files
from nomad_provider.lifecycle.ledger import Ledger
from nomad_provider.resources.job import command

_MARK = "nomad-files"


class Promise(NamedTuple):
    #: Names the change in a way that both plans agree on.
    subject: str
    #: The run that made the plan.
    run: str
    files: files.Record
    file_digests: dict[str, str] | None
    registers: bool
    renders: bool
    #: It may hold secrets, so only the plan itself carries it.
    rendered: str | None

    def packed(self) -> str:
        """Return it as text for the plan's private state, which a saved plan holds as it is."""
        return f"{_MARK}:{self.subject}:{base64.b64encode(json.dumps(self).encode()).decode()}:"

    def for_handover(self) -> str:
        return self._replace(rendered=None).packed()


def find(subject: str, ledger: Ledger) -> Promise | None:
    """Look in the plan file that is being applied, or else in the latest plan's hand-over."""
    if command.saved_plan():
        return _in_saved_plan().get(subject)
    plans = ledger.all_plans() if command.may_apply_saved_plan() else ledger.plans_of(ledger.run)
    notes = (entry.note for plan in plans for entry in (*plan["create"], *plan["keep"])[::-1])
    return from_text(next((note for note in notes if note.startswith(f"{_MARK}:{subject}:")), ""))


def from_text(text: str) -> Promise | None:
    return next(iter(_all_in(text.encode())), None)


def _all_in(text: bytes) -> list[Promise]:
    found = []
    for packed in re.findall(rf"{_MARK}:[0-9a-f]+:([A-Za-z0-9+/=]+):".encode(), text):
        with suppress(ValueError, TypeError):
            found.append(Promise(*json.loads(base64.b64decode(packed))))
    return found


@cache
def _in_saved_plan() -> dict[str, Promise]:
    return {promise.subject: promise for promise in _all_in(command.saved_plan())}
