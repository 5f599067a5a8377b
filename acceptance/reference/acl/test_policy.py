import pytest

from acceptance.reference.acl.objects import POLICY, RULES, as_windows_saves
from acceptance.support import CREATE, UPDATE, Expression
from acceptance.support.witness import unmatched_keys
from nomad_schemas.acl.policy import AclPolicy


@pytest.mark.covers("nomad_acl_policy", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    policy = terraform.resource("nomad_acl_policy", rules_hcl=RULES)
    scope = {"job_id": "web", "group": "app", "task": "server"}
    terraform.write(as_windows_saves(RULES), "rules.hcl")
    from_windows = Expression('file("rules.hcl")')
    policy.apply(CREATE, name=name, rules_hcl=from_windows, description="First", job_acl=scope)
    stored = nomad.get(POLICY, name)
    assert (stored["Rules"], stored["JobACL"]["Task"]) == (RULES, "server")
    assert unmatched_keys(AclPolicy, stored) == []
    policy.verify_import(name)

    policy.apply(UPDATE, name=name, job_acl=[{}])
    stored = nomad.get(POLICY, name)
    assert (stored["Description"], stored["JobACL"]["JobID"]) == ("", "")
    assert policy.state["rules_hcl"] == as_windows_saves(RULES)

    nomad.put(POLICY, name, body={"Name": name, "Rules": RULES})
    assert terraform.try_apply().succeeded().actions == {policy.address: UPDATE}
    assert nomad.get(POLICY, name)["JobACL"]["Namespace"] == "default"

    policy.apply(UPDATE, name=name, job_acl=[])
    assert nomad.get(POLICY, name)["JobACL"] is None
    nomad.delete(POLICY, name)
    policy.verify_gone()
