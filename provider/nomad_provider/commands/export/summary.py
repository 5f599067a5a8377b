"""What an export, or `export --check`, tells the user."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from nomad_provider.commands.export.existing import JOBSPECS, Existing
from nomad_provider.commands.export.hcl import printable
from nomad_provider.commands.export.inventory import Inventory, Unlisted
from nomad_provider.commands.export.module import Layout
from nomad_provider.commands.export.scope import NEVER_EXPORTED, NOUNS
from nomad_provider.host import host
from nomad_provider.listing import Entry

_MOST_NAMED = 5
_LINE_WIDTH = 60
_UNMATCHED = "These patterns match nothing:"


@contextmanager
def progress(stream: TextIO) -> Iterator[Callable[[str], None]]:
    """Give a function that shows one line, on a terminal only. The line is erased at the end."""

    def show(line: str) -> None:
        with suppress(OSError):  # the terminal may be gone
            if stream.isatty():
                # Spaces erase the last line, since an older Windows console has no escape codes.
                print(f"\r{line:{_LINE_WIDTH}}\r", end="", file=stream, flush=True)

    try:
        yield show
    finally:
        show("")


def text(inventory: Inventory, layout: Layout, existing: Existing, folder: Path) -> str:
    managed = [f"{_count(n, name)}: in a state" for name, n in inventory.managed.items()]
    sections = {
        f"Exported from {inventory.nomad.address} to {folder}:": _written(layout) or ["nothing"],
        "Left out:": managed + _left_out(inventory),
        _UNMATCHED: inventory.unmatched_patterns,
        "Before you keep it:": [*_advice_on_folder(inventory, layout, existing), *_advice(layout)],
    }
    if not layout.imports:
        return _paragraphs(sections, "There is nothing to add, so no file was written.")
    commands = [host.command_line("cd", str(folder)), "terraform init", "terraform plan"]
    marks = ", and updates that mark values as sensitive" if layout.private else ""
    last = f"The plan should show only imports{marks}. Apply it, then delete {layout.imports}."
    return _paragraphs(sections | {"Next, with terraform or tofu:": commands}, last)


def _paragraphs(sections: Mapping[str, Sequence[str]], last: str) -> str:
    shown = (
        "\n".join(map(printable, [title, *(f"  {line}" for line in lines)]))
        for title, lines in sections.items()
        if lines
    )
    return "\n\n".join([*shown, last])


def _left_out(inventory: Inventory) -> list[str]:
    absent = (each for each in inventory.unlisted if not each.may_exist)
    return [*_skipped(inventory, nomads_own=True), *_by_reason(absent), *_not_checked(inventory)]


def _not_checked(inventory: Inventory) -> list[str]:
    """Say what people may have made, although an export does not write it."""
    lines, scope = list(_skipped(inventory, nomads_own=False)), inventory.scope
    if not (scope.kinds or scope.namespaces):
        unsought = [noun for name, noun in NOUNS.items() if name not in scope.types]
        lines.append(f"{', '.join([*unsought, *NEVER_EXPORTED.values()])}: not looked for")
    lines += _by_reason(each for each in inventory.unlisted if each.may_exist)
    if not inventory.saw_everything:
        lines.append("whatever Nomad hides from this token, which is not a management token")
    return lines


def _skipped(inventory: Inventory, *, nomads_own: bool) -> Iterator[str]:
    for (type_name, reason), entries in inventory.skipped.items():
        if names := [entry.import_id for entry in entries if entry.made_by_nomad == nomads_own]:
            yield f"{_count(len(names), type_name)}: {reason} ({_some(names)})"


def _by_reason(unlisted: Iterable[Unlisted]) -> list[str]:
    nouns = defaultdict(list)
    for each in unlisted:
        nouns[each.reason].append(each.what)
    return [f"{', '.join(kinds)}: {reason}" for reason, kinds in nouns.items()]


def _count(number: int, type_name: str) -> str:
    noun = NOUNS[type_name]
    if number == 1:
        noun = noun.removesuffix("ies") + "y" if noun.endswith("ies") else noun.removesuffix("s")
    return f"{number:,} {noun}"


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _written(layout: Layout) -> list[str]:
    return [
        f"{_count(number, drafts[0].entry.type_name)} in {file}"
        for file, drafts in layout.resources.items()
        if (number := sum(not draft.flaw for draft in drafts))
    ]


def _advice_on_folder(inventory: Inventory, layout: Layout, existing: Existing) -> Iterator[str]:
    if layout.imports and not (layout.providers or existing.uses_nomad):
        yield "Add the provider `nomad` to required_providers in the folder's terraform block."
    types = {draft.entry.type_name for draft in layout.drafts}
    unknown = existing.resources - inventory.states.root_blocks - set(existing.imports.values())
    if doubles := sorted(address for address in unknown if address.partition(".")[0] in types):
        yield f"The folder has resources that no --state holds: {_some(doubles)}."
        yield "  If their objects exist, they are now declared twice. Check that before you apply."


def _advice(layout: Layout) -> Iterator[str]:
    if any(not file.secret for draft in layout.drafts for file in draft.files):
        yield f"Read {JOBSPECS}/ before you commit it. Somebody may have typed a secret into a job."
    if layout.private:
        yield f"{layout.private}/ holds values that may be secret, so Git ignores it."
        yield "  Give it to your pipeline in another way. The state will hold these values too."
    addresses = defaultdict(list)
    for draft in layout.drafts:
        for advice in draft.advice:
            addresses[advice].append(draft.address)
        if draft.flaw:
            yield f"{draft.address} is commented out until you complete it: {draft.flaw}"
    yield from (f"{advice}: {_some(names)}." for advice, names in addresses.items())


def check_text(inventory: Inventory) -> str:
    unmanaged, address = _unmanaged(inventory), inventory.nomad.address
    width = max((len(entry.type_name) for entry in unmanaged), default=0)
    sections = {
        f"Not managed by Terraform at {address}:": [
            f"{entry.type_name:{width}}  {_label(entry)}" for entry in unmanaged
        ],
        "Left out:": _left_out(inventory),
        _UNMATCHED: inventory.unmatched_patterns,
    }
    managed = f"{inventory.managed.total():,} managed"
    if not unmanaged:
        return _paragraphs(sections, f"Nothing to adopt at {address}: {managed}.")
    advice = "To adopt them, run this command with `--append FOLDER` in place of --check."
    return _paragraphs(sections, f"{len(unmanaged):,} not managed, {managed}. {advice}")


def check_json(inventory: Inventory) -> str:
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
        "not_checked": _not_checked(inventory),
        "unmatched_patterns": inventory.unmatched_patterns,
    }
    return json.dumps(result, indent=2)


def _unmanaged(inventory: Inventory) -> list[Entry]:
    return sorted(inventory.wanted, key=lambda e: (e.type_name, e.namespace, e.name, e.key))


def _label(entry: Entry) -> str:
    return entry.import_id if entry.name in ("", entry.key) else f"{entry.import_id} ({entry.name})"
