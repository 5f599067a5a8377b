"""A model's arguments and outputs as Markdown lists, with nested objects indented."""

import json
from collections.abc import Iterator
from typing import get_args

from nomad_schemas.core import Duration, Field, Model, Size, fields
from nomad_schemas.core.model import AtMostOne, Object
from nomad_schemas.core.types import Collection, OneOf, Type

LEGEND = """\
## Terms in the reference pages

| Term | Meaning |
|---|---|
| duration | A string such as `90s` or `1h30m`. Equal durations are no change |
| size | A string such as `500MB` or `10GiB`. Equal sizes are no change |
| computed | If it is left out, it gets a value by itself; removing it later need not clear it |
| sensitive | Hidden in the CLI's output, but stored in a resource's or data source's state |
| write-only | Never stored in a plan or the state. Needs Terraform or OpenTofu 1.11 |"""
_QUANTITIES = {get_args(Duration)[1]: "duration", get_args(Size)[1]: "size"}


def reference(model: type[Model], *, managed: bool) -> Iterator[str]:
    """Yield the sections of a page. `managed` says that the model is a resource's."""
    sections: dict[str, list[str]] = {"Arguments": [], "Outputs": []}
    for field in _in_reading_order(model):
        heading = "Outputs" if field.role == "output" else "Arguments"
        sections[heading] += _entry(field, model, managed=managed, read_only=False)
    yield "## Arguments"
    yield "\n".join(sections["Arguments"]) or "There are none."
    if sections["Outputs"]:
        yield "## Outputs"
        yield "\n".join(sections["Outputs"])


def _in_reading_order(model: type[Model]) -> list[Field]:
    return sorted(fields(model).values(), key=lambda f: (f.role == "output", not _required(f)))


def _entry(field: Field, holder: type[Model], *, managed: bool, read_only: bool) -> Iterator[str]:
    read_only = read_only or field.role == "output"
    marks = [_block_kind(field) if field.role == "block" and not read_only else _name(field.type)]
    marks.append("read-only" if read_only else "required" if _required(field) else "optional")
    if field.computed and not read_only:
        marks.append("computed")
    if field.write_only or field.sensitive or (managed and field.quotes_input):
        marks.append("write-only" if field.write_only else "sensitive")
    sentences = [field.doc]
    if not read_only:
        sentences += _values(field, holder)
        if managed and field.replace:
            sentences.append("**Changing it replaces the object.**")
    if field.deprecated:
        sentences.append(f"**Deprecated.** {field.deprecated}")
    yield f"- `{field.wire_name}` ({', '.join(marks)}) {' '.join(' '.join(sentences).split())}"
    if isinstance(inner := _innermost(field.type), Object):
        for child in _in_reading_order(inner.model):
            lines = _entry(child, inner.model, managed=managed, read_only=read_only)
            yield from (f"  {line}" for line in lines)


def _required(field: Field) -> bool:
    return field.required or field.min_items > 0


def _innermost(type_: Type) -> Type:
    return _innermost(type_.element) if isinstance(type_, Collection) else type_


def _name(type_: Type) -> str:
    if isinstance(type_, Collection):
        return f"{type_.wire[0]} of {_name(type_.element)}"
    if isinstance(type_, Object):
        return "list of at most one object" if isinstance(type_, AtMostOne) else "object"
    return _QUANTITIES.get(type_, type_.wire)


def _block_kind(field: Field) -> str:
    if not isinstance(field.type, Collection) or field.max_items == 1:
        return "block"
    least = f", at least {field.min_items}" if field.min_items > 1 else ""
    most = f", at most {field.max_items}" if field.max_items else ""
    return f"{field.type.wire[0]} of blocks{least}{most}"


def _values(field: Field, holder: type[Model]) -> Iterator[str]:
    """Say what an argument may be."""
    inner = _innermost(field.type)
    if isinstance(inner, OneOf):
        yield f"Allowed values: {', '.join(map(_literal, inner.choices))}."
    if field.default is not None:
        yield f"Defaults to {_literal(field.default)}."
    # A conflict is declared on one side only.
    rivals = [
        f"`{other.wire_name}`"
        for other in fields(holder).values()
        if other.role != "output"
        and (other.name in field.conflicts or field.name in other.conflicts)
    ]
    if rivals:
        yield f"Conflicts with {', '.join(rivals)}."


def _literal(value: object) -> str:
    return f"`{json.dumps(value)}`"  # JSON values are HCL values too
