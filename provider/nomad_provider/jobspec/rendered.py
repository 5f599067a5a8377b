"""A job as JSON that people and policy tools can read."""

import json
from typing import Any

from nomad_provider.client import Json
from nomad_provider.jobspec.prune import pruned
from nomad_provider.jobspec.registration import as_written


def rendered(job: Json) -> str:
    """Return a canonical job, or a stored one, without empty or server-made fields.

    The two give the same text, except for what Nomad drops, and for what a cluster's settings add
    that a jobspec could hold too: identities for Vault and Consul, and a namespace's node pool.
    """
    result = pruned(as_written(job))
    for group in result.get("TaskGroups", ()):
        group.setdefault("Count", 0)
    return json.dumps(_plain_numbers(result), sort_keys=True, separators=(",", ":"))


def _plain_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
