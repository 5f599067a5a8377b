"""Finding the objects of a resource type in Nomad, for `export` and for `terraform query`."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.client.options import Query
from nomad_provider.data_sources.listing import starting_with, whole_bytes
from nomad_provider.listing.lists import LISTS, ListEndpoint

__all__ = ["LISTS", "PAGE_SIZE", "Entry", "entries"]

PAGE_SIZE = 500


class Entry(NamedTuple):
    """One object, as its list shows it."""

    type_name: str
    #: Its name or ID, which is unique in its namespace.
    key: str
    #: Empty for what belongs to the whole cluster.
    namespace: str
    #: What people call it.
    name: str
    stub: Json
    made_by_nomad: bool = False

    @property
    def import_id(self) -> str:
        return f"{self.key}@{self.namespace}" if self.namespace else self.key

    @property
    def display_name(self) -> str:
        return (self.name or self.key) + (f"@{self.namespace}" if self.namespace else "")


def entries(
    nomad: Nomad,
    type_name: str,
    *,
    namespace: str | None = None,
    prefix: str | None = None,
    filter: str | None = None,
    page_size: int = PAGE_SIZE,
) -> Iterator[Entry]:
    """Yield the objects that the token may see, fetching each page when it is reached."""
    listed = LISTS[type_name]
    id_prefix = prefix if listed.prefix_in_bytes else None
    query = Query(
        prefix=whole_bytes(id_prefix) if id_prefix else prefix,
        filter=filter,
        type=listed.volume_type,
    )
    if listed.namespaced:
        query["namespace"] = namespace or "*"

    try:
        for stub in _stubs(nomad, listed, query, page_size):
            if listed.includes(stub) and starting_with(id_prefix, [stub], listed.key):
                home = stub["Namespace"] if listed.namespaced else ""
                built_in = listed.made_by_nomad(stub)
                yield Entry(type_name, stub[listed.key], home, listed.name(stub), stub, built_in)
    except NomadError as error:
        if listed.volume_type != "host" or error.status != 200:
            raise
        # An older Nomad answers with nothing. A login page would fail this request too.
        nomad.get("/v1/status/leader")
        detail = "Dynamic host volumes came with Nomad 1.10."
        raise NomadError("This needs a newer Nomad", detail, 501, detail) from None


def _stubs(nomad: Nomad, listed: ListEndpoint, query: Query, page_size: int) -> Iterator[Json]:
    def place(stub: Json) -> tuple[str | None, str]:
        return stub.get("Namespace"), stub[listed.key]

    seen = set[tuple[str | None, str]]()
    paged: Query = {**query, "per_page": page_size}
    for stub in chain.from_iterable(nomad.pages(listed.path, **paged)):
        if place(stub) in seen:
            # Nomad sorts "team" before "team-b", but its page tokens sort the other way. A page
            # that should start in the second starts over in the first, perhaps for ever.
            yield from (s for s in nomad.get_all(listed.path, **query) if place(s) not in seen)
            return
        seen.add(place(stub))
        yield stub
