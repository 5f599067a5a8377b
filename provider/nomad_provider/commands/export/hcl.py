"""Writing HCL as `terraform fmt` lays it out. Text that is passed in never becomes syntax."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

_INDENT = "  "
_WIDTH = 100
_ESCAPES = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_END = "EOT"


class Verbatim(NamedTuple):
    """HCL that is written as it is."""

    code: str


class WrittenAttribute(NamedTuple):
    name: str
    value: object


class Comment(NamedTuple):
    lines: list[str]


class WrittenBlock(NamedTuple):
    header: str
    body: list["WrittenAttribute | Comment | WrittenBlock"]


Item = WrittenAttribute | Comment | WrittenBlock


def document(items: Iterable[Item]) -> str:
    return "".join(f"{line}\n" for line in _body(items, ""))


def commented_out(item: Item) -> Comment:
    return Comment(list(_body([item], "")))


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True) + "\n"


def quoted(text: str) -> str:
    text = printable(text.translate(_ESCAPES))
    text = re.sub(r"([$%]+)(\{?)", _with_one_sign_before_a_brace, text)
    return f'"{_without_templates(text)}"'


def _with_one_sign_before_a_brace(match: re.Match[str]) -> str:
    """HCL reads `$${` as an escape, so a sign before that one needs an escape of another kind."""
    signs, brace = match.groups()
    return "".join(map(_by_number, signs[:-1])) + signs[-1] + brace if brace else signs


def printable(text: str) -> str:
    """Make text fit for one line of a comment or a terminal."""
    return "".join(c if c.isprintable() else _by_number(c) for c in text)


def _by_number(character: str) -> str:
    number = ord(character)
    return f"\\u{number:04x}" if number <= 0xFFFF else f"\\U{number:08x}"


def _without_templates(text: str) -> str:
    return text.replace("${", "$${").replace("%{", "%%{")


def _body(items: Iterable[Item], indent: str) -> Iterator[str]:
    """One-line attributes stand together and are aligned. Blank lines set all else apart."""
    rendered = ((item, _lines(item, indent)) for item in items)
    paragraphs: list[list[str]] = []
    for aligned, run in groupby(rendered, lambda pair: _is_aligned(*pair)):
        if aligned:
            rows = [
                (item.name, lines[0]) for item, lines in run if isinstance(item, WrittenAttribute)
            ]
            width = max(len(name) for name, _ in rows)
            paragraphs.append([row.replace(name, name.ljust(width), 1) for name, row in rows])
        else:
            paragraphs += (lines for _, lines in run)
    for number, paragraph in enumerate(paragraphs):
        yield from [""] * bool(number) + paragraph


def _is_aligned(item: Item, lines: list[str]) -> bool:
    if not isinstance(item, WrittenAttribute) or item.name == "depends_on":
        return False
    # How wide other characters are depends on the CLI's version of Unicode.
    return len(lines) == 1 and item.name.isascii()


def _lines(item: Item, indent: str) -> list[str]:
    if isinstance(item, Comment):
        return [f"{indent}# {_in_comment(line)}".rstrip() for line in item.lines]
    if isinstance(item, WrittenAttribute):
        return _value(f"{indent}{item.name} = ", item.value, indent)
    return _braced(f"{indent}{item.header} ", item.body, indent)


def _in_comment(line: str) -> str:
    return "\t".join(map(printable, line.split("\t")))


def _braced(start: str, items: list[Item], indent: str) -> list[str]:
    if not items:
        return [start + "{}"]
    return [start + "{", *_body(items, indent + _INDENT), indent + "}"]


def _value(start: str, value: object, indent: str) -> list[str]:
    if isinstance(value, dict):
        return _braced(start, [WrittenAttribute(_key(k), value[k]) for k in sorted(value)], indent)
    if isinstance(value, list):
        elements = list(map(_scalar, value))
        if len(line := f"{start}[{', '.join(elements)}]") <= _WIDTH:
            return [line]
        return [start + "[", *(f"{indent}{_INDENT}{e}," for e in elements), indent + "]"]
    if isinstance(value, str) and _fits_heredoc(value):
        lines = _without_templates(value).split("\n")[:-1]
        body = (indent + _INDENT + line if line.strip() else line for line in lines)
        return [f"{start}<<-{_END}", *body, indent + _END]
    return [start + _scalar(value)]


def _fits_heredoc(text: str) -> bool:
    """Tell whether an indented heredoc, which has no escapes, would give exactly this text."""
    *lines, rest = text.split("\n")
    return (
        len(lines) > 1
        and not rest
        and any(line[:1].strip() for line in lines)  # or its own indentation would be lost
        and all(line.replace("\t", " ").isprintable() for line in lines)
        and all(line.lstrip(" \t")[:1].isascii() and line.strip() != _END for line in lines)
        and not re.search(r"[$%]{2}\{", text)
    )


def _key(key: str) -> str:
    is_bare = re.fullmatch("[A-Za-z_][A-Za-z0-9_-]*", key) and key not in ("for", "null")
    return key if is_bare else quoted(key)


def _scalar(value: object) -> str:
    if isinstance(value, Verbatim):
        return value.code
    if isinstance(value, str):
        return quoted(value)
    return "null" if value is None else str(value).lower()
