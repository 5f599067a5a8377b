"""A job as JSON that people and policy tools can read."""

import json
from collections.abc import Mapping

from nomad_provider.client import Json
from nomad_provider.jobspec.comparing.prune import pruned
from nomad_provider.jobspec.comparing.registration import as_written
from nomad_provider.support.go_json import with_whole_numbers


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
    return json.dumps(with_whole_numbers(result), sort_keys=True, separators=(",", ":"))
