"""What an export tells the user."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.existing import JOBSPECS, Existing
from nomad_provider.commands.export.hcl import printable
from nomad_provider.commands.export.inventory import Inventory, Unlisted
from nomad_provider.commands.export.layout import Layout
from nomad_provider.commands.export.scope import JOB, NEVER_EXPORTED, NOUNS, TOKEN, VARIABLE
from nomad_provider.host import host
from nomad_provider.listing import Entry
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

_MOST_NAMED = 5
_LINE_WIDTH = 60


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
        "Left out:": managed + left_out(inventory),
        **unmatched_patterns(inventory),
        "Before you keep it:": [*_advice_on_folder(inventory, layout, existing), *_advice(layout)],
    }
    if not layout.imports:
        return paragraphs(sections, "There is nothing to add, so no file was written.")
    commands = [host.command_line("cd", str(folder)), "terraform init", "terraform plan"]
    last = f"The plan should show only imports. Apply it, then delete {layout.imports}."
    return paragraphs(sections | {"Next, with terraform or tofu:": commands}, last)


def paragraphs(sections: Mapping[str, Sequence[str]], last: str) -> str:
    shown = (
        "\n".join(map(printable, [title, *(f"  {line}" for line in lines)]))
        for title, lines in sections.items()
        if lines
    )
    return "\n\n".join([*shown, last])


def unmatched_patterns(inventory: Inventory) -> dict[str, list[str]]:
    return {"These patterns match nothing:": inventory.unmatched_patterns}


def left_out(inventory: Inventory) -> list[str]:
    lines = []
    for (type_name, reason), entries in inventory.skipped.items():
        names = [entry.import_id for entry in entries if _is_worth_naming(entry)]
        named = f" ({_some(names)})" if names else ""
        lines.append(f"{_count(len(entries), type_name)}: {reason}{named}")
    scope = inventory.scope
    if not (scope.kinds or scope.namespaces):
        unsought = [noun for name, noun in NOUNS.items() if name not in scope.types]
        lines.append(f"{', '.join([*unsought, *NEVER_EXPORTED.values()])}: not looked for")
    absent = (each for each in inventory.unlisted if not each.may_exist)
    return lines + _by_reason(absent) + not_seen(inventory)


def not_seen(inventory: Inventory) -> list[str]:
    """Say what the cluster may have, unknown to us."""
    lines = _by_reason(each for each in inventory.unlisted if each.may_exist)
    if not inventory.saw_everything:
        lines.append("whatever Nomad hides from this token, which is not a management token")
    return lines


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


def _is_worth_naming(entry: Entry) -> bool:
    is_child = entry.type_name == JOB and entry.made_by_nomad
    return not is_child and entry.type_name not in (TOKEN, VARIABLE)


def _advice_on_folder(inventory: Inventory, layout: Layout, existing: Existing) -> Iterator[str]:
    if layout.imports and not (layout.providers or existing.uses_nomad):
        yield "Add the provider `nomad` to required_providers in the folder's terraform block."
    types = {draft.entry.type_name for draft in layout.drafts}
    unknown = existing.resources - inventory.states.root_blocks - set(existing.imports.values())
    if doubles := sorted(address for address in unknown if address.partition(".")[0] in types):
        yield f"The folder has resources that no --state holds: {_some(doubles)}."
        yield "  If their objects exist, they are now declared twice. Check that before you apply."


def _advice(layout: Layout) -> Iterator[str]:
    drafts = layout.drafts
    if any(draft.entry.type_name == JOB for draft in drafts):
        yield f"Jobspecs and their variables are written as Nomad holds them, in {JOBSPECS}/."
        yield "  If a secret was put in one, it is there now. Look before you commit them."
    if scaled := [draft.address for draft in drafts if draft.was_scaled]:
        yield f"Scaled in Nomad, so the jobspec has the counts that run now: {_some(scaled)}."
    if outgrown := [draft.address for draft in drafts if draft.outgrew_source]:
        yield f"Written as JSON, since Nomad's source does not give the job: {_some(outgrown)}."
    for file, (first, *_) in layout.resources.items():
        if first.entry.type_name == VARIABLE:
            yield f"{file} holds secrets, and so will the state. Do not commit either."
    if any(isinstance(draft.config, Volume) for draft in drafts):
        yield "After the first apply, uncomment `deletion_protection = true` in each volume."
    if any(isinstance(draft.config, CsiBase) for draft in drafts):
        yield "CSI volumes are written as registrations, whose destroy keeps the data."
        yield "  Nomad does not return their secrets: fill in any that they have."
    yield from filter(None, map(_what_it_lacks, drafts))


def _what_it_lacks(draft: Draft) -> str:
    if draft.flaw:
        return f"{draft.address} is commented out until you complete it: {draft.flaw}"
    missing = " and ".join(draft.missing_secrets)
    return missing and f"{draft.address} needs its {missing}, which Nomad does not return."
