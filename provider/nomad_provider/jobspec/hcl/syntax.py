"""The shape of HCL text: its tokens, attributes and blocks. Nothing here evaluates it.

Lines must end in LF alone, as `source.clean` leaves them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

# Letters, `_` and all that is not ASCII; after the first, also digits and `-`. The classes list
# what is left out, because a range that spans Unicode takes Python milliseconds to compile.
NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-,./:-@\[-^`{-\x7f]*"
# No pattern can fail after a repetition, so none backtracks far. Possessive quantifiers would say
# so, but Python 3.11.2 gets them wrong.
_TOKEN = rf"""(?xs) (?: [ \t]+ | (?:\#|//)[^\n]* | /\*.*?\*/ )*
    (?: (?P<newline> \n )
      | (?P<name> {NAME} )
      | (?P<number> [0-9] (?: \.* (?: [0-9] | [eE][+-]?[0-9] ) )* )
      | (?P<template> " | <<-?(?P<marker>{NAME})\n )
      | (?P<group> [(\[{{] )
      | (?P<closer> [)\]}}] | ~}} | /\* | \Z )
      | (?P<symbol> [=!<>]= | && | \|\| | :: | \.\.\. | => | . ) )"""
_QUOTED_TEXT = r'(?:[^"\\$%\n]+|\\.|\$\$\{|%%\{|[$%](?!\{))*'
_HEREDOC_TEXT = r"(?:[^$%\n]+|\$\$\{|%%\{|[$%](?!\{))*"
_CLOSERS = {"": ("",), "\n": ("\n", ""), "(": (")",), "[": ("]",), "{": ("}",), "${": ("}", "~}")}
_DEEPEST = 150
_ESCAPES = {"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r", "$": r"\u0024", "%": r"\u0025"}


class Token(NamedTuple):
    #: newline, name, number, symbol, template (a string or heredoc) or group (in brackets).
    kind: str
    #: As written. For a group it is the opening bracket alone.
    text: str
    start: int
    end: int
    #: What a group holds, or a group for each `${}` and `%{}` of a template.
    children: Sequence["Token"] = ()


class Attribute(NamedTuple):
    name: Token
    value: Sequence[Token]


class Block(NamedTuple):
    type: Token
    labels: Sequence[str]
    body: "Body"
    end: int


class Body(NamedTuple):
    attributes: Sequence[Attribute]
    blocks: Sequence[Block]

    def blocks_of(self, *types: str) -> list[Block]:
        return [block for block in self.blocks if block.type.text in types]

    def values_in(self, text: str) -> dict[str, str]:
        """Return each attribute's value as it is written in the text that this is a part of."""
        return {name.text: text[value[0].start : value[-1].end] for name, value in self.attributes}


class MalformedError(ValueError):
    """The text is not HCL. Nomad explains that better than this module could."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class TooDeepError(MalformedError):
    """The text may be HCL, but is nested too deeply for this module."""


@lru_cache(32)
def outline(text: str) -> Body:
    return _body(tokenize(text))


@lru_cache(32)  # one plan asks about a jobspec many times, and ten plans run at once
def tokenize(text: str) -> Sequence[Token]:
    return _Scanner(text).until_closed("", 0)


def first_statement(text: str, start: int) -> tuple[list[Token], int]:
    """Return the tokens up to the first line end that is outside brackets, and the offset after."""
    scanner = _Scanner(text)
    scanner.at = start
    return scanner.until_closed("\n", 0), scanner.at


def template_parts(text: str) -> list[Token]:
    """Return the interpolations of a bare template, such as a string in HCL's JSON syntax."""
    scanner, parts = _Scanner(text), []
    while scanner.take(scanner.heredoc_text) and scanner.at < len(text):
        if not scanner.skip("\n"):
            parts.append(scanner.interpolation(0))
    return parts


def descendants(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from descendants(token.children)


def split(tokens: Iterable[Token], separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def without_newlines(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.kind != "newline"]


def plain_string(token: Token) -> str | None:
    """Return the value of a quoted string that has no escapes and no interpolation."""
    return token.text[1:-1] if re.fullmatch(r'"[^\\$%]*"', token.text) else None


def quoted(value: str) -> str:
    """Return the HCL, on one line, for exactly this string."""
    for character, escape in _ESCAPES.items():
        value = value.replace(character, escape)
    return f'"{value}"'


def is_json(text: str) -> bool:
    """Tell whether Nomad takes the text for HCL's JSON syntax."""
    return text.lstrip(" ").startswith("{")


def json_members(value: object) -> Iterator[tuple[str, Any]]:
    """Yield an object's members. In HCL's JSON syntax, a list of objects can stand for one."""
    for each in value if isinstance(value, list) else [value]:
        yield from each.items() if isinstance(each, dict) else ()


def position(text: str, offset: int) -> tuple[int, int]:
    """Return a line and a column, both counted from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.token, self.quoted_text, self.heredoc_text = map(
            re.compile, (_TOKEN, _QUOTED_TEXT, _HEREDOC_TEXT)
        )

    def take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.at)
        assert match  # each pattern matches anywhere
        self.at = match.end()
        return match

    def until_closed(self, opener: str, depth: int) -> list[Token]:
        tokens: list[Token] = []
        if depth >= _DEEPEST:
            raise TooDeepError(self.at)
        while True:
            match = self.take(self.token)
            kind = match.lastgroup or ""
            text, start = match[kind], match.start(kind)
            children: Sequence[Token] = ()
            if kind == "closer" or text == opener == "\n":
                if text in _CLOSERS[opener]:
                    return tokens
                raise MalformedError(start)
            if kind in ("name", "symbol") and not (text.isascii() and text.isprintable()):
                _check_name(text, start)
            try:
                if kind == "group":
                    children = self.until_closed(text, depth + 1)
                elif kind == "template":
                    marker = match["marker"]
                    children = self.heredoc(marker, depth) if marker else self.string(depth)
                    text = self.text[start : self.at]
            except MalformedError as error:
                if error.offset == len(self.text):  # blame what was never closed
                    error.offset = start
                raise
            tokens.append(Token(kind, text, start, self.at, children))

    def string(self, depth: int) -> Sequence[Token]:
        parts = []
        while self.take(self.quoted_text) and not self.skip('"'):
            parts.append(self.interpolation(depth))
        return tuple(parts)

    def heredoc(self, marker: str, depth: int) -> Sequence[Token]:
        parts: list[Token] = []
        starts_line = True
        while True:
            text = self.take(self.heredoc_text)[0]
            if starts_line and text.strip() == marker and self.text.startswith("\n", self.at):
                return parts
            if not (starts_line := self.skip("\n")):
                parts.append(self.interpolation(depth))

    def interpolation(self, depth: int) -> Token:
        start = self.at
        if not (self.skip("${") or self.skip("%{")):
            raise MalformedError(start)
        children = self.until_closed("${", depth + 1)
        return Token("group", "${", start, self.at, children)

    def skip(self, text: str) -> bool:
        found = self.text.startswith(text, self.at)
        self.at += len(text) * found
        return found


def _check_name(text: str, start: int) -> None:
    """Refuse such characters as a no-break space, which the pattern for a name lets in."""
    for offset, character in enumerate(text, start):
        if not (character in "-\r" or f"a{character}".isidentifier()):
            raise MalformedError(offset)


def _body(tokens: Sequence[Token]) -> Body:
    attributes, blocks = [], []
    for name, *rest in filter(None, split(tokens, "\n")):
        if name.kind == "name" and len(rest) > 1 and rest[0].text == "=":
            attributes.append(Attribute(name, rest[1:]))
        elif name.kind == "name" and rest and rest[-1].text == "{":
            blocks.append(_block(name, rest[:-1], rest[-1]))
        else:
            raise MalformedError(name.start)
    return Body(attributes, blocks)


def _block(type: Token, labels: Sequence[Token], braces: Token) -> Block:
    body = _body(braces.children)
    first, *others = split(braces.children, "\n")
    # A block has its braces on lines of their own, or is one line with no block inside.
    misplaced = (first or others[-1]) if others else body.blocks
    if misplaced or any(label.kind != "name" and label.text[0] != '"' for label in labels):
        raise MalformedError(type.start)
    names = [label.text.removeprefix('"').removesuffix('"') for label in labels]
    return Block(type, names, body, braces.end)
