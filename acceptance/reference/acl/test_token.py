import pytest

from acceptance.reference.acl.objects import TOKEN, new_role
from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.witness import unmatched_keys
from nomad_schemas.acl.token import AclToken
from tools.fault_proxy import ALWAYS, Edited


@pytest.mark.core
@pytest.mark.covers("nomad_acl_token", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name, policies):
    token = terraform.resource("nomad_acl_token", type="client", expiration_ttl="1h")
    roles = [new_role(nomad, policy, policy) for policy in policies]
    token.apply(CREATE, name=name, policies=policies, role={"id": roles[0]})
    first = nomad.get(TOKEN, token.state["id"])
    assert unmatched_keys(AclToken, first) == []
    assert token.state["secret_id"] == first["SecretID"]
    assert token.state["expiration_time"] == first["ExpirationTime"][:19] + "Z"
    assert token.verify_import(first["AccessorID"])["secret_id"] == first["SecretID"]

    token.apply(UPDATE, role=[{"id": late(role)} for role in roles])
    assert {link["name"] for link in token.state["role"]} == set(policies)
    stored = nomad.get(TOKEN, first["AccessorID"])
    assert (stored["Name"], stored["Policies"] or []) == ("", [])
    assert stored["ExpirationTime"] == first["ExpirationTime"], "it must still expire"

    token.apply(UPDATE, type="management", expiration_ttl="60m")
    stored = nomad.get(TOKEN, first["AccessorID"])
    assert (stored["Type"], stored["SecretID"]) == ("management", first["SecretID"])

    token.plan(REPLACE, type="management", **{"global": True})
    token.plan(REPLACE, type="management", expiration_ttl="2h")
    token.plan_fails("between 1m0s and 24h0m0s", type="management", expiration_ttl="48h")
    token.configure(type="management")
    nomad.delete(TOKEN, first["AccessorID"])
    token.verify_gone()


def test_an_expired_token_is_replaced(terraform, proxy):
    """Nomad keeps an expired token for up to an hour. No token can live for less than a minute."""
    terraform.use(proxy)
    token = terraform.resource("nomad_acl_token", type="management", expiration_ttl="1h")
    token.apply(CREATE)
    old = token.state["id"]
    expire = Edited(lambda document: document.update(ExpirationTime="2020-01-02T03:04:05Z"))
    proxy.inject(expire, f"GET /v1/acl/token/{old}", times=ALWAYS)
    token.apply(REPLACE)
    assert proxy.find(TOKEN, old) is None


def test_the_providers_own_token_is_not_deleted_before_its_successor_exists(terraform, nomad):
    token = terraform.resource("nomad_acl_token", type="management")
    token.apply(CREATE)
    old, outside = token.state, terraform.environment["NOMAD_TOKEN"]
    terraform.environment["NOMAD_TOKEN"] = old["secret_id"]
    token.configure(expiration_ttl="1h")
    refused = terraform.try_apply()
    kept = nomad.find(TOKEN, old["id"])
    token.configure(expiration_ttl="1h", lifecycle={"create_before_destroy": True})
    rotated = terraform.try_apply()
    terraform.environment["NOMAD_TOKEN"] = outside

    assert kept
    refused.failed("create_before_destroy")
    rotated.succeeded()
    assert nomad.find(TOKEN, old["id"]) is None
    terraform.assert_settled()
