"""Jobspecs as text."""


def clean(text: str) -> str:
    """Return the text as it is sent to Nomad, whichever editor saved it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def same_text(a: str, b: str) -> bool:
    """Tell, without Nomad, whether two texts are sure to give the same job."""
    return a == b or clean(a) == clean(b)
