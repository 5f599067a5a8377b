"""The data sources and the ephemeral resources."""

import json
import re
import uuid

import pytest

from acceptance.reference.acl.objects import POLICY, ROLE, RULES, claims_of, new_role
from tools.fault_proxy import Answer, FaultProxy


@pytest.mark.example("data-sources/nomad_acl_policy")
@pytest.mark.example("data-sources/nomad_acl_policies")
@pytest.mark.example("data-sources/nomad_acl_role")
@pytest.mark.example("data-sources/nomad_acl_roles")
@pytest.mark.example("data-sources/nomad_acl_token")
@pytest.mark.example("data-sources/nomad_acl_tokens")
def test_data_source_examples(example, terraform, nomad, name):
    for policy in ("team-web", "team-api"):
        nomad.put(POLICY, policy, body={"Name": policy, "Rules": RULES})
    role, deleted = (new_role(nomad, f"{name}-{n}", "team-web") for n in ("kept", "deleted"))
    body = {"Type": "client", "Roles": [{"ID": role}, {"ID": deleted}], "ExpirationTTL": "90m"}
    token = nomad.put("/v1/acl/token", body=body)
    nomad.delete(ROLE, deleted)
    terraform.declare("data", "nomad_acl_tokens", "one", prefix=token["AccessorID"][:11])
    terraform.declare("data", "nomad_acl_roles", "one", prefix=role[:8])

    outputs = example(policy_name="team-web", role_id=role, accessor_id=token["AccessorID"]).outputs
    assert (outputs["rules"], outputs["team_policies"]) == (RULES, ["team-api", "team-web"])
    assert (outputs["role_policies"], outputs["role_ids"][f"{name}-kept"]) == (["team-web"], role)
    assert outputs["token_roles"] == [f"{name}-kept"]
    assert outputs["management_tokens"][0] == "Bootstrap Token"
    assert re.fullmatch(r"terraform-\d{26}", terraform.state("data.nomad_acl_policies.teams")["id"])

    roles, tokens = (terraform.state(f"data.nomad_acl_{kind}.one") for kind in ("roles", "tokens"))
    assert (roles["id"], [found["id"] for found in roles["acl_roles"]]) == ("nomad-roles", [role])
    summary = {
        "accessor_id": token["AccessorID"],
        "name": "",
        "type": "client",
        "global": False,
        "policies": [],
        "roles": [{"id": role, "name": f"{name}-kept"}],
        "create_time": token["CreateTime"].replace("T", " ").replace("Z", " +0000 UTC"),
        "expiration_time": token["ExpirationTime"][:19] + "Z",
    }
    assert (tokens["id"], tokens["acl_tokens"]) == ("nomad-tokens", [summary])
    assert terraform.state("data.nomad_acl_token.chosen") == {
        **summary,
        "id": token["AccessorID"],
        "secret_id": token["SecretID"],
        "expiration_ttl": "1h30m0s",
    }


def test_a_missing_object_reads_as_null(terraform):
    keys = {"policy": "name", "role": "id", "token": "accessor_id"}
    for kind, key in keys.items():
        terraform.declare("data", f"nomad_acl_{kind}", "missing", **{key: str(uuid.uuid4())})
    assert "not found" not in terraform.try_apply().succeeded().warnings
    for kind in keys:
        assert set(terraform.state(f"data.nomad_acl_{kind}.missing").values()) == {None}


def test_a_paged_list_is_complete(terraform, nomad, name):
    for _ in range(2):
        nomad.put("/v1/acl/token", body={"Name": name, "Type": "management"})
    first, second, *_ = everything = nomad.get("/v1/acl/tokens")
    next_page = {"X-Nomad-NextToken": f"{second['CreateIndex']}.{second['AccessorID']}"}
    with FaultProxy(nomad) as proxy:
        terraform.use(proxy)
        proxy.inject(Answer(200, json.dumps([first]), next_page), "GET /v1/acl/tokens")
        tokens = terraform.read("nomad_acl_tokens")["acl_tokens"]
    assert [t["accessor_id"] for t in tokens] == [t["AccessorID"] for t in everything]


@pytest.mark.both_clis
@pytest.mark.example("ephemeral-resources/nomad_acl_token")
@pytest.mark.example("ephemeral-resources/nomad_node_intro_token")
def test_ephemeral_examples(example, terraform, nomad, policies):
    token = nomad.put("/v1/acl/token", body={"Type": "client", "Policies": policies})
    outputs = example(deployer_accessor_id=token["AccessorID"]).outputs
    assert outputs == {"deployer_policies": policies}
    jwt = (terraform.folder / "intro_token.jwt").read_text()
    claims = claims_of(jwt)
    assert (claims["nomad_node_name"], claims["exp"] - claims["iat"]) == ("worker-1", 600)
    assert not any(text in terraform.state_file.read_text() for text in (jwt, token["SecretID"]))


def test_what_an_ephemeral_resource_cannot_give(terraform):
    terraform.declare("ephemeral", "nomad_acl_token", "missing", accessor_id=str(uuid.uuid4()))
    terraform.declare("ephemeral", "nomad_node_intro_token", "long", ttl="100h")
    assert "limits it to 30m0s" in terraform.try_plan().failed("ACL token not found").warnings
