"""Which objects an export is asked for, and which of those it leaves out."""

import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.listing import LISTS, Entry

JOB, TOKEN, VARIABLE = "nomad_job", "nomad_acl_token", "nomad_variable"
SCHEDULER, NODE_META = "nomad_scheduler_config", "nomad_node_meta"

#: The types that an export looks for, and what their objects are called.
NOUNS = {
    # A destroy of a nomad_csi_volume deletes data, and nothing shows that Nomad created it.
    **{name: listed.noun for name, listed in LISTS.items() if name != "nomad_csi_volume"},
    SCHEDULER: "scheduler configurations",
    NODE_META: "dynamic node metadata",
}
#: Importable types that record something that was done, not something that the cluster holds.
NEVER_EXPORTED = {
    "nomad_acl_bootstrap": "the ACL bootstrap",
    "nomad_csi_snapshot": "CSI snapshots",
    "nomad_node_drain": "node drains",
}


def kind_of(type_name: str) -> str:
    return type_name.removeprefix("nomad_").removesuffix("_registration")


def is_namespaced(type_name: str) -> bool:
    return type_name in LISTS and LISTS[type_name].namespaced


#: What `--type` takes.
KINDS = list(dict.fromkeys(kind_of(name) for name in NOUNS if name != TOKEN))


class Scope(NamedTuple):
    #: Those that `--type` named.
    kinds: Sequence[str]
    #: Empty for all of them.
    namespaces: Sequence[str]
    with_variables: bool
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    #: Do not ask every node, only to say what is left out.
    lists_only: bool = False

    @property
    def types(self) -> list[str]:
        return list(filter(self._has_type, NOUNS))

    def _has_type(self, type_name: str) -> bool:
        if self.kinds:
            with_them = type_name == VARIABLE and self.with_variables
            return kind_of(type_name) in self.kinds or with_them
        if self.namespaces:
            return is_namespaced(type_name) or type_name == "nomad_namespace"
        return not (self.lists_only and type_name == NODE_META)

    def covers(self, entry: Entry) -> bool:
        is_namespace = entry.type_name == "nomad_namespace"
        return not (is_namespace and self.namespaces) or entry.key in self.namespaces

    def reason_to_skip(self, entry: Entry) -> str:
        """Say why a listed object is left out, or nothing if it is not."""
        if self.include and not any(matches(pattern, entry) for pattern in self.include):
            return "not matched by --include"
        if any(matches(pattern, entry) for pattern in self.exclude):
            return "matched by --exclude"
        if not unicodedata.is_normalized("NFC", entry.import_id):
            return "named with separate accents, which Terraform cannot pass on"
        if entry.type_name == JOB:
            return _reason_to_skip_job(entry)
        if entry.made_by_nomad:
            return "has Nomad's defaults" if entry.type_name == SCHEDULER else "built into Nomad"
        if entry.type_name == TOKEN:
            return "secret, and never exported"
        if entry.type_name == VARIABLE and entry.stub.get("Lock"):
            return "held as a lock by some program"
        if entry.type_name == VARIABLE and not self.with_variables:
            return "secret, so exported only by --with-variables"
        if entry.type_name == NODE_META and kind_of(NODE_META) not in self.kinds:
            return "tied to a node's ID, so exported only by --type node_meta"
        return ""


def _reason_to_skip_job(job: Entry) -> str:
    if job.made_by_nomad:
        return "launched by periodic or parameterized jobs"
    if job.stub["Stop"]:
        return "stopped"
    # A service whose counts are all zero is dead too, but it has not finished.
    has_finished = job.stub["Status"] == "dead" and job.stub["Type"].endswith("batch")
    return "finished" if has_finished else ""


def matches(pattern: str, entry: Entry) -> bool:
    """A pattern with an `@` can also name the namespace. An exact name or ID always matches."""
    names = [entry.name, entry.display_name] if "@" in pattern else [entry.name]
    is_exact = pattern in (*names, entry.key, entry.import_id)  # as `data[0]` is no such glob
    return is_exact or any(fnmatchcase(name, pattern) for name in names)


def scope_of(kinds: Sequence[str], namespaces: Sequence[str], *, with_variables: bool) -> Scope:
    if kind_of(VARIABLE) in kinds and not with_variables:
        raise ProviderError("Variables hold secrets", "To include them, add --with-variables.")
    namespaces = [] if "*" in namespaces else list(dict.fromkeys(namespaces))
    return Scope(kinds, namespaces, with_variables)
