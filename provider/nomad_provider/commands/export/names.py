"""Names for resources, which also name their files."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Sequence

from nomad_provider.listing import Entry

_LONGEST = 80
#: Windows takes a file of such a name for a device, whatever its extension.
_DEVICES = "con|prn|aux|nul|(com|lpt)[0-9]"


def resource_names(entries: Sequence[Entry], in_use: Collection[str] = ()) -> list[str]:
    """Name each of one type's objects.

    If several would get one name, the oldest has it. So a new object renames no other.
    """
    names: dict[str, str] = {}
    taken = set(in_use)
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
    is_usable = name[:1].isalpha() and not re.fullmatch(_DEVICES, name)
    return name if is_usable else f"{kind}_{name}".rstrip("_")
