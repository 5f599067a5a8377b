import pytest

from acceptance.reference.acl.objects import JWT_METHOD, SigningKey, as_windows_saves
from acceptance.support import Expression


@pytest.mark.core
def test_auth_jwt_logs_in_through_a_real_method(terraform, name, policies):
    key = SigningKey()
    terraform.write(as_windows_saves(key.public_pem), "key.pem")
    config = {
        "jwt_validation_pub_keys": [Expression('file("key.pem")')],
        "bound_audiences": ["nomad"],
        "claim_mappings": {"team": "team"},
    }
    terraform.resource("nomad_acl_auth_method").configure(name=name, config=config, **JWT_METHOD)
    terraform.resource("nomad_acl_binding_rule").configure(
        auth_method=Expression("nomad_acl_auth_method.this.name"),
        bind_type="policy",
        bind_name=name + "-${value.team}",
    )
    terraform.try_apply().succeeded()

    user = terraform.sibling()
    for type_name in ("nomad_acl_auth_method", "nomad_acl_binding_rule"):
        user.remove("resource", type_name, "this")
    jwt = key.jwt(aud="nomad", team="b")
    user.declare("provider", "nomad", auth_jwt={"auth_method": name, "login_token": jwt + "\n"})
    # NOMAD_TOKEN, a management token, would see every policy.
    assert [p["name"] for p in user.read("nomad_acl_policies")["policies"]] == [policies[1]]

    jwt = key.jwt(aud="another-service", team="b")
    user.declare("provider", "nomad", auth_jwt={"auth_method": name, "login_token": jwt})
    user.declare("data", "nomad_acl_policies", "all")
    assert jwt not in user.try_plan().failed("Cannot log in", name, "aud").errors
