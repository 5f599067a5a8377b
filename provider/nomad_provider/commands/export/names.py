"""Names for resources, which also name their files."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

from nomad_provider.listing import Entry

_LONGEST = 80


def resource_names(entries: Sequence[Entry]) -> list[str]:
    """Name each of one type's objects.

    Of several that would get one name the oldest has it, so a new object renames no other.
    """
    names: dict[str, str] = {}
    taken = set[str]()
    for entry in sorted(entries, key=lambda e: (e.stub.get("CreateIndex", 0), e.import_id)):
        name = _plain_name(entry)
        while name in taken:
            name += "_" + hashlib.sha256(entry.import_id.encode()).hexdigest()[:6]
        taken.add(name)
        names[entry.import_id] = name
    return [names[entry.import_id] for entry in entries]


def _plain_name(entry: Entry) -> str:
    """Use only lower-case ASCII, as some file systems tell neither case nor accents apart."""
    namespace = "" if entry.namespace == "default" else entry.namespace
    letters = unicodedata.normalize("NFKD", f"{namespace} {entry.name}").casefold()
    unaccented = "".join(c for c in letters if not unicodedata.combining(c))
    name = re.sub("[^a-z0-9-]+", "_", unaccented)[:_LONGEST].strip("_-")
    kind = entry.type_name.removeprefix("nomad_")
    return name if name[:1].isalpha() else f"{kind}_{name}".rstrip("_")
