"""Which file each resource goes in. No file gets a name that the folder has already."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.existing import Existing, free_name
from nomad_provider.commands.export.scope import JOB, NOUNS, VARIABLE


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
