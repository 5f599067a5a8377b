"""Variables as `nomad job run -var` takes them, written as the file that the API takes."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from nomad_provider.client import Nomad
from nomad_provider.errors import ProviderError
from nomad_provider.jobspec.parser_api import RejectedError, parse_hcl
from nomad_provider.jobspec.source import VARS
from nomad_provider.jobspec.syntax import Body, MalformedError, quoted, tokenize


class Declaration(NamedTuple):
    """Both parts are HCL, and empty if left out."""

    type: str = ""
    default: str = ""


def declared_in(text: str, body: Body) -> dict[str, Declaration]:
    declarations: dict[str, Declaration] = {}
    for block in body.blocks_of("variable", "variables"):
        written = {n.text: text[v[0].start : v[-1].end] for n, v in block.body.attributes}
        if block.type.text == "variables":
            declarations |= {name: Declaration(default=value) for name, value in written.items()}
        elif block.labels:
            parts = (written.get(part, "") for part in Declaration._fields)
            declarations[block.labels[0]] = Declaration(*parts)
    return declarations


def declared_in_json(text: str) -> dict[str, Declaration]:
    """Like `declared_in`, for a jobspec in HCL's JSON syntax."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise MalformedError(0) from None
    declarations = {
        name: Declaration(default=_json_default(value))
        for name, value in _members(document.get("variables"))
    }
    for name, block in _members(document.get("variable")):
        parts = dict(_members(block))
        default = _json_default(parts["default"]) if "default" in parts else ""
        declarations[name] = Declaration(str(parts.get("type", "")), default)
    return declarations


def assignments(
    nomad: Nomad, values: Mapping[str, str], declarations: Mapping[str, Declaration]
) -> dict[str, str]:
    """Return each value as HCL. The API would let an undeclared variable pass in silence."""
    if undeclared := sorted(values.keys() - declarations.keys()):
        raise ProviderError(
            "Undefined variable",
            f"The jobspec does not declare {', '.join(map(json.dumps, undeclared))}. "
            "Add a variable block to the jobspec, or remove the value.",
            VARS,
        )
    literal = _taken_literally(nomad, {name: declarations[name] for name in values})
    return {
        name: quoted(value) if name in literal else _expression(name, value)
        for name, value in sorted(values.items())
    }


def _taken_literally(nomad: Nomad, declarations: Mapping[str, Declaration]) -> set[str]:
    """Name the strings, the numbers and the variables with neither type nor default."""
    untyped = {name: d.default for name, d in declarations.items() if d.default and not d.type}
    literal = {name for name, d in declarations.items() if d.type in ("string", "number", "")}
    if untyped:
        # Such a variable has its default's type, which shows in the first character of its JSON.
        initials = "".join(
            f"{quoted(name)} = substr(jsonencode({default}\n), 0, 1)\n"
            for name, default in untyped.items()
        )
        with suppress(RejectedError):  # a bad default is reported when the job is parsed
            found = parse_hcl(nomad, f'job "types" {{\nmeta = {{\n{initials}}}\n}}')["Meta"]
            literal -= {name for name, initial in found.items() if initial in "[{tfn"}
    return literal


def _expression(name: str, value: str) -> str:
    value = value.replace("\r\n", "\n") + "\n"
    try:
        tokenize(value)  # or a stray bracket would reach into the other variables
    except MalformedError:
        raise ProviderError(
            "Invalid value for variable",
            f"var.{name} is not a string or a number, so its value is read as an HCL expression, "
            "and this one has an unmatched bracket or quote. jsonencode() gives a valid one.",
            VARS,
        ) from None
    return f"(\n{value})"


def _members(block: Any) -> Iterator[tuple[str, Any]]:
    for part in block if isinstance(block, list) else [block]:
        if isinstance(part, dict):
            yield from part.items()


def _json_default(value: Any) -> str:
    """Return HCL of the same type, as far as `_taken_literally` cares."""
    return '""' if type(value) in (str, int, float) else "null"
