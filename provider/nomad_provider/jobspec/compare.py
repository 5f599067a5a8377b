"""Whether two jobs are the same, and where they are not."""

from collections.abc import Collection, Iterator
from typing import Any

from nomad_provider.client import Json, Nomad

_BOOKKEEPING = {
    *("CreateIndex", "ModifyIndex", "JobModifyIndex", "Status", "StatusDescription", "Stable"),
    *("Version", "VersionTag", "SubmitTime", "NomadTokenID", "Stop"),
}


def pruned(job: Json) -> Json:
    return {key: value for key, value in job.items() if value and key not in _BOOKKEEPING}


def same_job(a: Json, b: Json) -> bool:
    return pruned(a) == pruned(b)


def changed_paths(a: Json, b: Json) -> list[str]:
    return [*_paths(pruned(a), pruned(b), ()), *_paths(pruned(b), pruned(a), ())]


def differences(
    nomad: Nomad,
    wanted_canonical: Json,
    stored: Json,
    *,
    ignore_counts: Collection[str] = (),
    ignore_resources: bool = False,
) -> list[str]:
    return list(_paths(pruned({**wanted_canonical, "Update": None}), stored, ()))


def _paths(a: Any, b: Any, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(a, list) and isinstance(b, list):
        a, b = dict(enumerate(a)), dict(enumerate(b))
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a:
            yield from _paths(a[key], b.get(key), (*path, str(key)))
    elif a and a != b:
        yield " > ".join(path)
