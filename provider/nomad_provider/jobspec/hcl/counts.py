"""Setting the counts of groups in a jobspec's text, and leaving the rest as its author wrote it."""

from collections.abc import Mapping

from nomad_provider.jobspec.hcl.edits import Edit, edited
from nomad_provider.jobspec.hcl.syntax import Block, MalformedError, outline
from nomad_provider.jobspec.source import clean


def with_counts(jobspec: str, counts: Mapping[str, int]) -> str:
    """A group that has no block of its own, such as a dynamic one, keeps its count."""
    text = clean(jobspec)
    try:
        jobs = outline(text).blocks_of("job")
    except MalformedError:
        return jobspec
    edits = [
        _set_count(text, group, counts[name])
        for job in jobs
        for group in job.body.blocks_of("group")
        for name in group.labels
        if name in counts and group.body.blocks
    ]
    text = edited(text, edits, 0, len(text))
    return text.replace("\n", "\r\n") if "\r\n" in jobspec else text


def _set_count(text: str, group: Block, count: int) -> Edit:
    for name, value in group.body.attributes:
        if name.text == "count":
            return Edit(value[0].start, value[-1].end, str(count))
    inner = group.body.blocks[0].type.start
    line = text[text.rfind("\n", 0, inner) + 1 : inner]
    indent = line[: len(line) - len(line.lstrip())]
    after_header = text.index("\n", group.type.start) + 1
    return Edit(after_header, after_header, f"{indent}count = {count}\n\n")
