"""What a folder holds already, so that `--append` can keep clear of it."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.hcl.syntax import Block, MalformedError, json_members, outline, position
from nomad_provider.jobspec.source import clean
from nomad_provider.support.encodings import why_not_utf8

JOBSPECS = "jobs"
_CONFIGURATION = r"[^.].*\.(tf|tofu)(\.json)?"
_ADDRESS = r"(?<![\w.-])nomad_\w+\.[\w-]+"


@dataclass
class Existing:
    #: File names up to the first dot, in lower case: Windows and macOS ignore letter case, and
    #: OpenTofu skips `a.tf` if there is an `a.tofu`.
    file_stems: set[str] = field(default_factory=set)
    jobspec_stems: set[str] = field(default_factory=set)
    #: A name that is free for the folder of secret values.
    private: str = "private"
    has_configuration: bool = False
    has_modules: bool = False
    has_terraform_block: bool = False
    #: It requires or configures the provider, or has a resource or data source of it.
    uses_nomad: bool = False
    #: The addresses of its `resource` blocks.
    resources: set[str] = field(default_factory=set)
    #: The addresses anywhere in its text, such as in a `moved` or `removed` block.
    mentioned: set[str] = field(default_factory=set)
    #: The address that each `import` block leads to, by its type and its ID as written.
    imports: dict[tuple[str, str], str] = field(default_factory=dict)

    @property
    def may_manage_objects(self) -> bool:
        """Tell whether it may manage more than its `import` blocks show."""
        others = self.resources - set(self.imports.values())
        return self.has_modules or any(address.startswith("nomad_") for address in others)

    def add_block(self, block_type: str, first: str = "", second: str = "", *_: str) -> None:
        self.has_terraform_block |= block_type == "terraform"
        self.has_modules |= block_type == "module"
        if block_type in ("provider", "resource", "data", "ephemeral"):
            self.uses_nomad |= first.partition("_")[0] == "nomad"
        if block_type == "resource" and second:
            self.resources.add(f"{first}.{second}")


def read_existing(folder: Path) -> Existing:
    existing = Existing(_stems(folder), _stems(folder / JOBSPECS))
    existing.private = free_name(existing.private, {p.name.casefold() for p in folder.iterdir()})
    for file in sorted(folder.iterdir()):
        if re.fullmatch(_CONFIGURATION, file.name) and file.is_file():
            _read_file(existing, file)
    return existing


def free_name(name: str, taken: Collection[str]) -> str:
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def _stems(folder: Path) -> set[str]:
    files = (path for path in folder.glob("*") if "." in path.name)
    return {file.name.partition(".")[0].casefold() for file in files}


def _read_file(existing: Existing, file: Path) -> None:
    text = clean(file.read_text(encoding="utf-8", errors="replace"))
    existing.has_configuration = True
    existing.mentioned.update(re.findall(_ADDRESS, text))
    try:
        if file.suffix == ".json":
            _read_json(existing, json.loads(text))
        else:
            for block in outline(text + "\n").blocks:
                _read_block(existing, block, text)
    except MalformedError as error:
        raise _unreadable(file, text, error.offset) from None
    except json.JSONDecodeError as error:
        raise _unreadable(file, text, error.pos) from None


def _unreadable(file: Path, text: str, offset: int) -> ProviderError:
    line = position(text, offset)[0]
    detail = f"It has a syntax error at or before line {line}. `terraform validate` explains it."
    if encoding := why_not_utf8(file.read_bytes()):
        detail = f"It cannot be decoded: {encoding}."
    return ProviderError(f"Cannot tell which resource names {file} uses", detail)


def _read_block(existing: Existing, block: Block, text: str) -> None:
    existing.add_block(block.type.text, *block.labels)
    for requirements in block.body.blocks_of("required_providers"):
        existing.uses_nomad |= "nomad" in requirements.body.values_in(text)
    if block.type.text == "import":
        written = block.body.values_in(text)
        if re.fullmatch(_ADDRESS, address := written.get("to", "")):
            existing.imports[address.partition(".")[0], written.get("id", "")] = address


def _read_json(existing: Existing, document: Any) -> None:
    for block_type, labelled in json_members(document):
        existing.add_block(block_type)
        for first, named in json_members(labelled):
            existing.add_block(block_type, first)
            for second, _ in json_members(named):
                existing.add_block(block_type, first, second)
                existing.uses_nomad |= (first, second) == ("required_providers", "nomad")
