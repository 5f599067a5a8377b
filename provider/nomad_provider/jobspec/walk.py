"""Ways through the blocks of a job, and through two jobs side by side."""

import marshal
from collections.abc import Callable, Iterator
from typing import TypeVar

from nomad_provider.client import Json
from nomad_provider.jobspec.fields import FREE_FORM, KEYED_BLOCKS

T = TypeVar("T")


def copied(document: T) -> T:
    """Copy JSON. A job has hundreds of fields, and `copy.deepcopy` takes ten times as long."""
    duplicate: T = marshal.loads(marshal.dumps(document))  # type: ignore[arg-type]
    return duplicate


def blocks(block: Json, name: str = "Job") -> Iterator[tuple[str, Json]]:
    """Yield a block and all those within it, each with the name of the field that holds it."""
    yield name, block
    for key, value in block.items():
        if type(value) not in (dict, list) or key in FREE_FORM:
            continue
        if key in KEYED_BLOCKS and isinstance(value, dict):
            value = list(value.values())
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from blocks(item, key)


def pairs_by_name(wanted: Json, stored: Json, key: str) -> Iterator[tuple[Json, Json]]:
    """Pair the members of two lists by name."""
    by_name = {block.get("Name"): block for block in stored.get(key) or ()}
    for block in wanted.get(key, ()):
        if block.get("Name") in by_name:
            yield block, by_name[block.get("Name")]


def pairs_by_position(wanted: Json, stored: Json, key: str) -> Iterator[tuple[Json, Json]]:
    return zip(wanted.get(key) or (), stored.get(key) or (), strict=False)


def accept_stored(wanted: Json, stored: Json, *keys: str) -> None:
    """Accept the stored values of those fields that the jobspec leaves unset."""
    wanted.update({key: stored[key] for key in keys if key in stored and key not in wanted})


def drop_added(
    wanted: Json, stored: Json, key: str, by: str, is_automatic: Callable[[Json], object]
) -> None:
    """Take from a stored list the members that Nomad added, unless the jobspec has them too."""
    own = {block.get(by) for block in wanted.get(key, ())}
    stored[key] = [b for b in stored.get(key, ()) if b.get(by) in own or not is_automatic(b)]
