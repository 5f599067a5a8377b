"""The checks and kinds of text that ACL objects share."""

from nomad_schemas.core import matches
from nomad_schemas.core.units import parse_duration

_LONGEST_TEXT = 256

valid_name = matches("[a-zA-Z0-9-]{1,128}", "be 1 to 128 letters, digits or hyphens")


def short_text(text: str) -> None:
    if len(text.encode()) > _LONGEST_TEXT:
        raise ValueError(f"must be at most {_LONGEST_TEXT} bytes long")


def not_empty(text: str) -> None:
    if not text:
        raise ValueError("must not be empty")


def not_negative(duration: str) -> None:
    if parse_duration(duration or "0") < 0:
        raise ValueError("must not be negative")
