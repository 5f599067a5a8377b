"""The body of an update. Nomad replaces an object whole, and may have fields that we lack."""

from collections.abc import Mapping
from typing import Any

from nomad_provider.client import Json
from nomad_schemas.core import UNKNOWN, Model, fields, from_api, to_api

# What Nomad gives in place of a secret. Sent back, it would become the secret.
_REDACTED = ("redacted", "[REDACTED]")
# A token's times are not among these, and go back as they came. Without ExpirationTime it would
# live for ever, and without CreateTime, one that has lost its expiry can crash Nomad 2.0.3.
_DERIVED = ("Hash", "CreateIndex", "ModifyIndex", "RulesJSON", "SecretID")


def updated(current: Mapping[str, Any] | None, model: Model) -> Json:
    """Return Nomad's document with the model's arguments in place of its own."""
    kept = {k: v for k, v in (current or {}).items() if k not in _DERIVED and v not in _REDACTED}
    ours = to_api(model)
    for field in fields(type(model)).values():
        if field.role == "output" or not field.api_path:
            continue
        key, value = field.api_path[0], getattr(model, field.name)
        if value is UNKNOWN:  # a create leaves it to Nomad
            continue
        before = kept.pop(key, None)
        if key not in ours:
            # A block that was removed goes whole. One without a setting that we know is not ours.
            if field.role == "block" and field.same(field.type.from_api(before), None) and before:
                kept[key] = before
        elif field.role != "block":
            kept[key] = ours[key]
        elif isinstance(ours[key], list):
            kept[key] = [updated(_counterpart(block, before or []), block) for block in value]
        else:
            kept[key] = updated(before, value[0] if isinstance(value, list) else value)
    return kept


def newer_fields(current: Json, model: type[Model], reported: tuple[str, ...]) -> Json:
    """Return what the model does not declare, for an object whose status must not be sent back."""
    declared = (field.api_path[0] for field in fields(model).values() if field.api_path)
    known = {*declared, *reported, *_DERIVED, "CreateTime", "ModifyTime"}
    return {key: value for key, value in current.items() if key not in known}


def _counterpart(block: Model, documents: list[Json]) -> Json | None:
    """Find a repeated block by its required arguments, such as a quota's region."""
    naming = [f for f in fields(type(block)).values() if f.required]
    for document in documents:
        found = from_api(type(block), document)
        if all(f.same(getattr(found, f.name), getattr(block, f.name)) for f in naming):
            return document
    return None
