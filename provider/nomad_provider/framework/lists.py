"""One list from Nomad that spares the reads of many objects.

A process fetches each list once, and the list grows old from then on. So it may serve a plan, or a
write that check-and-set guards, and nothing else. It never shows that a managed object is gone:
Nomad leaves out of a list whatever the token may not see.
"""

from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from hashlib import blake2b
from threading import Lock
from typing import ClassVar, NamedTuple

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.framework.base import Resource
from nomad_schemas.core.model import M

#: Nomad may hold far more objects than the state does, so a few are cheaper to read one by one.
OBJECTS_BEFORE_LISTING = 10


class Listing(NamedTuple):
    """One of Nomad's lists."""

    path: str
    #: The field that names an entry.
    key: str
    namespace: str | None = None
    region: str | None = None
    filter: str | None = None
    type: str | None = None
    #: Cuts off a list that can be very long. The objects that it then lacks are read.
    per_page: int | None = None


def has_hash_of(entry: Json, *texts: str) -> bool:
    """Check texts that an entry lacks. If Nomad hashes in another way, the object is read."""
    digest = blake2b("".join(texts).encode(), digest_size=32).digest()
    return entry.get("Hash") == b64encode(digest).decode()


class Lists:
    def __init__(self, nomad: Nomad) -> None:
        self._nomad, self._guard = nomad, Lock()
        self._asked_for: dict[Listing, set[str]] = defaultdict(set)
        self._entries: dict[Listing, dict[str, Json]] = {}

    def at_hand(self, listing: Listing, asker: str) -> dict[str, Json] | None:
        """Return a list by name, once enough objects have asked. None waits for another's call."""
        with self._guard:
            askers = self._asked_for[listing]
            is_due = asker not in askers and len(askers) + 1 == OBJECTS_BEFORE_LISTING
            askers.add(asker)
        if is_due:
            with suppress(NomadError):  # a token may read without being allowed to list
                self._entries[listing] = self._fetch(listing)
        return self._entries.get(listing)

    def _fetch(self, listing: Listing) -> dict[str, Json]:
        query = listing._asdict()
        path, key = query.pop("path"), query.pop("key")
        return {entry[key]: entry for entry in next(self._nomad.pages(path, **query))}


class Listed(Resource[M]):
    """A resource whose plans take an object from a list, wherever that proves as much as a read."""

    #: The list that has each object, under the first value of its identity.
    listed_in: ClassVar[Listing]

    def listing(self, state: M, /) -> Listing:
        """Override this where the list depends on the object, such as on its namespace."""
        return self.listed_in

    def vouch(self, state: M, entry: Json, /) -> Json | None:
        """Return the object's document, or None if the entry and the state do not prove it."""
        return entry

    def entries(self, listing: Listing) -> dict[str, Json] | None:
        return self.session.kept(Lists).at_hand(listing, self.private.instance)

    def listed(self, state: M) -> Json | None:
        """Return the document as the list showed it. Only check-and-set may write on its word."""
        entries = self.entries(self.listing(state)) or {}
        entry = entries.get(self.identity(state).values[0])
        return self.vouch(state, entry) if entry else None

    def listed_for_plan(self, state: M) -> Json | None:
        return None if self.peers.applying else self.listed(state)

    def fetch(self, state: M, /) -> Json:
        """A type that reads in its own way starts with `listed_for_plan` too."""
        return self.listed_for_plan(state) or super().fetch(state)

    def exists(self, wanted: M, /) -> bool:
        identity = self.identity(wanted)
        if identity.is_known and not self.peers.applying:
            entries = self.entries(self.listing(wanted))
            if entries is not None:
                return identity.values[0] in entries
        return super().exists(wanted)
