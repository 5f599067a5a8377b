"""The expressions of a jobspec: where each stands, and which functions it calls."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nomad_provider.jobspec.hcl.syntax import Block, Body, Token, split, without_newlines

# Inside these, Nomad takes a dynamic block for an ordinary one.
_FREE_FORM = ("config", "policy")


class Loop(NamedTuple):
    """A dynamic block."""

    iterator: str
    for_each: Sequence[Token]


class Expression(NamedTuple):
    """The value of an attribute."""

    name: Token
    tokens: Sequence[Token]
    is_local: bool
    #: The dynamic blocks that repeat it, from the outside in.
    loops: tuple[Loop, ...]


class Guard(NamedTuple):
    """A call of `try` or `can`, with the span of the one argument that matters here."""

    name: Token
    argument_start: int
    argument_end: int
    end: int


class FunctionCall(NamedTuple):
    name: Token
    arguments: Token
    #: What would catch its failure, from the outside in.
    guards: tuple[Guard, ...]


def expressions_in(body: Body) -> Iterator[Expression]:
    """Yield those that may call functions, which a variable's declaration may not."""
    for block in body.blocks_of("locals", "job"):
        yield from _in_block(block, block.type.text == "locals", ())


def _in_block(
    block: Block, is_local: bool, outer: tuple[Loop, ...], *, expands: bool = True
) -> Iterator[Expression]:
    written = {name.text: value for name, value in block.body.attributes}
    inner, type = outer, block.type.text
    if expands and type == "dynamic" and block.labels and "for_each" in written:
        type = block.labels[0]
        iterator = written["iterator"][0].text if "iterator" in written else type
        inner = (*outer, Loop(iterator, written["for_each"]))
    for name, value in block.body.attributes:
        yield Expression(name, value, is_local, outer if name.text == "for_each" else inner)
    for child in block.body.blocks:
        yield from _in_block(child, is_local, inner, expands=expands and type not in _FREE_FORM)


def calls_in(tokens: Sequence[Token], guards: tuple[Guard, ...] = ()) -> Iterator[FunctionCall]:
    for index, token in enumerate(tokens):
        name = tokens[index - 1]
        is_call = index > 0 and token.text == "(" and name.kind == "name"
        if is_call:
            yield FunctionCall(name, token, guards)
        # Only between braces does a line's end separate anything.
        inner = token.children if token.text == "{" else without_newlines(token.children)
        if is_call and name.text in ("try", "can"):
            for argument in filter(None, split(inner, ",")):
                end = argument[-1].start if argument[-1].text == "..." else argument[-1].end
                guard = Guard(name, argument[0].start, end, token.end)
                yield from calls_in(argument, (*guards, guard))
        elif inner:
            yield from calls_in(inner, guards)
