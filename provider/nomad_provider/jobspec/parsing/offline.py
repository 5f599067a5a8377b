"""The syntax check for a jobspec that no cluster can be asked about.

python-hcl2's grammar rejects some valid HCL, such as a comment inside an expression or a name that
is not ASCII. So `syntax` reads the blocks, strings and comments, and the grammar is given each
expression in a plain spelling, in which every name is `x` and every number is `1`.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nomad_provider.jobspec.hcl import grammar
from nomad_provider.jobspec.hcl.syntax import (
    Body,
    MalformedError,
    Token,
    TooDeepError,
    is_json,
    outline,
    position,
    split,
    without_newlines,
)
from nomad_provider.jobspec.parsing import json_job
from nomad_provider.jobspec.source import Source, check_size, clean, invalid
from nomad_provider.support.encodings import odd_character

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SIGNS = ("!", "-")
_DIRECTIVES = ("if", "else", "endif", "for", "endfor")
#: A piece of an expression's plain spelling, and the offset in the jobspec that it stands for.
_Pieces = Iterator[tuple[str, int]]


def check_syntax(source: Source) -> None:
    if source.is_json:
        json_job.decode(source.text)
        return
    check_size(source.text)
    text = clean(source.text)
    if (offset := first_error(text)) is not None:
        line, column = position(text, offset)
        odd = odd_character(text, offset)
        raise invalid(  # without the line itself, since the jobspec may be sensitive
            f"It has a syntax error in line {line}, column {column}. {odd and odd + ' '}"
            "Nomad could not be asked, so only the syntax was checked. "
            "`nomad job validate` explains the error, and needs no cluster."
        )


def first_error(text: str) -> int | None:
    """Return the offset of a syntax error, or None if there is none to be sure of."""
    try:
        with suppress(TooDeepError, RecursionError):
            if is_json(text):
                json.loads(text, parse_int=str)
            else:
                _check_body(text, outline(text if text.endswith("\n") else text + "\n"), set())
    except json.JSONDecodeError as error:
        return error.pos
    except MalformedError as error:
        return min(error.offset, len(text))
    return None


def _check_body(text: str, body: Body, accepted: set[str]) -> None:
    names = set()
    for name, value in body.attributes:
        if name.text in names:
            raise MalformedError(name.start)
        names.add(name.text)
        pieces = [("x = ", name.start), *_plain(text, value), ("\n", value[-1].end)]
        if (spelling := "".join(piece for piece, _ in pieces)) not in accepted:
            if (at := grammar.first_error(spelling)) is not None:
                raise MalformedError([offset for piece, offset in pieces for _ in piece][at])
            accepted.add(spelling)
    for block in body.blocks:
        _check_body(text, block.body, accepted)


def _plain(text: str, tokens: Sequence[Token], *, has_keyword: bool = False) -> _Pieces:
    """has_keyword: the tokens are a `for` expression or a template's directive."""
    previous = ""
    for token in tokens:
        if token.kind == "name":
            is_keyword = has_keyword and (not previous or token.text in ("in", "if"))
            yield f" {token.text if is_keyword else 'x'}", token.start
        elif token.kind == "number":
            if token.text.count(".") > 1:
                raise MalformedError(token.start)
            yield " 1", token.start
        elif token.kind == "template":
            yield from _template(text, token)
        elif token.kind == "group":
            yield from _group(text, token)
        elif token.text == "*" and previous in ("", "."):  # the grammar allows no space in a splat
            yield "*", token.start
        elif not (token.text in _SIGNS and previous in _SIGNS):  # nor two signs in a row
            yield f" {token.text}", token.start
        previous = token.text


def _group(text: str, group: Token) -> _Pieces:
    tokens = without_newlines(group.children)
    is_loop = bool(tokens) and tokens[0].text == "for" and group.text != "("
    yield f" {group.text}", group.start
    if group.text == "{" and not is_loop:  # a line end separates an object's items
        for line in filter(None, split(group.children, "\n")):
            yield from _plain(text, line)
            yield " ," * (line[-1].text != ","), line[-1].end
    else:
        yield from _plain(text, tokens, has_keyword=is_loop)
    yield _CLOSERS[group.text], group.end - 1


def _template(text: str, template: Token) -> _Pieces:
    yield ' "', template.start
    for part in template.children:
        opener, tokens = text[part.start : part.start + 2], without_newlines(part.children)
        tokens = tokens[text.startswith("~", part.start + 2) :]
        is_directive = opener == "%{" and bool(tokens) and tokens[0].text in _DIRECTIVES
        yield opener, part.start
        yield from _plain(text, tokens, has_keyword=is_directive)
        yield "}", part.end - 1
    yield '"', template.end - 1
