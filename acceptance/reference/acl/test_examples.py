import pytest

from acceptance.reference.acl.objects import METHOD, POLICY, ROLE, RULE, TOKEN


@pytest.mark.example("resources/nomad_acl_policy")
@pytest.mark.example("resources/nomad_acl_role")
@pytest.mark.example("resources/nomad_acl_token")
@pytest.mark.example("resources/nomad_acl_auth_method")
@pytest.mark.example("resources/nomad_acl_binding_rule")
def test_resource_examples(example, nomad, issuer):
    terraform = example(issuer_url=issuer, jwks_url=issuer, client_secret="not-for-the-state")

    def stored(path, address):
        return nomad.get(path, terraform.state(f"nomad_acl_{address}")["id"])

    assert stored(POLICY, "policy.reports")["JobACL"]["JobID"] == "reports"
    assert stored(ROLE, "role.on_call")["Policies"] == [{"Name": "read-nodes"}]
    assert stored(TOKEN, "token.release")["Policies"] == ["deploy"]
    assert stored(METHOD, "auth_method.staff")["Config"]["OIDCClientSecret"] == "redacted"
    assert stored(RULE, "binding_rule.main_branch")["BindName"] == "deploy-${value.project}"
    assert "not-for-the-state" not in terraform.state_file.read_text()
