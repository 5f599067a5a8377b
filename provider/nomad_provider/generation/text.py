"""What `-generate-config-out` does to text, and how the plan after it still only imports.

Both CLIs write a text attribute that holds JSON as `jsonencode(...)`, which gives the same value
in another spelling. A plan keeps the imported spelling in that case. Some JSON loses part of its
value that way, and some keys are written as a syntax error. Those are avoided, or reported.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any

from nomad_provider.diagnostics.errors import Path
from nomad_provider.lifecycle.private import Private, Record
from nomad_schemas.core import Field, Model
from nomad_schemas.core.model import M
from nomad_schemas.core.walk import arguments, rebuild

#: A text that starts with this is no JSON to the CLIs, so they write it as it is.
BYTE_ORDER_MARK = "\ufeff"
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'


class _Memory(Record):
    #: Digests of the JSON texts that the import found.
    imported_json: list[str] | None = None


def remember_import(state: Model, private: Private) -> None:
    if texts := [text for _, text in _texts(state) if _is_rewritten(text)]:
        private.memory(_Memory).imported_json = sorted(map(_digest, texts))


def with_imported_spelling(config: M, prior: M | None, private: Private) -> M:
    """Put back each imported text of which the configuration has the `jsonencode` form.

    Any other text stays as it is configured, so that an edit of its white space is a change.
    """
    if prior is None or not (digests := private.memory(_Memory).imported_json):
        return config
    imported = {path: text for path, text in _texts(prior) if _digest(text) in digests}

    def restore(_: Field, value: Any, path: Path) -> Any:
        text = imported.get(path)
        return text if text and isinstance(value, str) and _is_encoding_of(value, text) else value

    return rebuild(config, restore)


def is_damaged(value: object) -> bool:
    """Tell whether the CLIs would write this value with a syntax error, or lose part of it."""
    if isinstance(value, dict):
        return _has_unwritable_key(value)
    return isinstance(value, str) and _is_rewritten(value) and _whole_value(value) is None


def _texts(model: Model) -> Iterator[tuple[Path, str]]:
    for field, holder, path in arguments(model):
        if isinstance(value := getattr(holder, field.name), str) and not field.secret:
            yield path, value


def _digest(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)  # as the state holds it
    return hashlib.sha256(composed.encode(errors="replace")).hexdigest()[:16]


def _is_rewritten(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[", "null")) and bool([json.loads(text)])
    except (ValueError, RecursionError):
        return False


def _is_encoding_of(configured: str, imported: str) -> bool:
    if not _is_rewritten(configured) or re.search(r"\s", re.sub(_JSON_STRING, "", configured)):
        return False
    value = _whole_value(imported)
    return value is not None and value == _whole_value(configured)


def _whole_value(text: str) -> list[Any] | None:
    """Return the value of JSON, in a list. Return None if `jsonencode` would not keep all of it."""
    from decimal import Decimal

    def number(digits: str) -> object:
        return "number", Decimal(digits)  # in Python alone, 1 equals true

    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(result := dict(pairs)) < len(pairs) or _has_unwritable_key(result):
            raise ValueError
        return result

    try:
        value = json.loads(text, object_pairs_hook=members, parse_int=number, parse_float=number)
        # The CLIs compose accents, and replace half a surrogate pair, which `encode` refuses.
        for string in map(json.loads, re.findall(_JSON_STRING, text)):
            if unicodedata.normalize("NFC", string).encode() != string.encode():
                return None
    except (ValueError, ArithmeticError):
        return None
    return [value]


def _has_unwritable_key(keys: Collection[str]) -> bool:
    """The CLIs leave out the quotes of these keys, and `{ for` starts an expression."""
    has_mark = any(key.startswith(BYTE_ORDER_MARK) for key in keys)
    return has_mark or min(keys, default="") == "for"
