"""Visiting the blocks nested in a model."""

from collections.abc import Callable, Iterator
from typing import Any

from nomad_schemas.core import Field, Model, fields
from nomad_schemas.core.model import M, build

#: Attribute names and list indexes, from the top of a model down.
Path = tuple[str | int, ...]


def blocks_in(field: Field, value: Any, path: Path) -> Iterator[tuple[Model, Path]]:
    """Yield the known blocks in a field's value, each with its path."""
    if isinstance(value, Model):
        yield value, (path if field.single else (*path, 0))
    elif isinstance(value, list):
        yield from ((item, (*path, i)) for i, item in enumerate(value) if isinstance(item, Model))


def arguments(model: Model, path: Path = ()) -> Iterator[tuple[Field, Model, Path]]:
    """Yield every argument and block at any depth, with the model that holds it and its path."""
    for field in fields(type(model)).values():
        if field.role != "output":
            here = (*path, field.wire_name)
            yield field, model, here
            if field.role == "block":
                for nested, nested_path in blocks_in(field, getattr(model, field.name), here):
                    yield from arguments(nested, nested_path)


def rebuild(model: M, attribute: Callable[[Field, Any, Path], Any], path: Path = ()) -> M:
    """Copy a model, passing each attribute at any depth through a function."""
    values = {}
    for name, field in fields(type(model)).items():
        value, here = getattr(model, name), (*path, field.wire_name)
        if field.role != "block":
            value = attribute(field, value, here)
        elif isinstance(value, Model):
            value = rebuild(value, attribute, here if field.single else (*here, 0))
        elif isinstance(value, list):
            value = [rebuild(item, attribute, (*here, i)) for i, item in enumerate(value)]
        values[name] = value
    return build(type(model), values)


def spell(path: Path) -> str:
    """Name an attribute for a message: `mount_options.fs_type`."""
    return ".".join(step for step in path if isinstance(step, str))
