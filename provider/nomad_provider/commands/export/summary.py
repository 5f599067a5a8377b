"""What an export tells the user."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from nomad_provider.commands.export.hcl import printable
from nomad_provider.commands.export.module import IMPORTS, file_name
from nomad_provider.commands.export.particulars import JOBSPECS
from nomad_provider.commands.export.scope import TOKEN, VARIABLE
from nomad_provider.commands.export.survey import Survey
from nomad_provider.host import host
from nomad_provider.listing import LISTS, Entry
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

_MOST_NAMED = 5
_LINE_WIDTH = 60


@contextmanager
def progress(stream: TextIO) -> Iterator[Callable[[str], None]]:
    """Give a function that shows one line, on a terminal only. The line is erased at the end."""

    def show(line: str) -> None:
        if stream.isatty():
            # Spaces erase the last line, since an older Windows console has no escape codes.
            print(f"\r{line:{_LINE_WIDTH}}\r", end="", file=stream, flush=True)

    try:
        yield show
    finally:
        show("")


def text(survey: Survey, folder: Path) -> str:
    commands = [host.command_line("cd", str(folder)), "terraform init", "terraform plan"]
    sections = {
        f"Exported from {survey.nomad.address} to {folder}:": list(_written(survey)) or ["nothing"],
        "Left out:": list(_left_out(survey)),
        "Before you keep it:": list(_advice(survey)),
        "Next, with terraform or tofu:": commands,
    }
    paragraphs = [
        "\n".join(map(printable, [title, *(f"  {line}" for line in lines)]))
        for title, lines in sections.items()
        if lines
    ]
    last = f"The plan should show only imports. Apply it, then delete {IMPORTS}."
    return "\n\n".join([*paragraphs, last])


def _count(number: int, type_name: str) -> str:
    noun = LISTS[type_name].noun
    if number == 1:
        noun = noun.removesuffix("ies") + "y" if noun.endswith("ies") else noun.removesuffix("s")
    return f"{number:,} {noun}"


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def _written(survey: Survey) -> Iterator[str]:
    types = [draft.entry.type_name for draft in survey.drafts if not draft.flaw]
    type_in = {file_name(type_name): type_name for type_name in types}
    for name, number in Counter(map(file_name, types)).items():
        yield f"{_count(number, type_in[name])} in {name}"


def _left_out(survey: Survey) -> Iterator[str]:
    for (type_name, reason), entries in survey.skipped.items():
        names = [entry.import_id for entry in entries if _is_worth_naming(entry)]
        yield f"{_count(len(entries), type_name)}: {reason}" + f" ({_some(names)})" * bool(names)
    nouns = defaultdict(list)
    for noun, reason in survey.unlisted.items():
        nouns[reason].append(noun)
    yield from (f"{', '.join(kinds)}: {reason}" for reason, kinds in nouns.items())
    if not survey.saw_everything:
        yield "whatever Nomad hides from this token, which is not a management token"


def _is_worth_naming(entry: Entry) -> bool:
    is_child = entry.type_name == "nomad_job" and entry.made_by_nomad
    return not is_child and entry.type_name not in (TOKEN, VARIABLE)


def _advice(survey: Survey) -> Iterator[str]:
    drafts = survey.drafts
    types = {draft.entry.type_name for draft in drafts}
    if "nomad_job" in types:
        yield f"Jobspecs and their variables are written as Nomad holds them, in {JOBSPECS}/."
        yield "  If a secret was put in one, it is there now. Look before you commit them."
    if outgrown := [draft.address for draft in drafts if draft.outgrew_source]:
        yield f"Written as JSON, since Nomad's source does not give the job: {_some(outgrown)}."
    if VARIABLE in types:
        yield f"{file_name(VARIABLE)} holds secrets, and so will the state. Do not commit either."
    if any(isinstance(draft.config, Volume) for draft in drafts):
        yield "After the first apply, uncomment `deletion_protection = true` in each volume."
    if any(isinstance(draft.config, CsiBase) for draft in drafts):
        yield "CSI volumes are written as registrations, whose destroy keeps the data."
        yield "  Nomad does not return their secrets: fill in any that they have."
    for draft in drafts:
        if draft.flaw:
            yield f"{draft.address} is commented out until you complete it: {draft.flaw}"
        elif draft.missing_secrets:
            missing = " and ".join(draft.missing_secrets)
            yield f"{draft.address} needs its {missing}, which Nomad does not return."
