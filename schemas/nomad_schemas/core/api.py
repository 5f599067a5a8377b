"""Models to and from Nomad's JSON."""

from collections.abc import Mapping
from typing import Any, cast

from nomad_schemas.core.model import M, Model, replace_named, type_of


def to_api(model: Model) -> dict[str, Any]:
    """Return the arguments and blocks that are set, under Nomad's names."""
    document: dict[str, Any] = type_of(type(model)).to_api(model)
    return document


def from_api(
    cls: type[M], document: Mapping[str, Any], prior: M | None = None, /, **others: Any
) -> M:
    """Read Nomad's document. Unmapped fields come from `others`, or else from `prior`.

    What Nomad leaves out becomes zero rather than null: a plan can keep a stored zero
    whether the configuration spells it out or not, but not a stored null.
    """
    model = cast("M", type_of(cls).read(document, prior))
    return replace_named(model, others) if others else model
