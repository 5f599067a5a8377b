"""Changes that were made to a volume outside Terraform.

After a refresh, drift and an edit look alike: the state differs from the configuration. So each
refresh remembers, in private state, the values that Nomad has overwritten. If that memory is lost,
drift that needs a replacement is refused as an edit would be.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.private import Record
from nomad_schemas.core import fields, known, replace_named
from nomad_schemas.core.model import M

#: By argument, the values that the state has had.
EarlierValues = Mapping[str, list[Any]]


class VolumeMemory(Record):
    #: It changes if the volume is deregistered, and registered again under the same ID.
    create_index: int | None = None
    earlier_values: EarlierValues | None = None
    #: That of a host volume, at the last refresh.
    modify_index: int | None = None
    #: The last wait for a host volume to become ready has run out of time.
    timed_out: bool | None = None

    # The rest is for CSI volumes.

    #: Nothing has been written since an import or a takeover, so the secrets are not ours.
    imported = False
    sent_flags = False
    #: The last whole context that Nomad had, and the storage that it was for.
    context: dict[str, str] | None = None
    external_id: str | None = None
    lacks_context = False


def remember_values(memory: VolumeMemory, state: M, fresh: M, names: Iterable[str]) -> M:
    """Remember which of these arguments a refresh changes, and return the state to store."""
    earlier, declared = dict(memory.earlier_values or {}), fields(type(state))
    for name in filter(declared.__contains__, names):
        before, now = getattr(state, name), getattr(fresh, name)
        if known(before) and not declared[name].same(before, now):
            earlier[name] = [*(old for old in earlier.get(name, ()) if old != before), before]
            if now is None:  # against a configured value, Terraform lets a plan keep no null
                fresh = replace_named(fresh, {name: declared[name].type.zero()})
    memory.earlier_values = earlier or None
    return fresh


def drifted(change: Change[Any], earlier: EarlierValues) -> list[str]:
    """Return the arguments that differ only because Nomad's value has changed."""
    declared = fields(type(change.config))
    return [
        name
        for name, values in earlier.items()
        if change.differs(name)
        and any(declared[name].same(value, getattr(change.planned, name)) for value in values)
    ]


def remember_context(
    memory: VolumeMemory, state: Any, external_id: str, context: dict[str, str]
) -> None:
    """A volume that is registered again by hand often lacks the context that a mount needs."""
    before = memory.context or getattr(state, "context", None)
    storage = memory.external_id or getattr(state, "external_id", external_id)
    memory.external_id = external_id
    memory.lacks_context = storage == external_id and is_part_of(context, before)
    memory.context = before if memory.lacks_context else context or None


def is_part_of(context: dict[str, str] | None, whole: Any) -> bool:
    return isinstance(whole, dict) and (context or {}).items() < whole.items()


def stays_as_it_is(values: Mapping[str, Any]) -> Notice:
    """Name Nomad's values. A map is not shown, since it may hold a secret."""
    shown = (f'{n} = "{v}"' if v and isinstance(v, str) else n for n, v in values.items())
    return Notice(
        f"The volume keeps Nomad's {' and '.join(values)}",
        "Nomad has other values than the configuration, as after a change outside Terraform, and "
        "cannot change them in place. The volume stays as it is. Configure what Nomad has: "
        f"{', '.join(shown)}.",
        (next(iter(values)),),
    )
