"""References and `depends_on` between resources, so that a destroy runs in the right order."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from nomad_provider.commands.export.draft import Draft, Offer
from nomad_provider.commands.export.hcl import Verbatim
from nomad_schemas.core import Model
from nomad_schemas.core.walk import arguments, spell

#: The type whose `name` an argument holds, in whichever type has such an argument.
_REFERENCES = {
    "auth_method": "nomad_acl_auth_method",
    "job_acl.namespace": "nomad_namespace",
    "namespace": "nomad_namespace",
    "node_pool": "nomad_node_pool",
    "node_pool_config.default": "nomad_node_pool",
    "policy.name": "nomad_acl_policy",
    "quota": "nomad_quota_specification",
}


def link(drafts: Sequence[Draft], existing: Mapping[str, Collection[Offer]]) -> None:
    """Link the written resources to each other, and to those that the folder has, by address.

    A name of anything else stays text.
    """
    written = [draft for draft in drafts if not draft.flaw]
    offering: dict[Offer, list[str]] = defaultdict(list)
    for address, offers in {**existing, **{d.address: d.offers for d in written}}.items():
        for offer in offers:
            offering[offer].append(address)
    edges: dict[str, set[str]] = defaultdict(set)

    def connect(draft: Draft, target: str) -> bool:
        """Add an edge, unless it would close a cycle, as a plugin that uses a volume can."""
        if _reaches(edges, target, draft.address):
            return False
        edges[draft.address].add(target)
        return True

    for draft in written:
        for field, holder, path in arguments(draft.config):
            target_type = _referred_type(spell(path), holder)
            targets = offering[target_type, getattr(holder, field.name)] if target_type else []
            if targets and connect(draft, targets[0]):
                draft.expressions[path] = Verbatim(f"{targets[0]}.name")
    for draft in written:
        needed = {target for need in draft.needs for target in offering[need]}
        draft.depends_on = [target for target in sorted(needed) if connect(draft, target)]


def _referred_type(argument: str, holder: Model) -> str | None:
    if argument == "bind_name":
        return f"nomad_acl_{vars(holder)['bind_type']}"
    return _REFERENCES.get(argument)


def _reaches(edges: dict[str, set[str]], start: str, goal: str) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        found = edges[waiting.pop()] - seen
        seen |= found
        waiting += found
    return goal in seen
