"""The vocabulary that declarations are written in."""

from nomad_schemas.core.api import from_api, to_api
from nomad_schemas.core.checks import at_least, length, matches
from nomad_schemas.core.field import UNMAPPED, Field, attr, block, output
from nomad_schemas.core.meanings import Duration, Size, Toggle, TrimmedText
from nomad_schemas.core.model import Model, blank, fields, known, replace, replace_named
from nomad_schemas.core.types import UNKNOWN, SetOf

__all__ = [
    "UNKNOWN",
    "UNMAPPED",
    "Duration",
    "Field",
    "Model",
    "SetOf",
    "Size",
    "Toggle",
    "TrimmedText",
    "at_least",
    "attr",
    "blank",
    "block",
    "fields",
    "from_api",
    "known",
    "length",
    "matches",
    "output",
    "replace",
    "replace_named",
    "to_api",
]
