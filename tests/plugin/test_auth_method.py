"""An auth method's rules and defaults, after `OIDCClientAssertion` in Nomad's structs/acl.go."""

import pytest

from nomad_provider.resources.acl_auth_method import secrets
from nomad_schemas.acl.auth_method import AclAuthMethod, AuthConfig
from nomad_schemas.core import blank, to_api
from tests.plugin.calls import UNKNOWN, Provider, state_of

TYPE, URL = "nomad_acl_auth_method", "https://sso.test"
KEY = {"pem_key_file": "/key.pem", "key_id": "one"}


def method(assertion=None, type="OIDC", ttl="1h", **config):
    config = {"oidc_discovery_url": URL, "oidc_client_id": "nomad", **config}
    config["oidc_client_assertion"] = [] if assertion is None else [assertion]
    common = {"name": "sso", "token_locality": "local", "max_token_ttl": ttl}
    return {**common, "type": type, "config": [config]}


def signed_by_key(**edits):
    return method({"key_source": "private_key", "private_key": [KEY | edits]})


def signed_by_secret(secret, algorithm=None):
    assertion = {"key_source": "client_secret", "key_algorithm": algorithm}
    return method(assertion, oidc_client_secret_wo=secret)


@pytest.mark.parametrize(
    "config",
    [
        method(),
        method() | {"config": UNKNOWN},
        method(type="JWT", oidc_client_id=None),
        method({"key_source": UNKNOWN}),
        method({"key_source": "nomad", "extra_headers": {"typ": "JWT"}}),
        method({"key_source": "private_key", "private_key": UNKNOWN}),
        signed_by_key(key_id_header="kid"),
        signed_by_key(key_id=None, pem_cert="PEM", key_id_header="x5t"),
        signed_by_secret("s" * 32),
        signed_by_secret(UNKNOWN, "HS512"),
    ],
)
def test_what_is_accepted(config):
    answer = Provider().validate(TYPE, config)
    assert (answer.errors, answer.warnings) == ("", "")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (method(ttl="0s"), "max_token_ttl must be longer than zero"),
        (method(oidc_client_id=""), "oidc_client_id must be set for an OIDC method"),
        (method(type="JWT", oidc_discovery_url=None), "needs jwt_validation_pub_keys"),
        (method(jwks_url=URL), "cannot be set together with oidc_discovery_url"),
        (method({}), "key_source must be set"),
        (method({"key_source": "nomad"}, "JWT", oidc_client_id=None), "needs oidc_client_id"),
        (method({"key_source": "nomad", "extra_headers": {"kid": "a"}}), 'must not hold "kid"'),
        (method({"key_source": "private_key"}), "needs a private_key block"),
        (signed_by_key(pem_key_file=None), "needs pem_key_wo, pem_key or pem_key_file"),
        (signed_by_key(pem_key_file="key.pem"), "must be an absolute path"),
        (signed_by_key(key_id=None), "needs pem_cert, pem_cert_file or key_id"),
        (signed_by_key(pem_cert="PEM"), "cannot be set together with key_id"),
        (signed_by_key(key_id_header="x5t"), 'must be "kid" with key_id'),
        (signed_by_key(key_id=None, pem_cert="PEM", key_id_header="kid"), "and only then"),
        (signed_by_secret(None), "needs a client secret"),
        (signed_by_secret("s" * 31), "at least 32 bytes"),
        (signed_by_secret("s" * 63, "HS512"), "at least 64 bytes"),
        (signed_by_secret("s" * 32, "RS256"), "key_algorithm must start with HS"),
    ],
)
def test_what_is_refused(config, words):
    assert words in Provider().validate(TYPE, config).errors


@pytest.mark.parametrize("unused", [{"key_algorithm": "RS512"}, {"private_key": [KEY]}])
def test_what_nomads_own_key_ignores_is_a_warning(unused):
    answer = Provider().validate(TYPE, method({"key_source": "nomad", **unused}))
    assert f"{next(iter(unused))} has no effect" in answer.warnings
    assert not answer.errors


def planned_assertion(prior, config):
    answer = Provider().plan(TYPE, prior and state_of(TYPE, prior | {"id": "sso"}), config)
    assert not answer.errors
    return answer.value["config"][0]["oidc_client_assertion"][0]


NOMAD = {"key_source": "nomad"}
STORED = method(NOMAD | {"audience": ["earlier"], "key_algorithm": "RS512"})


@pytest.mark.parametrize(
    ("prior", "config", "audience", "algorithm"),
    [
        (None, method(NOMAD), [URL], "RS256"),
        (None, signed_by_secret("s" * 32), [URL], "HS256"),
        (None, method(NOMAD | {"audience": ["own"]}), ["own"], "RS256"),
        (None, method({"key_source": UNKNOWN}, oidc_discovery_url=UNKNOWN), UNKNOWN, UNKNOWN),
        (STORED, method(NOMAD), ["earlier"], "RS512"),
        (STORED, method(NOMAD, oidc_discovery_url="https://b.test"), ["https://b.test"], "RS512"),
        (STORED, signed_by_secret("s" * 32), ["earlier"], "HS256"),
    ],
)
def test_a_default_stays_until_what_it_follows_from_changes(prior, config, audience, algorithm):
    planned = planned_assertion(prior, config)
    assert (planned["audience"], planned["key_algorithm"]) == (audience, algorithm)


@pytest.mark.parametrize(
    ("key", "header"),
    [({}, "kid"), ({"key_id": UNKNOWN}, UNKNOWN), ({"key_id": None, "pem_cert": "P"}, "x5t#S256")],
)
def test_the_header_follows_from_how_the_key_is_named(key, header):
    planned = planned_assertion(None, signed_by_key(**key))
    assert planned["private_key"][0]["key_id_header"] == header


def test_an_unchanged_method_plans_nothing():
    state = state_of(TYPE, method(ttl="1h0m0s") | {"id": "sso"})
    assert Provider().plan(TYPE, state, method(ttl="60m")).value == state


def with_secret(**values):
    config = {f"oidc_client_{name}": value for name, value in values.items()}
    return blank(AclAuthMethod, name="sso", config=blank(AuthConfig, **config))


def test_a_write_only_secret_is_sent_under_the_name_that_nomad_knows():
    body = to_api(secrets.reveal(with_secret(secret_wo="hunter2")))
    assert body["Config"]["OIDCClientSecret"] == "hunter2"


@pytest.mark.parametrize("prior", [with_secret(secret="hunter2"), with_secret(secret_wo_version=2)])
def test_a_secret_is_remembered_for_as_long_as_nomad_has_one(prior):
    hidden, lost = with_secret(secret="redacted"), with_secret(secret="")
    assert secrets.restore(hidden, prior) == prior
    assert secrets.restore(lost, prior) == with_secret()
    assert secrets.unmanaged(to_api(hidden), prior) == []
    assert secrets.unmanaged(to_api(hidden), with_secret()) == ["config.oidc_client_secret"]
