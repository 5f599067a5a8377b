"""The identity that Terraform stores beside a resource, and takes in an `import` block.

It always follows the state. It may change in an update, as when a job's ID does: only HashiCorp's
SDKs forbid that, and no release of Terraform does.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.lifecycle.handlers import Manager
from nomad_schemas.core import Model, fields
from nomad_schemas.core.meanings import namespace_name
from nomad_schemas.core.model import M


class Part(NamedTuple):
    """One attribute of an identity. All are strings."""

    name: str
    doc: str
    required: bool


def parts_of(model: type[Model]) -> list[Part]:
    return [
        Part(name, "Its namespace: `default` if it is left out.", required=False)
        if name == "namespace"
        else Part(name, fields(model)[name].doc.partition(". ")[0].rstrip(".") + ".", required=True)
        for name in model.identity
    ]


def identity_of(handler: Manager[M], model: M | None) -> dict[str, str] | None:
    """Return a state's or a plan's identity, unless some of it is still to be decided."""
    if model is None or not (identity := handler.identity(model)).is_known:
        return None
    return dict(zip(model.identity, identity.values, strict=True)) if all(identity.values) else None


def import_id_of(handler: Manager[Any], identity: Mapping[str, str | None]) -> str:
    for part in parts_of(handler.model):
        value = identity[part.name]
        try:
            if part.required and not value:
                raise ValueError("cannot be empty")
            if part.name == "namespace" and value:
                namespace_name(value)
        except ValueError as error:
            raise ProviderError("Invalid identity", f"Its {part.name} {error}.") from None
    return handler.import_id_for({name: value or "default" for name, value in identity.items()})
