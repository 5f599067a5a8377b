"""The released interface, one line for each type, argument and attribute.

`make snapshot` only adds lines, so whatever has been released stays in the file.
"""

import json
from collections.abc import Iterator

from nomad_provider.framework import catalog
from nomad_provider.framework.base import Action, DataSource, Ephemeral, Resource
from nomad_provider.listing import LISTS
from nomad_provider.listing.arguments import config_model
from nomad_schemas.core import Field, Model, fields
from nomad_schemas.core.model import block_model
from nomad_schemas.provider import ProviderConfig
from tools import ROOT

SNAPSHOT = ROOT / "tests/compat/released.txt"
KINDS = {"resource": Resource, "data": DataSource, "ephemeral": Ephemeral, "action": Action}


def models() -> dict[str, type[Model]]:
    """Return every top-level model, by its path in a configuration: `data.nomad_job`."""
    return {
        "provider": ProviderConfig,
        **{
            f"{word}.{name}": handler.model
            for word, kind in KINDS.items()
            for name, handler in catalog.everything(kind).items()
        },
        **{f"list.{name}": config_model(name) for name in LISTS},
    }


def members(path: str, model: type[Model]) -> Iterator[tuple[str, Field]]:
    for field in fields(model).values():
        yield f"{path}.{field.wire_name}", field
        if field.type.holds_models:
            yield from members(f"{path}.{field.wire_name}", block_model(field))


def _describe(field: Field) -> str:
    shape = field.type.wire[0] if field.type.holds_models else json.dumps(field.type.wire)
    flags = ("required", "default", "min_items", "max_items", "sensitive", "write_only")
    values = {flag: getattr(field, flag) for flag in flags}
    given = {k: v for k, v in values.items() if v or (k == "default" and v is not None)}
    return " ".join([field.role, shape, *(f"{k}={json.dumps(v)}" for k, v in given.items())])


def current() -> set[str]:
    lines = set()
    for path, model in models().items():
        lines.add(f"{path} version {model.schema_version}")
        if path.startswith("resource."):  # stored identities could not be read after a change
            lines.add(f"{path} identity {' '.join(model.identity)}")
        lines.update(f"{name} {_describe(field)}" for name, field in members(path, model))
    return lines


def released() -> set[str]:
    return set(SNAPSHOT.read_text().splitlines())


def breaking_changes(before: set[str], after: set[str]) -> list[str]:
    """Return what was removed or changed, and what an existing block newly requires."""
    paths = {line.split()[0] for line in before}
    demands = {
        line
        for line in after - before
        if ("required=" in line or "min_items=" in line)
        and line.split()[0].rpartition(".")[0] in paths
    }
    # A required argument may become optional.
    lost = {line for line in before - after if line.replace(" required=true", "") not in after}
    return sorted(lost | demands)


if __name__ == "__main__":
    if broken := breaking_changes(released(), current()):
        raise SystemExit("\n".join(["These changes would break configurations:", *broken]))
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(current())))
