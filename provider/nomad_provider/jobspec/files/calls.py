"""Where a jobspec calls file functions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nomad_provider.jobspec.files.functions import FUNCTIONS, Call
from nomad_provider.jobspec.syntax import (
    Attribute,
    Block,
    Body,
    Token,
    plain_string,
    split,
    without_newlines,
)


class Guard(NamedTuple):
    """A call of `try` or `can`, with the span of the one argument that matters here."""

    name: Token
    argument_start: int
    argument_end: int
    end: int


Guards = tuple[Guard, ...]


class CallSite(NamedTuple):
    name: Token
    arguments: Token
    attribute: Attribute
    #: The types of the blocks around it, from the outside in.
    within: tuple[str, ...]
    guards: Guards

    @property
    def is_local(self) -> bool:
        return self.within[0] == "locals"

    @property
    def arity(self) -> int:
        return 2 if self.name.text == "fileset" else 1

    @property
    def literal_call(self) -> Call | None:
        """Return the call if its arguments need no evaluation. Nomad normalises non-ASCII ones."""
        parts = split(without_newlines(self.arguments.children), ",")
        strings = (plain_string(part[0]) for part in parts if len(part) == 1)
        values = [value for value in strings if value is not None and value.isascii()]
        return (self.name.text, *values) if len(values) == len(parts) == self.arity else None


def may_call(text: str) -> bool:
    """Rule out most jobspecs without scanning them."""
    return re.search(rf"\b(?:{'|'.join(FUNCTIONS)})\s*[(#/]", text) is not None


def find_call_sites(body: Body) -> list[CallSite]:
    """List the calls. In a variable's declaration Nomad allows none, whatever the settings."""
    return [site for block in body.blocks_of("locals", "job") for site in _in_block(block, ())]


def _in_block(block: Block, outer: tuple[str, ...]) -> Iterator[CallSite]:
    within = (*outer, block.type.text)
    for attribute in block.body.attributes:
        for name, arguments, guards in _calls(attribute.value, ()):
            yield CallSite(name, arguments, attribute, within, guards)
    for inner in block.body.blocks:
        yield from _in_block(inner, within)


def _calls(tokens: Sequence[Token], guards: Guards) -> Iterator[tuple[Token, Token, Guards]]:
    for index, token in enumerate(tokens):
        name = tokens[index - 1]
        called = name.text if index and token.text == "(" else ""
        if called in FUNCTIONS:
            yield name, token, guards
        # Only between braces does a line's end separate anything.
        inner = token.children if token.text == "{" else without_newlines(token.children)
        if called in ("try", "can"):
            for argument in filter(None, split(inner, ",")):
                guard = Guard(name, argument[0].start, argument[-1].end, token.end)
                yield from _calls(argument, (*guards, guard))
        elif inner:
            yield from _calls(inner, guards)
