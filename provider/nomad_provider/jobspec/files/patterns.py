"""The patterns of `fileset`, which differ from Python's in braces, escapes and classes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

_PIECE = r"(?s)\\.|\[(?:\\.|[^\\\]])*\]|."
_CLASS_MEMBER = r"(\\.|[^\\-])(?:-(\\.|[^\\-]))?"
_MALFORMED = "the pattern has a syntax error"


def matching_paths(pattern: str) -> Iterator[str]:
    drive, pattern = os.path.splitdrive(pattern)
    for choice in _choices(re.findall(_PIECE, pattern)):
        parts: list[list[str]] = [[]]
        for piece in choice:
            if piece == "/":
                parts.append([])
            else:
                parts[-1].append(piece)
        yield from _walk(drive + ("." if parts[0] else "/"), parts)


def _choices(pieces: list[str]) -> Iterator[list[str]]:
    """Yield the patterns that `{a,b}` stands for."""
    if "{" not in pieces:
        yield pieces
        return
    start = len(pieces) - 1 - pieces[::-1].index("{")  # the last has no other inside it
    if "}" not in pieces[start:]:
        raise ValueError(_MALFORMED)
    end, after = pieces.index("}", start), start + 1
    for index in range(start + 1, end + 1):
        if index == end or pieces[index] == ",":
            yield from _choices(pieces[:start] + pieces[after:index] + pieces[end + 1 :])
            after = index + 1


def _walk(path: str, parts: Sequence[list[str]]) -> Iterator[str]:
    if not parts:
        yield path
        return
    part, rest = parts[0], parts[1:]
    if part == ["*", "*"]:
        yield from _walk(path, rest or [["*"]])
        for name in _names_in(path):
            if os.path.isdir(folder := os.path.join(path, name)):
                yield from _walk(folder, parts)
    elif all(len(piece) == 1 and piece not in "*?[\\" for piece in part):
        yield from _walk(os.path.join(path, "".join(part)), rest)
    else:
        wanted = re.compile("".join(map(_as_regex, part)), re.DOTALL)
        for name in filter(wanted.fullmatch, _names_in(path)):
            yield from _walk(os.path.join(path, name), rest)


def _names_in(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _as_regex(piece: str) -> str:
    if piece in ("\\", "[", "[]"):
        raise ValueError(_MALFORMED)
    if piece[0] != "[":
        return {"*": ".*", "?": "."}.get(piece) or re.escape(piece[-1])
    members = piece[1:-1].removeprefix("^")
    if re.sub(_CLASS_MEMBER, "", members):
        raise ValueError(_MALFORMED)
    ranges = ((low[-1], (high or low)[-1]) for low, high in re.findall(_CLASS_MEMBER, members))
    listed = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    member = f"[{listed}]" if listed else "(?!)"
    return f"(?!{member})." if piece[1] == "^" else member
