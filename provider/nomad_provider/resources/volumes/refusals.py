"""The plans that are refused to keep data safe. Each names a way out."""

from collections.abc import Sequence

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.lifecycle.conflicts import TO_DESTROY
from nomad_provider.resources.volumes.api import Location


def protected(label: str) -> ProviderError:
    return ProviderError(
        "The volume is protected",
        f"{label} has deletion_protection, so it cannot be destroyed or replaced. To let it go, "
        "first apply deletion_protection = false with no other change to it. If the resource is "
        "tainted, run `terraform untaint` before that; if it was renamed, add a `moved` block.",
        ("deletion_protection",),
    )


def _listed(obstacles: dict[str, str]) -> str:
    return "".join(f"\n  - {name}: {reason}" for name, reason in obstacles.items())


def not_in_place(label: str, obstacles: dict[str, str], way_out: str) -> ProviderError:
    return ProviderError(
        f"Nomad cannot change {' or '.join(obstacles)} in place",
        f"{label} would have to be replaced:{_listed(obstacles)}\n\n"
        f"Undo the change, or {way_out}. {TO_DESTROY}",
        (next(iter(obstacles)),),
    )


def unplanned_replacement(label: str, names: Sequence[str]) -> ProviderError:
    restored = (
        "\n\nThe next apply will delete its data. If the snapshot was only rotated, first "
        "add `lifecycle { ignore_changes = [snapshot_id] }` to the volume."
    )
    return ProviderError(
        "The volume needs a replacement that was not planned",
        f"{label} is untouched. Changing {' and '.join(names)} replaces it, but either the value "
        "was unknown when the plan was made, or the plan was made with -refresh=false. Plan "
        f"again, with a refresh, to see the replacement.{restored * ('snapshot_id' in names)}",
        (names[0],),
    )


def exists(location: Location, conflict: str) -> ProviderError:
    label, import_id = location.label, f"{location.id}@{location.namespace}"
    return ProviderError(
        "The volume already exists",
        f"{label} is in Nomad already{conflict}. It is untouched.\n"
        "  - If the resource is tainted, run `terraform untaint ADDRESS`, or set "
        "allow_replacement = true to delete its data.\n"
        "  - If it was renamed, add a `moved` block from its old address.\n"
        f"  - If it is not in the state, import it: `terraform import ADDRESS {import_id}`.\n"
        "  - If it has create_before_destroy, remove that: both volumes cannot exist at once. "
        "Should the old one be left deposed, run `terraform state rm ADDRESS` and import it.\n"
        f"{TO_DESTROY}",
    )


def tainted(label: str) -> ProviderError:
    return ProviderError(
        "The tainted volume was not deleted",
        f"{label} holds data, and is untouched. Run `terraform untaint ADDRESS` to keep it, or "
        "set allow_replacement = true to delete it.",
    )


def name_taken(name: str) -> ProviderError:
    return ProviderError(
        "The name is taken",
        f'Another host volume on this node is named "{name}". If the resources have only changed '
        "their addresses, add `moved` blocks. Otherwise rename or destroy the other volume in an "
        f"earlier apply. {TO_DESTROY}",
        ("name",),
    )
