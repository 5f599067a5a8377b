"""The keyword arguments of a request, declared so that mypy catches a misspelt one."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from nomad_provider.client.errors import RequestError
from nomad_provider.diagnostics.errors import ProviderError


class Query(TypedDict, total=False):
    """Nomad's query parameters. One that is None or empty is not sent."""

    namespace: str | None
    region: str | None
    # Lists
    choose: str | None
    filter: str | None
    next_token: str | None
    per_page: int | None
    prefix: str | None
    reverse: bool | None
    type: str | None
    # Blocking queries
    index: str | None
    wait: str | None
    # Writes
    cas: int | None
    force: bool | None
    idempotency_token: str | None
    # Jobs, allocations and evaluations
    all: bool | None
    job: str | None
    meta: bool | None
    purge: bool | None
    reschedule: bool | None
    status: str | None
    task_states: bool | None
    version: int | None
    # A task's logs and files
    offset: int | None
    origin: str | None
    path: str | None
    plain: bool | None
    task: str | None
    # Nodes and volumes
    node_id: str | None
    node_pool: str | None
    os: bool | None
    plugin_id: str | None
    resources: bool | None
    snapshot_id: str | None


class ReadOptions(Query, total=False):
    headers: Mapping[str, str] | None
    #: How long the reply may take.
    seconds: float | None


class Options(ReadOptions, total=False):
    body: Any
    #: Looks for the result of a write whose reply was lost. Whatever it returns other than None
    #: stands in for the reply. Without it, such a write is simply repeated.
    landed: Callable[[], Any] | None
    #: Raises if the request is no longer safe to send.
    before_each_try: Callable[[], object]
    #: Sees the error of each try of a request that changes nothing, and may raise its own.
    after_each_failure: Callable[[RequestError], object]


def query_of(options: Mapping[str, object]) -> dict[str, object]:
    """Return the query parameters to send. A name can escape mypy inside a `**dict`."""
    if misspelt := sorted(options.keys() - Options.__optional_keys__):
        raise ProviderError(
            "Unexpected failure in the provider",
            f"A request has no option or query parameter named {', '.join(misspelt)}. "
            "This is a bug; please report it.",
        )
    return {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in options.items()
        if name in Query.__optional_keys__ and value is not None and value != ""
    }


def filter_for(field: str, value: str) -> str | None:
    """Keep a list short. A value that would need escaping gives no filter, so check the result."""
    return f'{field} == "{value}"' if re.fullmatch(r"[\w.\[\]-]+", value) else None
