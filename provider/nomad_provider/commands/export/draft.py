"""One resource of the module, while it is being put together."""

from dataclasses import dataclass, field

from nomad_provider.commands.export.existing import JOBSPECS
from nomad_provider.commands.export.folder import File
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
    expressions: dict[Path, Verbatim] = field(default_factory=dict)
    #: The files that those expressions read.
    files: list[File] = field(default_factory=list)
    #: What it needs beyond what its arguments name, and what it offers to others.
    needs: set[Offer] = field(default_factory=set)
    offers: set[Offer] = field(default_factory=set)
    depends_on: list[str] = field(default_factory=list)
    #: Sentences for the summary, and for a comment in the resource.
    advice: list[str] = field(default_factory=list)
    #: Why the provider would refuse it as it is. It is then written as a comment.
    flaw: str = ""

    @property
    def address(self) -> str:
        return f"{self.entry.type_name}.{self.name}"

    def add_file(self, folder: str, suffix: str, text: str) -> str:
        """Return the expression that reads the file. Only a jobspec's folder is not secret."""
        path = f"{folder}/{self.name}.{suffix}"
        self.files.append(File(path, text, secret=folder != JOBSPECS))
        return f'file("${{path.module}}/{path}")'
