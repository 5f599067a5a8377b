"""References and `depends_on` between resources, so that a destroy runs in the right order."""

from collections import defaultdict
from collections.abc import Sequence

from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.hcl import Expression
from nomad_provider.lifecycle.walk import arguments, spell
from nomad_schemas.core import Model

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


def link(drafts: Sequence[Draft]) -> None:
    """Link the resources that are written. A name of anything else stays text."""
    written = [draft for draft in drafts if not draft.flaw]
    offering: dict[tuple[str, ...], list[Draft]] = defaultdict(list)
    for draft in written:
        for offer in {(draft.entry.type_name, draft.entry.name), *draft.offers}:
            offering[offer].append(draft)
    edges: dict[Draft, set[Draft]] = defaultdict(set)

    def connect(draft: Draft, target: Draft) -> bool:
        """Add an edge, unless it would close a cycle, as a plugin that uses a volume can."""
        if _reaches(edges, target, draft):
            return False
        edges[draft].add(target)
        return True

    for draft in written:
        for field, holder, path in arguments(draft.config):
            target_type = _referred_type(spell(path), holder)
            targets = offering[target_type, getattr(holder, field.name)] if target_type else []
            if targets and connect(draft, targets[0]):
                draft.expressions[path] = Expression(f"{targets[0].address}.name")
    for draft in written:
        needed = {target.address: target for need in draft.needs for target in offering[need]}
        draft.depends_on = [name for name in sorted(needed) if connect(draft, needed[name])]


def _referred_type(argument: str, holder: Model) -> str | None:
    if argument == "bind_name":
        return f"nomad_acl_{vars(holder)['bind_type']}"
    return _REFERENCES.get(argument)


def _reaches(edges: dict[Draft, set[Draft]], start: Draft, goal: Draft) -> bool:
    seen, waiting = {start}, [start]
    while waiting:
        found = edges[waiting.pop()] - seen
        seen |= found
        waiting += found
    return goal in seen
