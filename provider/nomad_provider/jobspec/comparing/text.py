"""Jobspecs as text: what can be said about them without Nomad."""

import json
from collections.abc import Sequence
from functools import lru_cache

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.hcl.syntax import (
    Body,
    MalformedError,
    Token,
    outline,
    plain_string,
    split,
    without_newlines,
)
from nomad_provider.jobspec.parsing import json_job
from nomad_provider.jobspec.source import MAX_BYTES, clean


def same_text(a: str, b: str) -> bool:
    """Tell whether two texts differ only in layout, comments and the order of attributes.

    False means only that Nomad has to be asked.
    """
    if a == b or (a := clean(a)) == (b := clean(b)):
        return True
    try:
        return max(len(a), len(b)) <= MAX_BYTES and _without_layout(a) == _without_layout(b)
    except (MalformedError, ProviderError):
        return False


@lru_cache(32)  # a plan compares one pair of texts several times
def _without_layout(text: str) -> object:
    if text.lstrip().startswith("{"):
        return json.dumps(json_job.decode(text), sort_keys=True)
    return _body(text, outline(text))


def _body(text: str, body: Body) -> object:
    attributes = {name.text: _expression(text, value) for name, value in body.attributes}
    if len(attributes) < len(body.attributes):
        raise MalformedError(body.attributes[0].name.start)
    return attributes, [(b.type.text, b.labels, _body(text, b.body)) for b in body.blocks]


def _expression(text: str, tokens: Sequence[Token]) -> list[object]:
    parts: list[object] = []
    for index, token in enumerate(tokens):
        if index and _continues_reference(tokens[index - 1], token):
            parts.append(text[tokens[index - 1].end : token.end])
        elif token.kind != "group":
            parts.append(token.text)
        elif token.text == "{":
            parts.append(("{", _object(text, token)))
        else:
            parts.append((token.text, _expression(text, without_newlines(token.children))))
    return parts


def _continues_reference(previous: Token, token: Token) -> bool:
    """Nomad copies a reference such as `meta["rack"]` into the job as written, spaces and all."""
    if token.text == "[" and len(without_newlines(token.children)) == 1:
        return previous.kind != "symbol"
    return "." in (previous.text, token.text)


def _object(text: str, braces: Token) -> object:
    tokens = without_newlines(braces.children)
    if tokens and tokens[0].text == "for":
        return "for", _expression(text, tokens)
    entries: list[list[Token]] = []
    for line in split(braces.children, "\n"):
        parts = split(line, ",")
        if not all(parts[:-1]):
            raise MalformedError(braces.start)
        entries += filter(None, parts)
    by_key = {_key(entry): _expression(text, entry) for entry in entries}
    # Of two entries with one key the last wins, so order counts unless all keys plainly differ.
    if None in by_key or len(by_key) < len(entries):
        return [text[entry[0].start : entry[-1].end] for entry in entries]
    return by_key


def _key(entry: Sequence[Token]) -> str | None:
    key = entry[0]
    if len(entry) < 3 or entry[1].text not in ("=", ":") or not key.text.isascii():
        return None
    return key.text if key.kind == "name" else plain_string(key)
