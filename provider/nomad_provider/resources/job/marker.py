"""Marking a stored jobspec that Nomad's job does not match.

A plan shows the mark as a change of `jobspec`, which is what lets `ignore_changes` suppress it.
"""

DRIFTED = "The job was changed outside Terraform."
REVERTED = "Nomad runs an earlier version of this job."
UNCONFIRMED = "The last apply of this job has not succeeded."
UNVERIFIED = "The job in Nomad may differ from this text."
MARKS = (DRIFTED, REVERTED, UNCONFIRMED, UNVERIFIED)
#: Stands in `hcl2.vars` for a value that only somebody else gave, which may be a secret.
THEIR_VALUE = "(set outside Terraform)"


def _as_comment(mark: str) -> str:
    return f"# {mark}\n"


def _as_key(mark: str) -> str:
    return f'{{"//": "{mark}",'


def marked(text: str, mark: str, *, is_json: bool) -> str:
    """Add a mark in a way that keeps the text valid."""
    return text.replace("{", _as_key(mark), 1) if is_json else _as_comment(mark) + text


def mark_in(text: str) -> str:
    for mark in MARKS:
        if text.startswith(_as_comment(mark)) or text.startswith(_as_key(mark), text.find("{")):
            return mark
    return ""


def unmarked(text: str) -> str:
    while mark := mark_in(text):
        is_comment = text.startswith(_as_comment(mark))
        text = text[len(_as_comment(mark)) :] if is_comment else text.replace(_as_key(mark), "{", 1)
    return text
