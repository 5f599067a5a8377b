"""What private state keeps of a variable. Under `items_wo`, the state itself has no items."""

import json
import os

from nomad_provider.client import Json
from nomad_provider.lifecycle.private import Record
from nomad_provider.support.digests import slow_digest


class VariableRecord(Record):
    """The variable at the last read or write. A rebuilt cluster may repeat the index alone."""

    modify_index: int | None = None
    modify_time: int | None = None
    #: Digests of write-only items: as we wrote them, and as they were at that index. `seen` is
    #: None if the token could not read them.
    salt: str | None = None
    written: str | None = None
    seen: str | None = None
    #: The keys of the write-only items that we wrote.
    keys: list[str] | None = None

    @property
    def is_as_written(self) -> bool:
        return self.seen == self.written

    def is_at(self, document: Json) -> bool:
        same_index = self.modify_index in (None, document["ModifyIndex"])
        return same_index and self.modify_time in (None, document["ModifyTime"])

    def has_seen(self, document: Json) -> bool:
        """Compare write-only items too, since taking or releasing a lock moves the index."""
        return self.is_at(document) or bool(self.seen and self.seen == self._digest(document))

    def keep(self, document: Json, *, write_only: bool) -> None:
        """Take a version as ours."""
        self._move_to(document, write_only=write_only)
        self.written = self.seen
        self.keys = sorted(document["Items"]) if write_only and "Items" in document else None

    def observe(self, document: Json, *, was_lost: bool) -> None:
        """Follow write-only items. Without a digest, only the index shows somebody else's write."""
        if self.is_at(document) and not (self.written or was_lost):
            self.keep(document, write_only=True)
        elif not (self.is_at(document) and self.seen):
            self._move_to(document, write_only=True)
            self.written = self.written or "unknown"

    def _move_to(self, document: Json, *, write_only: bool) -> None:
        self.modify_index, self.modify_time = document["ModifyIndex"], document["ModifyTime"]
        self.salt = (self.salt or os.urandom(16).hex()) if write_only else None
        self.seen = self._digest(document)

    def _digest(self, document: Json) -> str | None:
        if not (self.salt and "Items" in document):
            return None
        return slow_digest(json.dumps(document["Items"], sort_keys=True), self.salt)
