"""The least configuration that describes an object, for `export` and `-generate-config-out`."""

from typing import Any

from nomad_provider.diagnostics.errors import Path
from nomad_provider.generation.text import BYTE_ORDER_MARK, is_damaged
from nomad_provider.lifecycle.handlers import GeneratesConfig, Manager
from nomad_schemas.core import Field
from nomad_schemas.core.model import M
from nomad_schemas.core.walk import rebuild, spell


def configuration_of(state: M) -> M:
    """Null all but the arguments that differ from their defaults.

    Blocks stay, even empty ones: Terraform plans an update for a block that comes or goes.
    """
    return rebuild(state, lambda field, value, _: value if _is_needed(field, value) else None)


def described(handler: Manager[M], state: M) -> M:
    """Return the state to generate from, with its texts spelt so that Terraform keeps them."""
    if isinstance(handler, GeneratesConfig):
        state = handler.describe(state)

    def protect(field: Field, value: Any, path: Path) -> Any:
        if field.role == "output" or field.secret or not is_damaged(value):
            return value
        if isinstance(value, str) and field.same(value, BYTE_ORDER_MARK + value):
            return BYTE_ORDER_MARK + value
        handler.warn(
            "The generated configuration needs a correction",
            f"{handler.label(state)} has a value in {spell(path)} that Terraform cannot write "
            "correctly. Correct it by hand, or use `terraform-provider-nomad export`.",
        )
        return value

    return rebuild(state, protect)


def _is_needed(field: Field, value: Any) -> bool:
    if field.role == "output" or field.write_only:
        return False
    # Where Nomad fills an argument in, such as a namespace or a pool, this is its own choice.
    is_default = field.same(value, None) or (field.computed and value == "default")
    return field.required or not is_default
