"""Variables as `nomad job run` takes them, merged into the one file that the API takes."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from nomad_provider.client import Nomad
from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_provider.jobspec.hcl.syntax import (
    MalformedError,
    is_json,
    json_members,
    outline,
    quoted,
    tokenize,
)
from nomad_provider.jobspec.parsing.parser_api import FILE_NAME, RejectedError, parse_hcl
from nomad_provider.jobspec.parsing.var_files import Assignment, assignments_in, invalid_file, place
from nomad_provider.jobspec.source import JOBSPEC, VAR_FILES, VARS, Source
from nomad_provider.support.encodings import odd_character


class Declaration(NamedTuple):
    """Both parts are HCL, and empty if left out."""

    type: str = ""
    default: str = ""


def declared(text: str) -> dict[str, Declaration]:
    """Return a jobspec's variables."""
    if "variable" not in text:  # much quicker than scanning it
        return {}
    if is_json(text):
        return _declared_in_json(text)
    declarations: dict[str, Declaration] = {}
    for block in outline(text).blocks_of("variable", "variables"):
        written = block.body.values_in(text)
        if block.type.text == "variables":
            declarations |= {name: Declaration(default=value) for name, value in written.items()}
        elif block.labels:
            parts = (written.get(part, "") for part in Declaration._fields)
            declarations[block.labels[0]] = Declaration(*parts)
    return declarations


def _declared_in_json(text: str) -> dict[str, Declaration]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise MalformedError(0) from None
    short = json_members(document.get("variables"))
    declarations = {name: Declaration(default=_json_default(value)) for name, value in short}
    for name, block in json_members(document.get("variable")):
        parts = dict(json_members(block))
        default = _json_default(parts["default"]) if "default" in parts else ""
        declarations[name] = Declaration(str(parts.get("type", "")), default)
    return declarations


def assignments(
    nomad: Nomad, source: Source, declarations: Mapping[str, Declaration]
) -> dict[str, Assignment]:
    """Return each variable's value. The API would let an undeclared one pass in silence."""
    flags = {**source.variables, **source.secret_variables}
    found = from_files(source.var_files)
    if not source.strict:
        flags = {name: value for name, value in flags.items() if name in declarations}
        found = {name: value for name, value in found.items() if name in declarations}
    if undeclared := sorted(flags.keys() - declarations.keys()):
        raise ProviderError("Undefined variable", _undeclared(*undeclared), VARS)
    for name, (_, file, line) in found.items():
        if name not in declarations and file is not None:
            raise invalid_file(file, line, _undeclared(name))
    literal = _taken_literally(nomad, {name: declarations[name] for name in flags})
    return found | {n: from_flag(n, v, is_literal=n in literal) for n, v in sorted(flags.items())}


def from_files(texts: Sequence[str]) -> dict[str, Assignment]:
    files = (assignments_in(text, index) for index, text in enumerate(texts))
    return {name: assignment for file in files for name, assignment in file.items()}


def from_flag(name: str, value: str, *, is_literal: bool) -> Assignment:
    if is_literal:
        return Assignment(quoted(value))
    value = value.replace("\r\n", "\n")
    try:
        tokenize(value + "\n")  # or a stray bracket would reach into the other variables
    except MalformedError as error:
        usual = "It has an unmatched bracket or quote. jsonencode() gives a valid one."
        raise ProviderError(
            "Invalid value for variable",
            f"var.{name} is not a string or a number, so its value is read as an HCL expression. "
            + (odd_character(value, error.offset) or usual),
            VARS,
        ) from None
    return Assignment(f"(\n{value}\n)" if "\n" in value else value)


def as_file(assignments: Mapping[str, Assignment]) -> str:
    return "".join(f"{name} = {assignment.value}\n" for name, assignment in assignments.items())


def origin(assignments: Mapping[str, Assignment], line: int) -> tuple[str, Path]:
    """Say where a line of `as_file` came from, in words and as an attribute."""
    found = FILE_NAME, JOBSPEC
    for name, (value, file, first_line) in assignments.items():
        if line < 1:
            break
        found = f"var.{name}", VARS
        if file is not None:
            where = place(file, first_line and first_line + line - 1)
            found = f"{where}: var.{name}", (*VAR_FILES, file)
        line -= value.count("\n") + 1
    return found


def is_taken_literally(declaration: Declaration) -> bool | None:
    """Tell whether `-var` takes text, not an expression. None if a default has to be evaluated.

    It does for strings, numbers and variables with neither type nor default. A variable with a
    default alone has that default's type.
    """
    if declaration.type or not declaration.default:
        return declaration.type in ("string", "number", "")
    match tokenize(declaration.default + "\n")[:-1]:
        case [token] if token.text in ("true", "false", "null", "[", "{"):
            return False
        case [token] if token.kind == "template" and not token.children:
            return True
    return True if re.fullmatch(r"-?[0-9.]+", declaration.default) else None


def _taken_literally(nomad: Nomad, declarations: Mapping[str, Declaration]) -> set[str]:
    verdicts = {name: is_taken_literally(d) for name, d in declarations.items()}
    # A default's type shows in the first character of its JSON.
    if initials := "".join(
        f"{quoted(name)} = substr(jsonencode({declarations[name].default}\n), 0, 1)\n"
        for name, verdict in verdicts.items()
        if verdict is None
    ):
        with suppress(RejectedError):  # a bad default is reported when the job is parsed
            found = parse_hcl(nomad, f'job "types" {{\nmeta = {{\n{initials}}}\n}}')["Meta"]
            verdicts |= {name: initial not in "[{tfn" for name, initial in found.items()}
    return {name for name, verdict in verdicts.items() if verdict is not False}


def _undeclared(*names: str) -> str:
    return (
        f"The jobspec does not declare {', '.join(map(json.dumps, names))}. "
        "Correct the name, add a variable block to the jobspec, or remove the value."
    )


def _json_default(value: Any) -> str:
    """Return HCL of the same type, as far as `is_taken_literally` cares."""
    return '""' if type(value) in (str, int, float) else "null"
