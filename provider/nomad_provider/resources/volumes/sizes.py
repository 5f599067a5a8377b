"""Requested sizes, and the ways in which the Go provider stored them."""

from typing import Any

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_schemas.core import Model, known
from nomad_schemas.core.units import format_size, parse_size, round_size

BOUNDS = ("capacity_min", "capacity_max")


def requested(model: Model | None, name: str) -> int:
    """Return a size in bytes. One that is unset or unknown, or that the type lacks, is 0."""
    text = getattr(model, name, None)
    return parse_size(text) if known(text) and text else 0


def check_bounds(config: Model) -> None:
    if requested(config, "capacity_min") > requested(config, "capacity_max") > 0:
        raise ProviderError(
            "Invalid capacity_max", "capacity_max cannot be below capacity_min.", ("capacity_max",)
        )


def resized(change: Change[Any]) -> list[str]:
    """Return the bounds that change. `nomad_volume` has none."""
    return [name for name in BOUNDS if hasattr(change.planned, name) and change.differs(name)]


def keep_bytes(change: Change[Any]) -> None:
    """Plan the bounds in bytes that an update sends again as they are."""
    for name in BOUNDS:
        stored = getattr(change.prior, f"{name}_bytes", None)
        if name not in resized(change) and stored == requested(change.planned, name):
            change.keep(f"{name}_bytes")


def shrinking(change: Change[Any], capacity: int) -> dict[str, str]:
    """Return the obstacle, if the planned maximum is below the volume's size."""
    if resized(change) and 0 < requested(change.planned, "capacity_max") < capacity:
        reason = f"it must be at least {format_size(capacity)}, since the volume cannot shrink"
        return {"capacity_max": reason}
    return {}


def without_zeros(stored: dict[str, Any], *names: str) -> dict[str, Any]:
    """Make null what releases before 4.0 stored for "unset". The Go provider takes it for set."""
    return stored | {name: None for name in names if stored.get(name) in ("", "0 B")}


def upgraded(stored: dict[str, Any], *names: str) -> dict[str, Any]:
    """Restore sizes that were stored rounded, such as `10GB` as `9.3 GiB`, from their bytes.

    `0 B` may have been configured or left out. Empty text plans nothing against either.
    """
    sizes = {}
    for name in names:
        text, size = stored.get(name), stored.get(f"{name}_bytes")
        if text == "0 B":
            sizes[name] = ""
        elif size and text == round_size(size) and parse_size(text) != size:
            sizes[name] = format_size(size)
    return stored | sizes
