"""States of the Go provider's ACL types that no captured one shows. They plan nothing."""

import pytest

from acceptance.reference.acl.objects import (
    JWT_METHOD,
    OIDC_METHOD,
    TOKEN,
    SigningKey,
    new_jwt_method,
)

SECRET = "client-secret"
NAME_FORMAT = "${auth_method_type}-${auth_method_name}"
EMPTY_CONFIG = {
    **dict.fromkeys(("jwks_url", "jwks_ca_cert", "oidc_discovery_url"), ""),
    **dict.fromkeys(("oidc_client_id", "oidc_client_secret"), ""),
    **dict.fromkeys(("expiration_leeway", "not_before_leeway", "clock_skew_leeway"), "0s"),
    **dict.fromkeys(("oidc_enable_pkce", "oidc_disable_userinfo", "verbose_logging"), False),
    **dict.fromkeys(("jwt_validation_pub_keys", "oidc_scopes", "signing_algs"), ()),
    **dict.fromkeys(("bound_audiences", "bound_issuer", "allowed_redirect_uris"), ()),
    "discovery_ca_pem": None,
    "claim_mappings": {},
    "list_claim_mappings": None,
    "oidc_client_assertion": [],
}


def tokens(nomad):
    def stored(**body):
        token = nomad.put("/v1/acl/token", body=body)
        return {
            **dict.fromkeys(("id", "accessor_id"), token["AccessorID"]),
            "secret_id": token["SecretID"],
            "type": token["Type"],
            "name": "",
            "global": False,
            "create_time": token["CreateTime"].replace("T", " ").replace("Z", " +0000 UTC"),
            "policies": [],
        }

    state = {**stored(Type="management", ExpirationTTL="1h"), "expiration_ttl": "1h0m0s"}
    as_go_updates = {"AccessorID": state["id"], "Type": "management", "ExpirationTTL": "1h"}
    nomad.put(TOKEN, state["id"], body=as_go_updates)
    config = {"type": "management", "expiration_ttl": "1h"}
    yield "token.updated", config, {**state, "expiration_time": ""}
    yield "token.before_roles_and_ttls", {"type": "management"}, stored(Type="management")


def methods(nomad, name, issuer):
    def stored(config, **settings):
        state = {**config, "id": config["name"], "max_token_ttl": "10m0s", "default": False}
        return {**state, "config": [{**EMPTY_CONFIG, **config["config"], **settings}]}

    new_jwt_method(nomad, name, JWKSURL=issuer, ClockSkewLeeway="1m")
    config = {**JWT_METHOD, "name": name, "config": {"jwks_url": issuer, "clock_skew_leeway": "1m"}}
    yield "auth_method.before_name_formats", config, stored(config, clock_skew_leeway="1m0s")

    key = SigningKey()
    pem = {"pem_key": key.private_pem, "pem_cert": key.certificate_pem()}
    sent_key = {"PemKey": pem["pem_key"], "PemCert": pem["pem_cert"]}
    client = {"OIDCDiscoveryURL": issuer, "OIDCClientID": "nomad", "OIDCClientSecret": SECRET}
    client["OIDCClientAssertion"] = {"KeySource": "private_key", "PrivateKey": sent_key}
    body = {"Name": f"{name}-oidc", "Type": "OIDC", "TokenLocality": "local", "MaxTokenTTL": "10m"}
    nomad.put("/v1/acl/auth-method", body={**body, "Config": client})
    settings = {
        "oidc_discovery_url": issuer,
        "oidc_client_id": "nomad",
        "oidc_client_secret": SECRET,
    }
    settings["oidc_client_assertion"] = {"key_source": "private_key", "private_key": pem}
    config = {**OIDC_METHOD, "name": body["Name"], "config": settings}
    unset = dict.fromkeys(("pem_key_file", "pem_cert_file", "key_id"), "")
    assertion = {
        "key_source": "private_key",
        "key_algorithm": "RS256",
        "audience": [issuer],
        "extra_headers": {},
        "private_key": [{**pem, **unset, "key_id_header": "x5t#S256"}],
    }
    state = stored(config, oidc_client_assertion=[assertion])
    yield "auth_method.this", config, {**state, "token_name_format": NAME_FORMAT}


def sensitive_attributes(value, path=()):
    """Return the paths that Terraform marks in the state, given the Go provider's schema."""
    if path and path[-1]["value"] in ("secret_id", "oidc_client_secret", "pem_key"):
        return [path]
    if isinstance(value, dict):
        steps = [({"type": "get_attr", "value": key}, item) for key, item in value.items()]
    else:
        items = enumerate(value if isinstance(value, list) else ())
        steps = [({"type": "index", "value": {"value": i, "type": "number"}}, v) for i, v in items]
    return [found for step, item in steps for found in sensitive_attributes(item, (*path, step))]


@pytest.mark.both_clis
def test_plans_nothing(terraform, nomad, name, issuer):
    for address, config, state in (
        *tokens(nomad),
        *methods(nomad, name, issuer),
    ):
        terraform.declare("resource", *f"nomad_acl_{address}".split("."), **config)
        marks = sensitive_attributes(state)
        terraform.seed_state(f"nomad_acl_{address}", state, sensitive_attributes=marks)
    terraform.assert_settled("-refresh=false")
    refreshed = terraform.plan()
    assert refreshed.actions == {}
    assert refreshed.warnings.count("This token never expires") == 1
