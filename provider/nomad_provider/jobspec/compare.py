"""Whether two jobs are the same, and where they are not."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from nomad_provider.client import Json, Nomad
from nomad_provider.jobspec.fields import FREE_FORM, KEYED_BLOCKS
from nomad_provider.jobspec.prune import pruned
from nomad_provider.jobspec.registration import comparable

__all__ = ["changed_paths", "differences", "pruned", "same_job"]

#: For a list of blocks: what the jobspec calls each, and the field that tells them apart.
_LABELS = {
    "Actions": ("action", "Name"),
    "Checks": ("check", "Name"),
    "Devices": ("device", "Name"),
    "DynamicPorts": ("port", "Label"),
    "Identities": ("identity", "Name"),
    "ReservedPorts": ("port", "Label"),
    "Secrets": ("secret", "Name"),
    "Services": ("service", "Name"),
    "TaskGroups": ("group", "Name"),
    "Tasks": ("task", "Name"),
    "Templates": ("template", "DestPath"),
}
_Path = tuple[str, ...]


def same_job(a: Json, b: Json) -> bool:
    return _same(pruned(a), pruned(b))


def changed_paths(a: Json, b: Json) -> list[str]:
    """List where two stored jobs, or two canonical ones, differ. No path shows a value."""
    return list(dict.fromkeys(" > ".join(path) for path in _block(pruned(a), pruned(b), ())))


def differences(
    nomad: Nomad,
    wanted_canonical: Json,
    stored: Json,
    *,
    ignore_counts: Collection[str] = (),
    ignore_resources: bool = False,
) -> list[str]:
    """List where a stored job differs from what registering the wanted one would store.

    ignore_counts: the names of the groups whose count does not matter.
    """
    jobs = comparable(nomad, wanted_canonical, stored)
    for group in (group for job in jobs for group in job.get("TaskGroups", ())):
        if group.get("Name") in ignore_counts:
            group.pop("Count", None)
        for task in group.get("Tasks", ()) if ignore_resources else ():
            task.pop("Resources", None)
    return changed_paths(*jobs)


def _same(a: Any, b: Any) -> bool:
    return a == b and json.dumps(a) == json.dumps(b)  # in Python alone, true equals 1


def _block(a: Json, b: Json, path: _Path) -> Iterator[_Path]:
    for key in sorted(a.keys() | b.keys()):
        if not _same(a.get(key), b.get(key)):
            yield from list(_field(key, a.get(key), b.get(key), path)) or [(*path, key)]


def _field(key: str, a: Any, b: Any, path: _Path) -> Iterator[_Path]:
    """Yield what can be said about a field that differs, beyond that it does."""
    if _are_blocks(a) and _are_blocks(b):
        a, b = _by_label(key, a or []), _by_label(key, b or [])
        yield from _members(a, b, path)
        if [label for label in a if label in b] != [label for label in b if label in a]:
            yield (*path, f"order of {key}")
    elif isinstance(a, dict | None) and isinstance(b, dict | None):
        a, b, path = a or {}, b or {}, (*path, key)
        if key in FREE_FORM:
            kept = {name for name in a.keys() & b.keys() if _same(a[name], b[name])}
            yield from ((*path, name) for name in sorted(a | b) if name not in kept)
        elif key in KEYED_BLOCKS:
            yield from _members(a, b, path)
        elif a and b:
            yield from _block(a, b, path)


def _members(a: Json, b: Json, path: _Path) -> Iterator[_Path]:
    for label in a | b:
        if label in a and label in b:
            yield from _block(a[label], b[label], (*path, label))
        else:
            yield (*path, label)


def _are_blocks(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(v, dict) for v in value))


def _by_label(key: str, blocks: list[Json]) -> Json:
    """Name the members of a list, by number unless each has a name of its own."""
    word, field = _LABELS.get(key, ("", ""))
    named = {f'{word} "{block[field]}"': block for block in blocks if field in block}
    return named if len(named) == len(blocks) else {f"{key}[{n}]": b for n, b in enumerate(blocks)}
