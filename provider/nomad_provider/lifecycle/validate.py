"""Checking a configuration against its declaration."""

from typing import Any

from nomad_provider.diagnostics.errors import Path
from nomad_provider.diagnostics.report import Report
from nomad_schemas.core import UNKNOWN, Field, Model, known
from nomad_schemas.core.walk import arguments, spell


def validate(config: Model, report: Report, *, write_only_allowed: bool = True) -> None:
    if config.deprecation:
        report.warn("Deprecated type", config.deprecation)
    for field, holder, path in arguments(config):
        value = getattr(holder, field.name)
        if value is None and field.required:
            detail = f"{spell(path)} is required, so it cannot be null."
            report.error(f"Missing {spell(path)}", detail, _addressable(path))
        if value is UNKNOWN or (value is None and not field.min_items):
            continue
        try:
            _check(field, value, holder)
            if field.write_only and not write_only_allowed:
                raise ValueError("is write-only, which needs Terraform or OpenTofu 1.11 or later")
        except ValueError as error:
            report.error(f"Invalid {spell(path)}", f"{spell(path)} {error}.", _addressable(path))
        if field.deprecated and value:
            report.warn(f"{spell(path)} is deprecated", field.deprecated, _addressable(path))


def _check(field: Field, value: Any, holder: Model) -> None:
    if field.role == "block":
        count = len(value) if isinstance(value, list) else int(value is not None)
        if count < field.min_items:
            raise ValueError(f"needs at least {field.min_items} block")
        if field.max_items and count > field.max_items and known(value):
            raise ValueError(f"allows at most {field.max_items} block")
    else:
        field.type.check(value)
        if field.check and known(value):
            field.check(value)
    # Zero values do not conflict: generated configurations spell them all out.
    for other in field.conflicts:
        if value and (rival := getattr(holder, other)) and rival is not UNKNOWN:
            raise ValueError(f"cannot be set together with {other}")
    if field.version_of and getattr(holder, field.version_of) is None:
        raise ValueError(f"needs {field.version_of}")


def _addressable(path: Path) -> Path:
    """Stop at the outermost block: the elements of a set have no index to point at."""
    return path[:1]
