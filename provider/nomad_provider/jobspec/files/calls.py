"""Where a jobspec calls file functions."""

import re
from typing import NamedTuple

from nomad_provider.jobspec.files.functions import FUNCTIONS, FileCall
from nomad_provider.jobspec.hcl.expressions import Expression, Guard, calls_in, expressions_in
from nomad_provider.jobspec.hcl.syntax import (
    Block,
    Body,
    Token,
    plain_string,
    split,
    without_newlines,
)

#: The blocks that only a task reads.
_TASK_TEXTS = ("artifact", "config", "env", "template")


class CallSite(NamedTuple):
    name: Token
    arguments: Token
    guards: tuple[Guard, ...]
    expression: Expression

    @property
    def arity(self) -> int:
        return 2 if self.name.text == "fileset" else 1

    @property
    def literal_call(self) -> FileCall | None:
        """Return the call if its arguments need no evaluation. Nomad normalises non-ASCII ones."""
        parts = split(without_newlines(self.arguments.children), ",")
        strings = (plain_string(part[0]) for part in parts if len(part) == 1)
        values = [value for value in strings if value is not None and value.isascii()]
        return (self.name.text, *values) if len(values) == len(parts) == self.arity else None


def may_call(text: str) -> bool:
    """Rule out most jobspecs without scanning them."""
    return any(name in text and re.search(rf"\b{name}\s*[(#/]", text) for name in FUNCTIONS)


def calls_outside_task_texts(body: Body) -> bool:
    """Tell whether a file may decide more of the job than what its tasks are given to read."""
    values = (value for _, value in body.attributes)
    return any(call.name.text in FUNCTIONS for value in values for call in calls_in(value)) or any(
        calls_outside_task_texts(block.body)
        for block in body.blocks
        if _type_of(block) not in _TASK_TEXTS
    )


def _type_of(block: Block) -> str:
    return block.labels[0] if block.type.text == "dynamic" and block.labels else block.type.text


def find_call_sites(body: Body) -> list[CallSite]:
    return [
        CallSite(*call, expression)
        for expression in expressions_in(body)
        for call in calls_in(expression.tokens)
        if call.name.text in FUNCTIONS
    ]
