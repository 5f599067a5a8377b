"""The result of `export --check`: the objects that an export would write."""

import json

from nomad_provider.commands.export import summary
from nomad_provider.commands.export.inventory import Inventory
from nomad_provider.commands.export.scope import JOB, kind_of
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.listing import Entry


def require_sight(inventory: Inventory) -> None:
    """A check must not pass because it cannot see what it was asked about."""
    asked = inventory.scope.kinds or [kind_of(JOB)]
    for each in inventory.unlisted:
        if each.may_exist and kind_of(each.type_name) in asked:
            raise ProviderError(
                f"Cannot check {each.what}",
                f"{each.reason}. Fix that, or narrow the check with --type or --namespace.",
            )


def as_text(inventory: Inventory) -> str:
    unmanaged, address = _unmanaged(inventory), inventory.nomad.address
    width = max((len(entry.type_name) for entry in unmanaged), default=0)
    sections = {
        f"Not managed by Terraform at {address}:": [
            f"{entry.type_name:{width}}  {_label(entry)}" for entry in unmanaged
        ],
        "Left out:": summary.left_out(inventory),
        **summary.unmatched_patterns(inventory),
    }
    managed = f"{inventory.managed.total():,} managed"
    if not unmanaged:
        return summary.paragraphs(sections, f"Nothing to adopt at {address}: {managed}.")
    advice = "To adopt them, run this command with `--append FOLDER` in place of --check."
    return summary.paragraphs(sections, f"{len(unmanaged):,} not managed, {managed}. {advice}")


def as_json(inventory: Inventory) -> str:
    unmanaged = [
        {
            "type": entry.type_name,
            "name": entry.name,
            "namespace": entry.namespace or None,
            "import_id": entry.import_id,
        }
        for entry in _unmanaged(inventory)
    ]
    result = {
        "unmanaged": unmanaged,
        "not_checked": summary.not_checked(inventory),
        "unmatched_patterns": inventory.unmatched_patterns,
    }
    return json.dumps(result, indent=2)


def _unmanaged(inventory: Inventory) -> list[Entry]:
    return sorted(inventory.wanted, key=lambda e: (e.type_name, e.namespace, e.name, e.key))


def _label(entry: Entry) -> str:
    return entry.import_id if entry.name in ("", entry.key) else f"{entry.import_id} ({entry.name})"
