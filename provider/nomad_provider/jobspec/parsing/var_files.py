"""Variable files, in HCL or JSON, as `nomad job run -var-file` takes them."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.hcl.syntax import NAME, MalformedError, outline, position, quoted
from nomad_provider.jobspec.source import VAR_FILES, clean
from nomad_provider.support.encodings import odd_character


class Assignment(NamedTuple):
    """A variable's value as HCL, and where it was given."""

    value: str
    #: The index of its variable file. None for one of `vars`.
    file: int | None = None
    #: Its first line in that file. 0 in a JSON file, whose lines are not kept.
    line: int = 0


class _Number(str):
    """A JSON number as written, since a float would round it."""

    __slots__ = ()


def check_is_text(text: str, index: int) -> None:
    """Refuse a path in place of a variable file's text."""
    line = clean(text).strip()
    is_hcl = re.match(rf"#|//|/\*|{NAME}\s*=", line)
    if re.fullmatch(r'[^\0\n"{}]+', line) and not is_hcl:
        raise invalid_file(
            index,
            0,
            "This looks like a path, but var_files takes the text of each file. "
            'Read it with file(), as in var_files = [file("prod.vars")].',
        )


def assignments_in(text: str, index: int) -> dict[str, Assignment]:
    check_is_text(text, index)
    text = clean(text)
    found: dict[str, Assignment] = {}
    for name, value, line in (_in_json if is_json_file(text) else _in_hcl)(text, index):
        if name in found:
            raise invalid_file(index, line, f"It sets {json.dumps(name)} twice.")
        found[name] = Assignment(value, index, line)
    return found


def is_json_file(text: str) -> bool:
    return text.lstrip().startswith("{")


def place(index: int, line: int) -> str:
    return f"var_files[{index}]" + (f", line {line}" if line else "")


def invalid_file(index: int, line: int, detail: str) -> ProviderError:
    return ProviderError(
        "Invalid variable file", f"{place(index, line)}: {detail}", (*VAR_FILES, index)
    )


def _in_hcl(text: str, index: int) -> Iterator[tuple[str, str, int]]:
    try:
        body = outline(text + "\n")
    except MalformedError as error:
        usual = "Expected name = value, with every bracket, quote and heredoc closed."
        line = position(text, error.offset)[0]
        raise invalid_file(index, line, odd_character(text, error.offset) or usual) from None
    for block in body.blocks:
        detail = "It can hold only name = value, and no block. Declare variables in the jobspec."
        raise invalid_file(index, position(text, block.type.start)[0], detail)
    at, line = 0, 1
    for name, value in body.attributes:
        at, line = name.start, line + text.count("\n", at, name.start)
        yield name.text, text[value[0].start : value[-1].end], line


def _in_json(text: str, index: int) -> Iterator[tuple[str, str, int]]:
    def refuse(_: str) -> None:
        raise invalid_file(index, 0, "It is not valid JSON, which has no NaN or Infinity.")

    try:
        members = json.loads(
            text,
            object_pairs_hook=tuple,
            parse_int=_Number,
            parse_float=_Number,
            parse_constant=refuse,
        )
        # In HCL's JSON syntax, the key "//" is a comment.
        yield from ((name, as_hcl(value), 0) for name, value in members if name != "//")
    except json.JSONDecodeError as error:
        usual = f"It is not valid JSON: {error.msg.removesuffix(' at')}."
        raise invalid_file(index, error.lineno, odd_character(text, error.pos) or usual) from None
    except RecursionError:
        raise invalid_file(index, 0, "It is nested too deeply.") from None


def as_hcl(value: Any) -> str:
    """Write a value of JSON as HCL. An object is given as a tuple of pairs."""
    if isinstance(value, tuple):
        return "{" + ", ".join(f"{quoted(key)} = {as_hcl(item)}" for key, item in value) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_hcl, value))}]"
    if isinstance(value, str):
        return value if isinstance(value, _Number) else quoted(value)
    return json.dumps(value)
