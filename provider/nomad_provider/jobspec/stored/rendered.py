"""A job as JSON that people and policy tools can read."""

import json
from collections.abc import Mapping
from typing import Any

from nomad_provider.client import Json
from nomad_provider.jobspec.comparing.prune import pruned
from nomad_provider.jobspec.comparing.registration import as_written


def rendered(
    job: Json, counts: Mapping[str, int | None] | None = None, *, with_resources: bool = True
) -> str:
    """Return a canonical job, or a stored one, without empty or server-made fields.

    The two give the same text, except for what Nomad drops, and for what a cluster's settings add
    that a jobspec could hold too: identities for Vault and Consul, and a namespace's node pool.

    counts: what to show for these groups instead. None shows no count.
    """
    result = pruned(as_written(job))
    for group in result.get("TaskGroups", ()):
        own = group.pop("Count", 0)
        if (count := (counts or {}).get(group.get("Name"), own)) is not None:
            group["Count"] = count
        for task in () if with_resources else group.get("Tasks", ()):
            task.pop("Resources", None)
    return json.dumps(_plain_numbers(result), sort_keys=True, separators=(",", ":"))


def _plain_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
