"""Python values as Terraform's JSON syntax. A dict is a block or a map; a list repeats it."""

import re
from typing import NamedTuple


class Expression(str):
    """HCL to evaluate, such as `nomad_namespace.this.name`. Plain strings stay literal."""


class Late(NamedTuple):
    value: object


def late(value):
    """Make a value unknown in the next plan. It is known once that plan is applied."""
    return Late(value)


def render(value, resolve_late):
    if isinstance(value, Late):
        value = resolve_late(value.value)
    if isinstance(value, Expression):
        return f"${{{value}}}"
    if isinstance(value, str):
        return re.sub(r"([$%])\{", r"\1\1{", value)
    if isinstance(value, dict):
        return {key: render(item, resolve_late) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [render(item, resolve_late) for item in value]
    return value
