"""Whether two jobs are the same, and where they are not."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from nomad_provider.client import Json, Nomad
from nomad_provider.jobspec.comparing.prune import pruned
from nomad_provider.jobspec.comparing.registration import comparable, side_by_side
from nomad_provider.jobspec.fields import FREE_FORM, KEYED_BLOCKS
from nomad_provider.jobspec.walk import pairs_by_name, pairs_by_position
from nomad_schemas.core.units import format_duration

#: For a list of blocks: what the jobspec calls each, and the field that tells them apart.
_LABELS = {
    "Actions": ("action", "Name"),
    "Checks": ("check", "Name"),
    "Devices": ("device", "Name"),
    "DynamicPorts": ("port", "Label"),
    "Identities": ("identity", "Name"),
    "ReservedPorts": ("port", "Label"),
    "ScalingPolicies": ("scaling", "Type"),
    "Secrets": ("secret", "Name"),
    "Services": ("service", "Name"),
    "TaskGroups": ("group", "Name"),
    "Tasks": ("task", "Name"),
    "Templates": ("template", "DestPath"),
}
_Path = tuple[str, ...]
#: How the names of the fields that hold nanoseconds end.
_DURATIONS = (
    *("After", "Deadline", "Delay", "Disconnect", "Duration", "Grace", "Interval", "Splay"),
    *("Stagger", "TTL", "Time", "Timeout"),
)
#: A path, with its new value and its old one. None is unset.
_Found = Iterator[tuple[_Path, Any, Any]]


class Difference(NamedTuple):
    #: Such as `group "web" > task "app" > Env > PORT`. It shows no value.
    path: str
    #: `added`, `removed`, `changed`, or both values, as in `256 -> 64`.
    change: str


def same_job(a: Json, b: Json) -> bool:
    return _same(pruned(a), pruned(b))


def changes_between(before: Json, after: Json) -> list[Difference]:
    """List where two stored jobs, or two canonical ones, differ."""
    found = _block(pruned(after), pruned(before), ())
    return list(dict.fromkeys(Difference(" > ".join(p), _describe(p, a, b)) for p, a, b in found))


def changes(
    nomad: Nomad,
    wanted_canonical: Json,
    stored: Json,
    *,
    ignore_counts: Collection[str] = (),
    ignore_resources: bool = False,
) -> list[Difference]:
    """List what registering the wanted job would do to the stored one.

    ignore_counts: the names of the groups whose count does not matter.
    """
    wanted, stored = comparable(nomad, wanted_canonical, stored)
    for group in (group for job in (wanted, stored) for group in job.get("TaskGroups", ())):
        if group.get("Name") in ignore_counts:
            group.pop("Count", None)
        for task in group.get("Tasks", ()) if ignore_resources else ():
            task.pop("Resources", None)
    return changes_between(stored, wanted)


def dropped_paths(canonical: Json, stored: Json, *, ignore_resources: bool = False) -> list[str]:
    """List what Nomad accepted of a job and then left out of the version that it stored."""
    wanted, kept = side_by_side(canonical, stored)
    for group, kept_group in pairs_by_name(wanted, kept, "TaskGroups"):
        group["Count"] = kept_group.get("Count")  # it may have been preserved, at 0
        for task in group.get("Tasks", ()) if ignore_resources else ():
            task.pop("Resources", None)
    # A scaling block stays in the job either way, but gets an ID only if it becomes a policy.
    for kept_group, group in pairs_by_name(kept, stored, "TaskGroups"):
        for kept_task, task in pairs_by_name(kept_group, group, "Tasks"):
            policies = pairs_by_position(kept_task, task, "ScalingPolicies")
            kept_task["ScalingPolicies"] = [own for own, policy in policies if policy.get("ID")]
    found = _block(pruned(wanted), pruned(kept), ())
    return [" > ".join(path) for path, _, stored_value in found if stored_value is None]


def _same(a: Any, b: Any) -> bool:
    return a == b and json.dumps(a) == json.dumps(b)  # in Python alone, true equals 1


def _describe(path: _Path, new: Any, old: Any) -> str:
    """Show only the values that cannot be secret: numbers, durations, booleans and the image."""
    name, both = path[-1], (old, new)
    if path[-2:] == ("Config", "image") and old and new and "://" not in f"{old}{new}":
        return f"{old[0]} -> {new[0]}"
    if any(isinstance(value, bool) for value in both):  # unset is false
        return " -> ".join(json.dumps(bool(value)) for value in both)
    if any(isinstance(value, int) for value in both):  # unset is 0
        spell = format_duration if name.endswith(_DURATIONS) else str
        return " -> ".join(spell(value or 0) for value in both)
    return "added" if old is None else "removed" if new is None else "changed"


def _block(new: Json, old: Json, path: _Path) -> _Found:
    for key in sorted(new.keys() | old.keys()):
        a, b = new.get(key), old.get(key)
        if not _same(a, b):
            yield from list(_field(key, a, b, path)) or [((*path, key), a, b)]


def _field(key: str, a: Any, b: Any, path: _Path) -> _Found:
    """Yield what can be said about a field that differs, beyond that it does."""
    if _are_blocks(a) and _are_blocks(b):
        a, b = _by_label(key, a or []), _by_label(key, b or [])
        yield from _members(a, b, path)
        if [label for label in a if label in b] != [label for label in b if label in a]:
            yield (*path, f"order of {key}"), a, b
    elif isinstance(a, dict | None) and isinstance(b, dict | None):
        a, b, path = a or {}, b or {}, (*path, key)
        if key in FREE_FORM:
            for name in sorted(a | b):
                if name not in a or name not in b or not _same(a[name], b[name]):
                    # In a list, since here even zero and null are values that can come and go.
                    yield (
                        (*path, name),
                        [a[name]] if name in a else None,
                        [b[name]] if name in b else None,
                    )
        elif key in KEYED_BLOCKS:
            yield from _members(a, b, path)
        elif a and b:
            yield from _block(a, b, path)


def _members(a: Json, b: Json, path: _Path) -> _Found:
    for label in a | b:
        if label in a and label in b:
            yield from _block(a[label], b[label], (*path, label))
        else:
            yield (*path, label), a.get(label), b.get(label)


def _are_blocks(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(v, dict) for v in value))


def _by_label(key: str, blocks: list[Json]) -> Json:
    """Name the members of a list, by number unless each has a name of its own."""
    word, field = _LABELS.get(key, ("", ""))
    named = {f'{word} "{block[field]}"': block for block in blocks if field in block}
    return named if len(named) == len(blocks) else {f"{key}[{n}]": b for n, b in enumerate(blocks)}
