"""One resource of the module, while it is being put together."""

from dataclasses import dataclass, field

from nomad_provider.commands.export.hcl import Verbatim
from nomad_provider.diagnostics.errors import Path
from nomad_provider.listing import Entry
from nomad_schemas.core import Model

#: Something that one resource has and another can need, such as a namespace of some name.
Offer = tuple[str, ...]


@dataclass(eq=False)
class Draft:
    entry: Entry
    #: The resource's name in the module.
    name: str
    #: The arguments to write. The others are null.
    config: Model
    #: What is written in place of an argument's value.
    expressions: dict[Path, Verbatim | list[Verbatim]] = field(default_factory=dict)
    #: The files that those expressions read, by their path in the module.
    files: dict[str, str] = field(default_factory=dict)
    #: Comments for the end of a block, by its path.
    comments: dict[Path, list[str]] = field(default_factory=dict)
    #: What it needs beyond what its arguments name, and what it offers to others.
    needs: set[Offer] = field(default_factory=set)
    offers: set[Offer] = field(default_factory=set)
    depends_on: list[str] = field(default_factory=list)
    #: For `ignore_changes`.
    ignored: list[str] = field(default_factory=list)
    #: The secrets that Nomad has, or may have, and does not return.
    missing_secrets: list[str] = field(default_factory=list)
    #: Nomad's source of this job no longer gives the job.
    outgrew_source: bool = False
    #: The job's source was given the counts that it has in Nomad.
    was_scaled: bool = False
    #: Why the provider would refuse it as it is. It is then written as a comment.
    flaw: str = ""

    @property
    def address(self) -> str:
        return f"{self.entry.type_name}.{self.name}"

    def comment(self, *lines: str, within: Path = ()) -> None:
        self.comments.setdefault(within, []).extend(lines)
