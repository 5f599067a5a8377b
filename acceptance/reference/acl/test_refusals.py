"""What Nomad would refuse or ignore is an error before anything is written."""

import uuid

from acceptance.reference.acl.objects import JWT_METHOD, METHOD, OIDC_METHOD, RULES, SigningKey
from acceptance.support import CREATE, UPDATE
from tools.dev_agent import Agent

SECRET = "short-secret"


def invalid_configurations(issuer):
    """Yield a type, its arguments and the words of the error."""
    policy = {"name": "p", "rules_hcl": RULES}
    yield "policy", {**policy, "name": "a_b"}, "name must be 1 to 128 letters"
    yield "policy", {**policy, "description": "é" * 129}, "at most 256 bytes"
    yield "policy", {**policy, "job_acl": {"group": "g"}}, "group needs job_id"
    yield "policy", {**policy, "job_acl": {"job_id": "j", "task": "t"}}, "task needs group"
    yield "token", {"type": "admin"}, "type must be one of"
    yield "token", {"type": "client"}, "must be set for a client token"
    yield "token", {"type": "management", "policies": ["p"]}, "policies cannot be set"
    yield "token", {"type": "management", "role": {"id": "r"}}, "role cannot be set"
    yield "token", {"type": "management", "expiration_ttl": "-1h"}, "must not be negative"
    rule = {"auth_method": "m", "bind_type": "role"}
    yield "binding_rule", rule, "bind_name must be set"
    yield "binding_rule", {**rule, "bind_type": "management", "bind_name": "n"}, "cannot be set"
    yield "bootstrap", {"secret_id_wo": SECRET}, "must be a UUID"

    jwt, oidc = ({"name": "m", **method} for method in (JWT_METHOD, OIDC_METHOD))
    url = {"oidc_discovery_url": issuer}
    yield "auth_method", {**jwt, "config": {"signing_algs": ["RS256"]}}, "needs jwt_validation"
    yield "auth_method", {**jwt, "config": {**url, "jwks_url": issuer}}, "cannot be set together"
    yield "auth_method", {**jwt, "config": url, "max_token_ttl": "0s"}, "longer than zero"
    yield "auth_method", {**oidc, "config": url}, "oidc_client_id must be set"

    client = {**url, "oidc_client_id": "nomad", "oidc_client_secret_wo": SECRET}
    own_key, key_file = {"key_source": "private_key"}, {"pem_key_file": "/key.pem"}
    for assertion, words in (
        ({"audience": ["a"]}, "key_source must be set"),
        ({"key_source": "client_secret"}, "at least 32 bytes"),
        ({"key_source": "client_secret", "key_algorithm": "RS256"}, "must start with HS"),
        ({"key_source": "nomad", "extra_headers": {"kid": "k"}}, 'must not hold "kid"'),
        (own_key, "needs a private_key block"),
        ({**own_key, "private_key": {"key_id": "k"}}, "needs pem_key_wo"),
        ({**own_key, "private_key": key_file}, "needs pem_cert"),
        ({**own_key, "private_key": {"pem_key_file": "key.pem"}}, "absolute path"),
        ({**own_key, "private_key": {**key_file, "key_id": "k", "key_id_header": "x5t"}}, '"kid"'),
    ):
        config = {**client, "oidc_client_assertion": assertion}
        yield "auth_method", {**oidc, "config": config}, words


def test_invalid_configurations(terraform, issuer):
    expected = {}
    for index, (kind, arguments, words) in enumerate(invalid_configurations(issuer)):
        resource = terraform.resource(f"nomad_acl_{kind}", f"case_{index}")
        resource.configure(**arguments)
        expected[resource.address] = words
    diagnostics = [
        e["diagnostic"] for e in terraform.try_plan().failed().events if "diagnostic" in e
    ]
    details = {d["address"]: d["detail"] for d in diagnostics if d["severity"] == "error"}
    assert {a: words for a, words in expected.items() if words not in details.get(a, "")} == {}
    assert not any(SECRET in detail for detail in details.values())


def test_acls_disabled(terraform, name):
    with Agent(acl=False) as agent:
        terraform.use(agent)
        terraform.resource("nomad_acl_policy").configure(name=name, rules_hcl=RULES)
        terraform.resource("nomad_acl_token").configure(type="management")
        terraform.resource("nomad_acl_bootstrap").configure(secret_id_wo=str(uuid.uuid4()))
        assert terraform.try_apply().failed().errors.count("ACL support disabled") == 3


def test_an_older_nomad(terraform, name):
    with Agent(version="1.6.3") as agent:
        terraform.use(agent)
        method = terraform.resource("nomad_acl_auth_method", **JWT_METHOD)
        # This version's hash leaves out the keys, so it skips a plain update of them.
        for action in (CREATE, UPDATE):
            config = {"jwt_validation_pub_keys": [SigningKey().public_pem]}
            method.apply(action, name=name, config=config)
        stored = agent.get(METHOD, name)["Config"]
        assert stored["JWTValidationPubKeys"] == config["jwt_validation_pub_keys"]

        terraform.resource("nomad_acl_policy").configure(name=name, rules_hcl=RULES, job_acl=[{}])
        terraform.declare("ephemeral", "nomad_node_intro_token", "this")
        terraform.declare("data", "nomad_jwks", "this")
        run = method.plan_fails(
            "config.oidc_enable_pkce needs Nomad 1.10",
            "job_acl without job_id needs Nomad 1.10.2",
            name=name,
            config={**config, "oidc_enable_pkce": True},
        )
        assert run.errors.count("This needs a newer Nomad") == 4
        terraform.tear_down()
