"""What a job is made from."""

from collections.abc import Mapping
from typing import NamedTuple


class Source(NamedTuple):
    text: str
    is_json: bool = False
    variables: Mapping[str, str] = {}
    #: Like `variables`, but no message or record may show them.
    secret_variables: Mapping[str, str] = {}
    allow_fs: bool = False
