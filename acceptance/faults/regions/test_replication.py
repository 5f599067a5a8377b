"""The provider talks to a region that copies ACL objects, namespaces and pools from another."""

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.support.client import connect
from acceptance.support.configuration import Expression
from acceptance.support.jobspecs import idle
from acceptance.volume_safety.support import host_arguments
from nomad_provider.client import replication
from nomad_provider.resources._shared.acl_writes import create_once
from nomad_schemas.acl.token import AclToken
from nomad_schemas.core import blank
from tools.dev_agent.federation import AUTHORITATIVE
from tools.fault_proxy import ALWAYS, LOSE_REPLY, Answer

RULES = 'namespace "default" { policy = "write" }'
# Nomad's hash of a namespace does not tell these two lists apart.
DRIVERS = {"first": "enabled_task_drivers", "second": "disabled_task_drivers"}


def declare(terraform, name, edition):
    """Declare one of each type that is copied, each used by the next."""
    namespace, role = Expression("nomad_namespace.it.name"), Expression("nomad_acl_role.it.id")
    described = {"name": name, "description": edition}
    resources = {
        "nomad_acl_policy.it": {**described, "rules_hcl": RULES},
        "nomad_acl_role.it": {
            **described,
            "policy": {"name": Expression("nomad_acl_policy.it.id")},
        },
        "nomad_acl_token.local": {"name": edition, "type": "client", "role": {"id": role}},
        "nomad_acl_token.global": {"name": name + edition, "type": "management", "global": True},
        "nomad_acl_auth_method.it": {
            "name": name,
            "type": "JWT",
            "token_locality": "local",
            "max_token_ttl": "10m",
            "config": {"jwks_url": f"https://keys.invalid/{edition}"},
        },
        "nomad_acl_binding_rule.it": {
            "description": edition,
            "auth_method": Expression("nomad_acl_auth_method.it.id"),
            "bind_type": "management",
        },
        "nomad_node_pool.it": described,
        "nomad_namespace.it": described,
        "nomad_namespace.same_hash": {
            "name": f"{name}-b",
            "capabilities": {DRIVERS[edition]: ["exec"]},
        },
        "nomad_dynamic_host_volume.it": host_arguments(
            name, namespace=namespace, capacity_max=f"{len(edition)}GB"
        ),
        "nomad_variable.it": {"namespace": namespace, "path": name, "items": {"a": edition}},
    }
    for address, arguments in resources.items():
        terraform.declare("resource", *address.split("."), **arguments)
    return resources


def test_every_write_is_visible_when_it_returns(terraform, home, away, name):
    lost = away.inject(LOSE_REPLY, "PUT /v1/acl/(token|binding-rule)", times=3)
    for edition, action in (("first", CREATE), ("second", UPDATE)):
        addresses = declare(terraform, name, edition)
        assert terraform.apply(dict.fromkeys(addresses, action)).warnings == ""
    assert lost.hits == len(away.seen(lost.pattern)) == 3
    assert [token["Name"] for token in home.get("/v1/acl/tokens")].count(f"{name}second") == 1
    away.inject(LOSE_REPLY, "DELETE /v1/(namespace|acl/policy)/.*", times=2)
    terraform.destroy()


def test_a_global_token_is_made_once_beside_local_ones(home, away, name):
    for agent in (home, away):
        agent.put("/v1/acl/token", body={"Type": "management"})
    client = connect(away)
    lost = away.inject(LOSE_REPLY, "PUT /v1/acl/token")
    wanted = blank(AclToken, name=name, type="management", global_=True)
    token = create_once(client, "/v1/acl/token", "/v1/acl/tokens", wanted)
    assert (lost.hits, client.replication.stalled) == (1, False)
    made = [each["AccessorID"] for each in home.get("/v1/acl/tokens") if each["Name"] == name]
    assert made == [token.id]


@pytest.mark.parametrize("region", ["", AUTHORITATIVE])
def test_a_write_and_a_delete_show_at_once(away, name, region):
    client, path = connect(away, region=region), f"/v1/namespace/{name}{region}"
    for description in ("first", "", ""):
        client.put("/v1/namespace", body={"Name": name + region, "Description": description})
        assert client.get(path)["Description"] == description
    client.delete(path)
    assert client.find(path) is None
    assert not client.replication.stalled


def test_a_copy_that_never_comes_is_waited_for_once_and_fails_nothing(away, name, monkeypatch):
    monkeypatch.setattr(replication, "LONGEST_WAIT", 2)
    client = connect(away)
    stale = away.inject(Answer(404, "ACL token not found"), "GET /v1/acl/token/.*", times=ALWAYS)
    hits = []
    for _ in range(2):
        assert client.put("/v1/acl/token", body={"Type": "management", "Global": True})["SecretID"]
        hits.append(stale.hits)
    assert client.replication.stalled
    assert 1 < hits[0] == hits[1] - 1


def test_a_token_of_the_jobs_region_is_told_where_it_works(terraform, home, away, name):
    token = home.new_token(RULES)
    job = terraform.resource("nomad_job", jobspec=idle(name, job=f'region = "{AUTHORITATIVE}"'))
    terraform.environment["NOMAD_TOKEN"] = token
    job.plan_fails("parse-job", "local to another region", "set address to an agent of that region")
    terraform.environment["NOMAD_ADDR"] = home.address
    job.apply(CREATE)
    terraform.use(home)
    terraform.destroy()
