"""Masking secrets in text that Nomad, a plugin or a gateway has written.

A secret can be quoted in too many ways to list, so this works from the other end. It undoes the
escapes in the text, looks for the secrets in each result, and masks where they came from.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

PLACEHOLDER = "(sensitive)"
#: Shorter secrets, and shorter lines of one, would blank out ordinary words.
SHORTEST_MASKED = 6
#: This much of a secret's start is masked even if the rest was cut off.
SHORTEST_START = 16
#: A message can quote one that quotes another: HCL in Go's %q in a gateway's JSON.
DEEPEST_QUOTING = 4

# A string in a secret that is itself JSON or HCL, but not a key. Nomad may quote just that one.
_LITERAL = r'"((?:[^"\\\n]|\\.)*)"(\s*[:=])?'
_CONTROL_CODES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _undo_backslash(escape: bytes) -> bytes:
    kind, digits = escape[1:2], escape[2:].replace(b"\\u", b"").decode()
    if kind == b"x" and digits:
        return bytes.fromhex(digits)
    if digits:
        encoding = "utf-16-be" if kind == b"u" else "utf-32-be"
        return _utf8(bytes.fromhex(digits).decode(encoding, "replace"))
    return bytes([_CONTROL_CODES.get(kind[0], kind[0])])


def _undo_percent(escape: bytes) -> bytes:
    return b" " if escape == b"+" else bytes.fromhex(escape[1:].decode())


_Quoting = tuple[bytes, Callable[[bytes], bytes]]
_BACKSLASH: _Quoting = (
    rb"\\(?:u[dD][89abAB]H{2}\\u[dD]H{3}|uH{4}|UH{8}|xH{2}|[abfnrtv\\\"'/])",
    _undo_backslash,
)
_QUOTINGS: tuple[_Quoting, ...] = (
    _BACKSLASH,  # Go, JSON and HCL
    (rb"\$\$\{|%%\{", lambda escape: escape[1:]),  # HCL's templates
    (rb"%H{2}", _undo_percent),  # a URL's path
    (rb"%H{2}|\+", _undo_percent),  # a URL's query
)


class _Reading(NamedTuple):
    """A text with some of its escapes undone."""

    text: bytes
    #: For each byte, and for the end, where it is in the original.
    origins: Sequence[int]

    @staticmethod
    def of(text: bytes) -> "_Reading":
        return _Reading(text, range(len(text) + 1))

    def unquoted(self, quoting: _Quoting) -> "_Reading":
        pattern, undo = quoting
        text, done = bytearray(), 0
        origins: list[int] = []
        for escape in re.finditer(pattern.replace(b"H", b"[0-9a-fA-F]"), self.text):
            plain = undo(escape[0])
            text += self.text[done : escape.start()] + plain
            origins += self.origins[done : escape.start()]
            origins += [self.origins[escape.start()]] * len(plain)
            done = escape.end()
        if not done:
            return self
        return _Reading(bytes(text) + self.text[done:], [*origins, *self.origins[done:]])


class Mask:
    def __init__(self, secrets: Iterable[str]) -> None:
        parts = (part for secret in secrets for part in _quotable_parts(secret))
        # Nomad changes the letter case of some fields.
        self._parts = {_utf8(part).lower() for part in parts if len(part) >= SHORTEST_MASKED}

    def apply(self, text: str) -> str:
        if not self._parts:
            return text
        original, masked, done = _utf8(text), bytearray(), 0
        spans = (span for reading in _readings(original) for span in self._spans(reading))
        for start, end in sorted(spans):
            if start > done or not masked:
                masked += original[done:start] + PLACEHOLDER.encode()
            done = max(done, end)
        return (masked + original[done:]).decode(errors="replace")

    def _spans(self, reading: _Reading) -> Iterator[tuple[int, int]]:
        text = reading.text.lower()
        for part in self._parts:
            start = -1
            while (start := text.find(part[:SHORTEST_START], start + 1)) >= 0:
                end = start
                while end < min(len(text), start + len(part)) and text[end] == part[end - start]:
                    end += 1
                yield reading.origins[start], reading.origins[end]
                start = max(start, end - SHORTEST_START)


def _readings(text: bytes) -> Iterable[_Reading]:
    found = {text: _Reading.of(text)}
    newest = list(found.values())
    for _ in range(DEEPEST_QUOTING):
        deeper = [reading.unquoted(quoting) for reading in newest for quoting in _QUOTINGS]
        new = {each.text: each for each in deeper if each.text not in found}
        found, newest = found | new, list(new.values())
    return found.values()


def _quotable_parts(secret: str) -> Iterator[str]:
    literals = [
        _Reading.of(_utf8(literal)).unquoted(_BACKSLASH).text.decode(errors="replace")
        for literal, is_key in re.findall(_LITERAL, secret)
        if not is_key
    ]
    for whole in (secret, *literals):
        yield whole
        yield from (line.strip() for line in whole.splitlines())
