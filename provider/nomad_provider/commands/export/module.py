"""The files of the root module. None gets a name that the folder has already."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nomad_provider import __version__
from nomad_provider.commands.export import hcl
from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.existing import Existing, free_name
from nomad_provider.commands.export.folder import File
from nomad_provider.commands.export.hcl import (
    Comment,
    Item,
    Verbatim,
    WrittenAttribute,
    WrittenBlock,
)
from nomad_provider.commands.export.scope import JOB, NOUNS, VARIABLE
from nomad_provider.diagnostics.errors import Path
from nomad_provider.install.names import LOCAL_SOURCE
from nomad_schemas.core import Field, Model, fields
from nomad_schemas.core.walk import blocks_in

#: A stand-in for hashicorp/nomad has the version number that its user chose.
_OLDEST_STAND_IN = "1.4"


class Layout(NamedTuple):
    resources: dict[str, list[Draft]]
    #: The names of these two files. One is empty if the folder does not need it.
    imports: str
    providers: str
    #: The folder of secret values. Empty if there are none.
    private: str

    @property
    def drafts(self) -> list[Draft]:
        return [draft for drafts in self.resources.values() for draft in drafts]


def layout_of(drafts: Sequence[Draft], existing: Existing) -> Layout:
    def free(stem: str) -> str:
        return free_name(stem, existing.file_stems) + ".tf"

    is_new = not existing.has_configuration
    namespaces = {draft.entry.namespace for draft in drafts if draft.entry.type_name == JOB}
    resources = defaultdict(list)
    for draft in sorted(drafts, key=lambda draft: (draft.entry.type_name, draft.name)):
        stem = _stem(draft, jobs_by_namespace=len(namespaces) > 1 or not is_new)
        resources[free(stem)].append(draft)
    # A requirement would change the provider of a module that uses it without one.
    lacks_provider = not (existing.has_terraform_block or existing.uses_nomad)
    return Layout(
        dict(resources),
        imports=free("imports") if drafts or is_new else "",
        providers=free("providers") if lacks_provider and (drafts or is_new) else "",
        private=existing.private if any(f.secret for d in drafts for f in d.files) else "",
    )


def _stem(draft: Draft, *, jobs_by_namespace: bool) -> str:
    type_name, namespace = draft.entry.type_name, draft.entry.namespace
    if type_name == VARIABLE:  # by custom, variables.tf holds Terraform's own
        return "nomad_variables"
    if type_name == JOB and jobs_by_namespace and namespace != "default":
        return f"jobs-{namespace.lower()}"  # with `_`, "override" would give an override file
    return NOUNS[type_name].lower().replace(" ", "_")


def files_of(layout: Layout, source: str) -> Iterator[File]:
    # First, so that a module whose writing was killed fails to plan, rather than plans creates.
    if layout.imports:
        advice = Comment(["Delete this file after the first apply."])
        imports = (_unless_flawed(draft, _import(draft)) for draft in layout.drafts)
        yield File(layout.imports, hcl.document([advice, *imports]))
    if layout.providers:
        yield File(layout.providers, hcl.document(_requirements(source)))
    if layout.private:
        yield File(f"{layout.private}/.gitignore", "*\n!.gitignore\n", secret=True)
    for draft in layout.drafts:
        yield from draft.files
    for name, drafts in layout.resources.items():
        resources = (_unless_flawed(draft, _resource(draft)) for draft in drafts)
        yield File(name, hcl.document(resources))


def _requirements(source: str) -> list[Item]:
    nomad = {"source": source, "version": f">= {_oldest_version(source)}"}
    providers = WrittenBlock("required_providers", [WrittenAttribute("nomad", nomad)])
    advice = Comment(["It connects as the export did: with NOMAD_ADDR, NOMAD_TOKEN and the like."])
    return [
        WrittenBlock("terraform", [WrittenAttribute("required_version", ">= 1.5"), providers]),
        WrittenBlock('provider "nomad"', [advice]),
    ]


def _oldest_version(source: str) -> str:
    if source == LOCAL_SOURCE:
        return __version__
    if source.lower().split("/")[-2:] == ["hashicorp", "nomad"]:
        return _OLDEST_STAND_IN
    return __version__.partition(".")[0] + ".0"  # a registry may lag behind this program


def _unless_flawed(draft: Draft, block: WrittenBlock) -> Item:
    if not draft.flaw:
        return block
    why = [f"Complete {draft.address}, then uncomment it and its import.", draft.flaw, ""]
    return Comment(why + hcl.commented_out(block).lines)


def _import(draft: Draft) -> WrittenBlock:
    to = WrittenAttribute("to", Verbatim(draft.address))
    return WrittenBlock("import", [to, WrittenAttribute("id", draft.entry.import_id)])


def _resource(draft: Draft) -> WrittenBlock:
    body = _body(draft, draft.config, ())
    if draft.advice:
        body.insert(0, Comment([f"{sentence}." for sentence in draft.advice]))
    if draft.depends_on:
        body.append(WrittenAttribute("depends_on", list(map(Verbatim, draft.depends_on))))
    return WrittenBlock(f'resource "{draft.entry.type_name}" "{draft.name}"', body)


def _body(draft: Draft, model: Model, path: Path) -> list[Item]:
    attributes: list[Item] = []
    blocks: list[Item] = []
    for field in fields(type(model)).values():
        value, here = getattr(model, field.name), (*path, field.wire_name)
        if field.role == "block":
            nested = blocks_in(field, value, here)
            blocks += (WrittenBlock(field.wire_name, _body(draft, *block)) for block in nested)
        elif value is not None:
            written = draft.expressions.get(here, _tidied(field, value))
            attributes.append(WrittenAttribute(field.wire_name, written))
    attributes.sort(key=_takes_several_lines)
    return [*attributes, *blocks]


def _tidied(field: Field, value: object) -> object:
    """End a document with a line break if that means nothing, so that it fits a heredoc."""
    if isinstance(value, str) and "\n" in value:
        tidy = value.replace("\r\n", "\n").strip() + "\n"
        return tidy if field.same(value, tidy) else value
    return value


def _takes_several_lines(item: Item) -> bool:
    value = item.value if isinstance(item, WrittenAttribute) else None
    return isinstance(value, dict) or (isinstance(value, str) and "\n" in value)
