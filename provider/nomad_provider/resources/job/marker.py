"""Marking a stored jobspec that Nomad's job does not match.

A plan shows the mark as a change of `jobspec`, which is what lets `ignore_changes` suppress it.
"""

DRIFTED = "The job was changed outside Terraform."
UNCONFIRMED = "The last apply of this job has not succeeded."
UNVERIFIED = "The job in Nomad may differ from this text."


def _as_comment(note: str) -> str:
    return f"# {note}\n"


def _as_key(note: str) -> str:
    return f'{{"//": "{note}",'


def marked(text: str, note: str, *, is_json: bool) -> str:
    """Add a note in a way that keeps the text valid."""
    return text.replace("{", _as_key(note), 1) if is_json else _as_comment(note) + text


def note_in(text: str) -> str:
    """Return the note that a text was marked with, if any."""
    for note in (DRIFTED, UNCONFIRMED, UNVERIFIED):
        if text.startswith(_as_comment(note)) or text.startswith(_as_key(note), text.find("{")):
            return note
    return ""


def unmarked(text: str) -> str:
    for note in (DRIFTED, UNCONFIRMED, UNVERIFIED):
        text = text.removeprefix(_as_comment(note))
        if text.startswith(_as_key(note), text.find("{")):
            text = text.replace(_as_key(note), "{", 1)
    return text
