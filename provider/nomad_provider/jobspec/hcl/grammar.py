"""python-hcl2's grammar as a parser. Building one takes seconds, so the zip holds it built."""

import gzip
import os
from functools import cache
from importlib import import_module

from lark import Lark, UnexpectedInput

#: Each build of the zip writes this. After an install with pip, python-hcl2 keeps its own copy.
FILE = os.path.join(os.path.dirname(__file__), "grammar.gz")


def first_error(text: str) -> int | None:
    """Return the offset at which the text stops being HCL, or None if it is all HCL."""
    try:
        _parser().parse(text)
    except UnexpectedInput as error:
        return error.pos_in_stream or 0
    return None


@cache
def _parser() -> Lark:
    if os.path.isfile(FILE):
        with gzip.open(FILE) as file:
            return Lark.load(file)
    parser: Lark = import_module("hcl2.parser").parser()
    return parser
