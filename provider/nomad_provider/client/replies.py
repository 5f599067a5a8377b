"""Telling Nomad's reply from whatever else a gateway may answer with a 200.

Each kind of reply is a function that returns its content, or raises ValueError.
"""

import json
from collections.abc import Callable
from typing import Any

from nomad_provider.client.request import INDEX_HEADER, Reply

Decoder = Callable[[Reply], Any]


def _decoder(accepts: Callable[[Any, Reply], bool]) -> Decoder:
    def decode(reply: Reply) -> Any:
        document = json.loads(reply.body or b"null")
        if not accepts(document, reply):
            raise ValueError
        return document

    return decode


def _has(document: object, keys: tuple[str, ...]) -> bool:
    return isinstance(document, dict) and all(key in document for key in keys)


def _is_nomads_null(document: object, reply: Reply) -> bool:
    return document is None and bool(reply.body) and INDEX_HEADER in reply.headers


def one(*keys: str) -> Decoder:
    """An object with these keys."""
    return _decoder(lambda document, _: _has(document, keys))


def one_or_null(*keys: str) -> Decoder:
    return _decoder(
        lambda document, reply: _has(document, keys) or _is_nomads_null(document, reply)
    )


def many(*keys: str) -> Decoder:
    """A list of objects with these keys. Nomad writes some empty lists as null."""
    return _decoder(
        lambda document, reply: (
            all(_has(item, keys) for item in document)
            if isinstance(document, list)
            else _is_nomads_null(document, reply)
        )
    )


NAMES = _decoder(
    lambda names, _: isinstance(names, list) and names != [] and all(type(n) is str for n in names)
)
STRING = _decoder(lambda document, _: isinstance(document, str))
#: For a write whose reply nobody reads. Some that were empty have a body in newer versions.
DONE = _decoder(
    lambda document, reply: (
        not reply.body or INDEX_HEADER in reply.headers or _has(document, ("Index",))
    )
)
ANY_JSON = _decoder(lambda _, reply: bool(reply.body))
ANY_JSON_OR_NOTHING = _decoder(lambda *_: True)


def text(reply: Reply) -> str:
    if reply.body and not reply.headers.get("Content-Type", "").startswith("text/plain"):
        raise ValueError
    return reply.body.decode(errors="replace")
