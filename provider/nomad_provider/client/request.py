"""One request and its reply, as the parts of the client hand them to each other."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

INDEX_HEADER = "X-Nomad-Index"


class Request(NamedTuple):
    method: str
    #: With its IDs escaped.
    path: str
    query: Mapping[str, object]
    body: Any = None

    @property
    def target(self) -> str:
        return f"{self.path}?{urlencode(self.query)}" if self.query else self.path

    def __str__(self) -> str:
        """Leave out the query and the body, which may hold secrets."""
        return f"{self.method} {self.path}"


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
