"""The functions that give a jobspec another job each time that it is parsed."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from nomad_provider.jobspec.hcl.expressions import calls_in, expressions_in
from nomad_provider.jobspec.hcl.syntax import Token, is_json, outline, template_parts
from nomad_provider.jobspec.source import Source, clean

_IMPURE = ("bcrypt", "uuidv4")


def impure_functions(source: Source) -> list[str]:
    """Name those that the jobspec calls. A comment or a template's text is no call."""
    if source.is_json or not any(name in source.text for name in _IMPURE):
        return []
    try:
        found = _expressions(clean(source.text))
        called = {call.name.text for tokens in found for call in calls_in(tokens)}
    except (ValueError, RecursionError):  # parsing it says why
        return []
    return [name for name in _IMPURE if name in called]


def _expressions(text: str) -> Iterator[Sequence[Token]]:
    if is_json(text):
        return map(template_parts, _strings(json.loads(text)))
    return (expression.tokens for expression in expressions_in(outline(text)))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        members = [*value, *value.values()] if isinstance(value, dict) else value
        for member in members:
            yield from _strings(member)
