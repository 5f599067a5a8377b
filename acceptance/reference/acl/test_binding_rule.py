import pytest

from acceptance.reference.acl.objects import RULE, new_jwt_method
from acceptance.support import CREATE, UPDATE
from acceptance.support.witness import unmatched_keys
from nomad_schemas.acl.binding_rule import AclBindingRule


@pytest.mark.covers("nomad_acl_binding_rule", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name, issuer):
    method = new_jwt_method(nomad, name, JWKSURL=issuer)
    rule = terraform.resource("nomad_acl_binding_rule", auth_method=method)
    rule.apply(CREATE, bind_type="management", description="First", selector="ops in list.groups")
    rule_id = rule.state["id"]
    assert unmatched_keys(AclBindingRule, nomad.get(RULE, rule_id)) == []

    rule.apply(UPDATE, bind_type="role", bind_name="team-${value.team}")
    stored = nomad.get(RULE, rule_id)
    assert (stored["Description"], stored["Selector"]) == ("", "")
    assert stored["BindName"] == "team-${value.team}"
    rule.verify_import(rule_id)

    moved = {"auth_method": f"{name}-2", "bind_type": "role", "bind_name": "team-${value.team}"}
    rule.apply_fails(UPDATE, f"auth method {name}-2 not found", **moved)
    assert nomad.find(RULE, rule_id)
    rule.apply(UPDATE, bind_type="management")
    assert nomad.find(RULE, rule_id) is None
    nomad.delete(RULE, rule.state["id"])
    rule.verify_gone()


def test_a_tainted_rule_stays_if_its_new_method_is_missing(terraform, nomad, name, issuer):
    rule = terraform.resource("nomad_acl_binding_rule", bind_type="management")
    rule.apply(CREATE, auth_method=new_jwt_method(nomad, name, JWKSURL=issuer))
    rule_id = rule.state["id"]
    terraform.run("taint", rule.address).succeeded()
    rule.configure(auth_method=f"{name}-missing")
    run = terraform.try_apply()
    assert nomad.find(RULE, rule_id)
    run.failed("was not destroyed")
    new_jwt_method(nomad, f"{name}-missing", JWKSURL=issuer)
    terraform.try_apply().succeeded()
