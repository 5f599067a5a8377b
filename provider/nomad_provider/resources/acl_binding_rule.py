from nomad_provider.client import Json
from nomad_provider.framework.base import Prerequisite
from nomad_provider.framework.lists import Listing, has_hash_of
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.acl_writes import WithGeneratedId
from nomad_provider.resources._shared.rules import invalid, is_set
from nomad_provider.resources._shared.swapping import plan_as_swap
from nomad_schemas.acl.binding_rule import AclBindingRule
from nomad_schemas.core import to_api


class AclBindingRules(WithGeneratedId[AclBindingRule], name="nomad_acl_binding_rule"):
    path = "/v1/acl/binding-rule/{}"
    listed_in = Listing("/v1/acl/binding-rules", "ID")
    name_argument = "bind_name"
    prerequisites = {"auth_method": Prerequisite("ACL auth method", "/v1/acl/auth-method/{}")}

    def validate(self, config: AclBindingRule) -> None:
        if config.bind_type == "management" and is_set(config.bind_name):
            raise invalid("bind_name", 'cannot be set when bind_type is "management"')
        if config.bind_type in ("role", "policy") and not config.bind_name:
            raise invalid("bind_name", f'must be set when bind_type is "{config.bind_type}"')

    def plan(self, change: Change[AclBindingRule]) -> None:
        # An update cannot clear the name: Nomad puts the old one back, then refuses it.
        rule = change.planned
        keeps_a_name = rule.bind_type in ("role", "policy") or is_set(rule.bind_name)
        if change.prior and change.prior.bind_name and not keeps_a_name:
            change.replaced_by.append("bind_type")
        plan_as_swap(change)

    def vouch(self, state: AclBindingRule, entry: Json) -> Json | None:
        rule = {key: to_api(state).get(key, "") for key in ("Selector", "BindType", "BindName")}
        listed = entry["ID"], entry["Description"], entry["AuthMethod"]
        return {**entry, **rule} if has_hash_of(entry, *listed, *rule.values()) else None
