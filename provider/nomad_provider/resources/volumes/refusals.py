"""The plans that are refused to keep data safe. Each names a way out."""

from collections.abc import Sequence

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.conflicts import TO_DESTROY
from nomad_provider.resources.volumes.location import Location


def protected(label: str, noun: str = "volume") -> ProviderError:
    return ProviderError(
        f"The {noun} is protected",
        f"{label} has deletion_protection, so it cannot be destroyed or replaced. To let it go, "
        "first apply deletion_protection = false with no other change to it. If the resource is "
        "tainted, run `terraform untaint` before that; if it was renamed, add a `moved` block.",
        ("deletion_protection",),
    )


def not_in_place(label: str, obstacles: dict[str, str], way_out: str) -> ProviderError:
    listed = "".join(f"\n  - {name}: {reason}" for name, reason in obstacles.items())
    keep = "configure the values that Nomad has"
    if "snapshot_id" in obstacles:
        keep = "add `lifecycle { ignore_changes = [snapshot_id] }`"
    return ProviderError(
        f"Nomad cannot change {' or '.join(obstacles)} in place",
        f"{label} is untouched. It would have to be replaced:{listed}\n\n"
        f"To keep it, {keep}. {way_out}. {TO_DESTROY}",
        (next(iter(obstacles)),),
    )


def unplanned_replacement(label: str, names: Sequence[str]) -> ProviderError:
    return ProviderError(
        "The volume needs a replacement that was not planned",
        f"{label} is untouched. Changing {' and '.join(names)} replaces it, but either the value "
        "was unknown when the plan was made, or the plan was made with -refresh=false. Plan "
        "again, with a refresh, to see the replacement.",
        (names[0],),
    )


def exists(location: Location, conflict: str) -> ProviderError:
    label, import_id = location.label, f"{location.id}@{location.namespace}"
    return ProviderError(
        "The volume already exists",
        f"{label} is in Nomad already{conflict}, so it cannot be created.\n"
        "  - If the resource is tainted, run `terraform untaint ADDRESS`, or set "
        "allow_replacement = true to delete its data.\n"
        "  - If it was renamed, or given another provider block, add a `moved` block. Otherwise "
        "the destroy of its old address may delete the data.\n"
        f"  - If it is not in the state, import it: `terraform import ADDRESS {import_id}`. If "
        "it is there as another type, first run `terraform state rm` on that resource.\n"
        "  - If it has create_before_destroy, remove that: both volumes cannot exist at once. "
        "If the old one is left deposed, run `terraform state rm ADDRESS` and import it.\n"
        f"{TO_DESTROY}",
    )


def deletion(label: str, cause: str, noun: str = "volume") -> Notice:
    """The lifecycle warns of a destroy, but Terraform drops that warning for a replacement."""
    detail = f"{label} will be deleted, with its data, and a new one created, {cause}."
    return Notice(f"The {noun}'s data will be deleted", detail)


def made_by_plugin(label: str) -> ProviderError:
    return ProviderError(
        "Nomad would delete the registered volume's data",
        f"{label} was created by a plugin, so Nomad cannot remove it and leave the data. To keep "
        "the volume, run `terraform state rm ADDRESS`. To delete it with its data, then import it "
        "as a nomad_dynamic_host_volume and destroy that.",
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
        "their addresses, add `moved` blocks. Otherwise destroy the other volume in an "
        f"earlier apply. {TO_DESTROY}",
        ("name",),
    )
