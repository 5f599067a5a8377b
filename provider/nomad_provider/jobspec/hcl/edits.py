"""Changes to a jobspec's text, by offset."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[Edit], start: int, end: int) -> str:
    """Return a span of the text with the edits made that lie in it."""
    pieces: list[str] = []
    inside = (edit for edit in edits if start <= edit.start and edit.end <= end)
    # The widest edit comes first, and swallows those inside it.
    for edit in sorted(inside, key=lambda edit: (edit.start, -edit.end)):
        if edit.start >= start:
            pieces += text[start : edit.start], edit.text
            start = edit.end
    return "".join([*pieces, text[start:end]])
