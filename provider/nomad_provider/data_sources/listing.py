"""The IDs, orders and shapes that the cluster's data sources share."""

import json
import re
import zlib
from collections.abc import Mapping

from nomad_provider.client import Json
from nomad_schemas.core import from_api
from nomad_schemas.core.model import M


def _text(value: object) -> str:
    return json.dumps(value) if isinstance(value, int) else str(value or "")


def checksum(*arguments: object) -> str:
    """Return the ID that the Go provider derives from a list's arguments."""
    return str(zlib.crc32("".join(map(_text, arguments)).encode()))


def opaque_id(*arguments: object) -> str:
    """Return an ID in the form of the Go provider's random ones, but the same at every read."""
    return f"terraform-{checksum(*arguments):0>26}"


def whole_bytes(id_prefix: str | None) -> str:
    """Return the start of a UUID's prefix that Nomad can search for. It fails on half a byte."""
    digits = re.match("([0-9a-f]{2}){0,16}", _digits(id_prefix))
    return digits[0] if digits else ""


def starting_with(id_prefix: str | None, documents: list[Json], key: str = "ID") -> list[Json]:
    """Narrow what Nomad found for `whole_bytes` to the whole prefix. Dashes do not count."""
    return [each for each in documents if _digits(each[key]).startswith(_digits(id_prefix))]


def _digits(uuid: str | None) -> str:
    return (uuid or "").lower().replace("-", "")


def newest_first(documents: list[Json]) -> list[Json]:
    """Sort by age. What was created together stays in Nomad's order, which is by ID."""
    return sorted(documents, key=lambda document: -document["CreateIndex"])


def named(model: type[M], documents: Mapping[str, Json | None] | None) -> list[M]:
    """Turn one of Nomad's maps into a sorted list whose items have their key as `name`."""
    items = sorted((documents or {}).items())
    return [from_api(model, document, name=name) for name, document in items if document]


def text_maps(documents: list[Json], keys: Mapping[str, str]) -> list[dict[str, str]]:
    """Turn documents into maps of text, newest first. `keys` gives Nomad's name for each key."""
    return [
        {key: _text(document.get(source)) for key, source in keys.items()}
        for document in newest_first(documents)
    ]
