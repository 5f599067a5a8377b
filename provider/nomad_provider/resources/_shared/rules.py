"""For `validate` hooks: rules that span several arguments, any of which may be unknown.

An unknown value is truthy, so `not value` already means "known to be unset".
"""

from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.core import UNKNOWN


def is_set(value: object) -> bool:
    """Tell whether an argument is known to have a value other than its zero."""
    return value is not UNKNOWN and bool(value)


def invalid(attribute: str, rule: str) -> ProviderError:
    """Word a broken rule as the declared checks do. Dots in `attribute` descend into blocks."""
    outermost = attribute.partition(".")[0]
    return ProviderError(f"Invalid {attribute}", f"{attribute} {rule}.", (outermost,))
