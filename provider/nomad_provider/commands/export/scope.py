"""Which objects an export is asked for, and which of those it leaves out."""

from collections.abc import Sequence
from typing import NamedTuple

from nomad_provider.errors import ProviderError
from nomad_provider.listing import LISTS, Entry

TOKEN, VARIABLE = "nomad_acl_token", "nomad_variable"
# A destroy of this type deletes data, and nothing shows that Nomad created the storage.
_TYPES = [name for name in LISTS if name != "nomad_csi_volume"]


def _kind(type_name: str) -> str:
    return type_name.removeprefix("nomad_").removesuffix("_registration")


#: What `--type` takes.
KINDS = list(dict.fromkeys(_kind(name) for name in _TYPES if name != TOKEN))


class Scope(NamedTuple):
    types: list[str]
    #: Empty for all of them.
    namespaces: list[str]
    with_variables: bool

    def covers(self, entry: Entry) -> bool:
        is_namespace = entry.type_name == "nomad_namespace"
        return not (is_namespace and self.namespaces) or entry.key in self.namespaces

    def reason_to_skip(self, entry: Entry) -> str:
        """Say why a listed object is left out, or nothing if it is not."""
        is_job = entry.type_name == "nomad_job"
        if entry.made_by_nomad:
            return "launched by periodic or parameterized jobs" if is_job else "built into Nomad"
        if is_job and entry.stub["Stop"]:
            return "stopped"
        # A service whose counts are all zero is dead too, but it has not finished.
        if is_job and entry.stub["Status"] == "dead" and entry.stub["Type"].endswith("batch"):
            return "finished"
        if entry.type_name == TOKEN:
            return "secret, and never exported"
        if entry.type_name == VARIABLE and entry.stub.get("Lock"):
            return "held as a lock by some program"
        if entry.type_name == VARIABLE and not self.with_variables:
            return "secret, so exported only by --with-variables"
        return ""


def scope_of(kinds: Sequence[str], namespaces: Sequence[str], *, with_variables: bool) -> Scope:
    if _kind(VARIABLE) in kinds and not with_variables:
        raise ProviderError("Variables hold secrets", "To write them, add --with-variables.")
    namespaces = [] if "*" in namespaces else list(dict.fromkeys(namespaces))

    def is_wanted(type_name: str) -> bool:
        if kinds:
            return _kind(type_name) in kinds or (type_name == VARIABLE and with_variables)
        return not namespaces or LISTS[type_name].namespaced or type_name == "nomad_namespace"

    return Scope(list(filter(is_wanted, _TYPES)), namespaces, with_variables)
