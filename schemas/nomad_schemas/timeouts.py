"""What the `timeouts` blocks have in common."""

from nomad_schemas.core import Model
from nomad_schemas.core.units import SECOND, parse_duration


def seconds_allowed(timeouts: Model | None, operation: str, default: str) -> float:
    """Return one limit from a `timeouts` block that may be absent or may leave it out."""
    return parse_duration(getattr(timeouts, operation, None) or default) / SECOND
