import json

import pytest

from acceptance.reference.acl.objects import JWT_METHOD, METHOD, OIDC_METHOD, SigningKey
from acceptance.support import CREATE, NO_CHANGE, REPLACE, UPDATE, Expression, late
from acceptance.support.witness import unmatched_keys
from nomad_schemas.acl.auth_method import AclAuthMethod
from tools.fault_proxy import Answer, FaultProxy

TYPE = "nomad_acl_auth_method"


@pytest.mark.covers(TYPE, "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name, issuer):
    method = terraform.resource(TYPE, **JWT_METHOD)
    config = {"jwks_url": issuer, "expiration_leeway": "90s", "claim_mappings": {"sub": "who"}}
    settings = {"name": name, "default": True, "token_name_format": "${value.who}"}
    method.apply(CREATE, **settings, config={**config, "bound_audiences": ["ci"]})
    method.verify_import(name)

    # Nomad's hash of the method is the same after this move, so it skips a plain update.
    method.apply(UPDATE, **settings, config={**config, "bound_issuer": ["ci"]})
    stored = nomad.get(METHOD, name)["Config"]
    assert (stored["BoundIssuer"], stored["ClaimMappings"]) == (["ci"], {"sub": "who"})

    method.apply(UPDATE, name=name, config={"jwks_url": issuer})
    stored = nomad.get(METHOD, name)
    assert stored["TokenNameFormat"] == "${auth_method_type}-${auth_method_name}"
    unset = method.state["config"][0]
    assert (unset["oidc_scopes"], unset["list_claim_mappings"], unset["jwks_ca_cert"]) == (
        [],
        {},
        "",
    )
    assert (stored["Default"], stored["Config"]["ClaimMappings"] or {}) == (False, {})

    method.apply(UPDATE, name=f"{name}-renamed", config={"jwks_url": issuer})
    assert nomad.find(METHOD, name) is None
    nomad.delete(METHOD, f"{name}-renamed")
    method.verify_gone()


def test_secrets_and_assertions(terraform, nomad, name, issuer):
    method = terraform.resource(TYPE, **OIDC_METHOD)
    key, secrets = SigningKey(), [f"{word}-secret-" * 6 for word in ("plain", "first", "second")]

    def apply(action, assertion, url=issuer, **secret):
        """Return the configuration that Nomad was sent, since it hides the secrets."""
        client = {"oidc_discovery_url": url, "oidc_client_id": "nomad", **secret}
        method.apply(action, name=name, config={**client, "oidc_client_assertion": assertion})
        return json.loads(proxy.seen("PUT /v1/acl/auth-method/.*")[-1].body)["Config"]

    with FaultProxy(nomad) as proxy:
        terraform.use(proxy)
        sent = apply(CREATE, {"key_source": "client_secret"}, oidc_client_secret=secrets[0])
        assert sent["OIDCClientSecret"] == method.state["config"][0]["oidc_client_secret"]

        private_key = {"pem_key_wo": key.private_pem, "key_id": "one"}
        assertion = {"key_source": "private_key", "private_key": private_key}
        moved = f"{issuer}/moved"
        apply(UPDATE, assertion, late(moved), oidc_client_secret_wo=secrets[1])
        stored = nomad.get(METHOD, name)
        assert unmatched_keys(AclAuthMethod, stored) == []
        filled = stored["Config"]["OIDCClientAssertion"]
        assert (filled["Audience"], filled["KeyAlgorithm"]) == ([moved], "RS256")
        assert filled["PrivateKey"]["KeyIDHeader"] == "kid"

        sent = apply(UPDATE, assertion, moved, oidc_client_secret_wo=secrets[2])
        assert sent["OIDCClientSecret"] == secrets[2]
        assert sent["OIDCClientAssertion"]["PrivateKey"]["PemKey"] == key.private_pem
        assert method.state["config"][0]["oidc_client_secret_wo_version"] == 2
        state = terraform.state_file.read_text()
        assert not any(text in state for text in (*secrets, "PRIVATE KEY", "redacted"))
        terraform.use(nomad)

    without_secret = {**sent, "OIDCClientSecret": ""}
    nomad.put(METHOD, name, body={"Name": name, "Config": without_secret})
    method.plan(UPDATE)


@pytest.mark.parametrize("cli_name", ["tofu"])
def test_ephemeral_secrets_follow_their_versions(terraform, proxy, name, issuer):
    def rotate(word):
        items = {"secret": f"{word}-client-secret", "key": SigningKey().private_pem}
        proxy.put("/v1/var/{}", name, body={"Items": items})
        return [items["secret"], items["key"]]

    def versioned(version):
        secret, pem = (
            Expression(f"ephemeral.nomad_variable.this.items.{k}") for k in ("secret", "key")
        )
        key = {"pem_key_wo": pem, "pem_key_wo_version": version, "key_id": "one"}
        return {
            "oidc_discovery_url": issuer,
            "oidc_client_id": "nomad",
            "oidc_client_secret_wo": secret,
            "oidc_client_secret_wo_version": version,
            "oidc_client_assertion": {"key_source": "private_key", "private_key": key},
        }

    def sent():
        config = json.loads(proxy.seen(write)[-1].body)["Config"]
        return [config["OIDCClientSecret"], config["OIDCClientAssertion"]["PrivateKey"]["PemKey"]]

    terraform.use(proxy)
    terraform.declare("ephemeral", "nomad_variable", "this", path=name)
    method = terraform.resource(TYPE, **OIDC_METHOD)
    write, first = f"PUT /v1/acl/auth-method/{name}", rotate("first")
    method.apply(CREATE, name=name, config=versioned(1))
    assert sent() == first

    second = rotate("second")
    method.plan(NO_CHANGE)
    proxy.inject(Answer(400, f"cannot use {second[0]} with {second[1]}."), write)
    method.apply_fails(
        UPDATE, "cannot use (sensitive) with (sensitive).", name=name, config=versioned(2)
    )
    method.apply(UPDATE)
    assert sent() == second
    state = terraform.state_file.read_text()
    assert not any(text in state for text in ("-client-secret", "PRIVATE KEY"))
    proxy.delete("/v1/var/{}", name)


def test_default_moves_to_another_method_in_one_apply(terraform, nomad, name, issuer):
    methods = [terraform.resource(TYPE, label, **JWT_METHOD) for label in ("old", "new")]
    for chosen in methods:
        for method in methods:
            settings = {"default": method is chosen, "config": {"jwks_url": issuer}}
            method.configure(name=f"{name}-{method.name}", **settings)
        terraform.try_apply().succeeded()
    assert nomad.get(METHOD, f"{name}-new")["Default"]


def test_a_secret_that_nomad_hides_is_not_erased(terraform, nomad, name, issuer):
    method = terraform.resource(TYPE, **OIDC_METHOD)
    client = {"oidc_discovery_url": issuer, "oidc_client_id": "nomad"}
    method.apply(CREATE, name=name, config={**client, "oidc_client_secret": "hidden-secret"})
    terraform.run("state", "rm", method.address).succeeded()
    method.apply_fails(
        CREATE, "exists already", "its config.oidc_client_secret", name=name, config=client
    )

    terraform.run("import", method.address, name).succeeded()
    assert method.plan(NO_CHANGE).warnings == ""
    edited = {**client, "oidc_scopes": ["email"]}
    method.plan_fails("would erase", 'oidc_client_secret = ""', name=name, config=edited)
    method.plan(
        UPDATE, name=name, config={**edited, "oidc_client_secret_wo": late("hidden-secret")}
    )
    method.apply(UPDATE, name=name, config={**edited, "oidc_client_secret": ""})
    assert nomad.get(METHOD, name)["Config"]["OIDCClientSecret"] == ""


def test_a_replacement_erases_no_hidden_secret(terraform, nomad, name, issuer):
    client = {"oidc_discovery_url": issuer, "oidc_client_id": "nomad"}
    method = terraform.resource(TYPE, **OIDC_METHOD)
    method.apply(CREATE, name=name, config={**client, "oidc_client_secret": "hidden-secret"})
    terraform.run("state", "rm", method.address).succeeded()
    method.configure(name=name, config=client)
    terraform.run("import", method.address, name).succeeded()

    method.plan_fails("would erase the client secret", flags=[f"-replace={method.address}"])
    terraform.run("taint", method.address).succeeded()
    method.plan_fails("would erase the client secret")
    method.apply(REPLACE, name=name, config={**client, "oidc_client_secret": "hidden-secret"})
    assert nomad.get(METHOD, name)["Config"]["OIDCClientSecret"]
