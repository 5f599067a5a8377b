"""What the guide says about the other types, and what both providers have to do alike."""

import re
import time

import pytest

from acceptance.reference.acl.objects import JWT_METHOD
from acceptance.support import CREATE, DELETE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import idle
from acceptance.switching.peer.trials import APPLY_FAILS, NOTHING, PLAN_FAILS, both_give, gives
from acceptance.volume_safety.support import HOST, host_arguments
from tools.dev_agent import Agent
from tools.fault_proxy import ALWAYS, LOSE_REPLY, Answer, FaultProxy

RULES = 'node { policy = "read" }'


@pytest.fixture
def proxy(trial, nomad):
    with FaultProxy(nomad) as proxy:
        trial.terraform.use(proxy)
        yield proxy


def method(nomad, name):
    return {**JWT_METHOD, "name": name, "config": {"jwks_url": f"{nomad.address}/keys"}}


@gives(go=f"{CREATE} and {DELETE}", ours=PLAN_FAILS)
def test_a_rename_without_moved(trial, name, expected):
    trial.set("nomad_job", jobspec=idle(name)).apply()
    assert trial.rename("nomad_job").plan() == expected


@gives(go=UPDATE, ours=PLAN_FAILS)
def test_two_resources_that_disagree(trial, name, expected):
    trial.terraform.declare("resource", "nomad_node_pool", "twin", name=name)
    trial.set("nomad_node_pool", name=name).apply()
    assert trial.set("nomad_node_pool", description="other").plan() == expected


@gives(go={"ours": "new"}, ours={"theirs": "old"})
def test_a_create_meets_a_variable(trial, nomad, name, expected):
    nomad.put("/v1/var/{}", name, body={"Items": {"theirs": "old"}})
    trial.set("nomad_variable", path=name, items={"ours": "new"}).attempt()
    assert nomad.get("/v1/var/{}", name)["Items"] == expected


@gives(go=CREATE, ours=APPLY_FAILS)
def test_a_create_meets_another_policy(trial, nomad, name, expected):
    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": 'agent { policy = "read" }'})
    assert trial.set("nomad_acl_policy", name=name, rules_hcl=RULES).attempt() == expected


@gives(go=REPLACE, ours=UPDATE)
def test_a_policys_new_name(trial, nomad, name, expected):
    trial.set("nomad_acl_policy", name=name, rules_hcl=RULES).apply()
    assert trial.set("nomad_acl_policy", name=f"{name}-new").attempt() == expected
    assert nomad.find("/v1/acl/policy/{}", name) is None


@both_give(UPDATE)
def test_unknown_names_that_turn_out_the_same(trial, nomad, name, expected):
    trial.set("nomad_acl_auth_method", **method(nomad, name)).apply()
    trial.set("nomad_acl_binding_rule", auth_method=name, bind_type="management").apply()
    rule = trial.terraform.state("nomad_acl_binding_rule.this")["id"]
    trial.set("nomad_acl_auth_method", name=late(name))
    assert trial.set("nomad_acl_binding_rule", auth_method=late(name)).attempt() == expected
    assert nomad.find("/v1/acl/binding-rule/{}", rule)


@both_give(False)
def test_preemption_config_is_deleted(trial, scheduler, expected):
    trial.set("nomad_scheduler_config", preemption_config={"batch_scheduler_enabled": True}).apply()
    trial.set("nomad_scheduler_config", preemption_config=None).apply()
    assert scheduler()["PreemptionConfig"]["BatchSchedulerEnabled"] is expected


@gives(go=False, ours=True)
def test_a_preemption_key_that_was_never_configured(trial, scheduler, expected):
    scheduler(PreemptionConfig={"SystemSchedulerEnabled": True})
    trial.set("nomad_scheduler_config", preemption_config={"batch_scheduler_enabled": True}).apply()
    assert scheduler()["PreemptionConfig"]["SystemSchedulerEnabled"] is expected


@gives(go=False, ours=True)
def test_whether_a_token_still_expires_after_an_update(trial, nomad, expected):
    trial.set("nomad_acl_token", type="management", expiration_ttl="1h0m0s").apply()
    trial.set("nomad_acl_token", name="edited").apply()
    token = nomad.get("/v1/acl/token/{}", trial.terraform.state("nomad_acl_token.this")["id"])
    assert bool(token.get("ExpirationTime")) is expected


@gives(go=False, ours=True)
def test_whether_a_namespace_with_a_host_volume_outlasts_a_destroy(trial, nomad, name, expected):
    trial.set("nomad_namespace", name=name).apply()
    trial.set(HOST, **host_arguments(name, namespace=name)).apply()
    trial.terraform.run("state", "rm", f"{HOST}.this").succeeded()
    trial.set("nomad_namespace", count=0).attempt("-target=nomad_namespace.this")
    assert bool(nomad.find("/v1/namespace/{}", name)) is expected


@gives(go=False, ours=True)
def test_whether_a_client_secret_gives_a_deprecation_warning(trial, nomad, name, expected):
    client = {"oidc_discovery_url": nomad.address, "oidc_client_id": "a", "oidc_client_secret": "b"}
    trial.set("nomad_acl_auth_method", **method(nomad, name) | {"type": "OIDC", "config": client})
    assert bool(re.search("(?i)deprecated", trial.terraform.plan().warnings)) is expected


@both_give(NOTHING)
def test_an_address_without_a_host(trial, nomad, expected):
    trial.terraform.declare("provider", "nomad", address=f"http://:{nomad.port}")
    trial.terraform.declare("data", "nomad_regions", "all")
    assert trial.attempt() == expected


@gives(go=True, ours=False)
def test_whether_a_renamed_auth_method_is_left_behind(trial, nomad, name, expected):
    trial.set("nomad_acl_auth_method", **method(nomad, name)).apply()
    trial.set("nomad_acl_auth_method", name=f"{name}-new").apply()
    assert bool(nomad.find("/v1/acl/auth-method/{}", name)) is expected


@gives(go={"ours": "2"}, ours={"ours": "1", "theirs": "1"})
def test_a_key_that_was_added_to_write_only_items(trial, nomad, name, expected):
    trial.set("nomad_variable", path=name, items_wo='{"ours": "1"}', items_wo_version=1).apply()
    nomad.put("/v1/var/{}", name, body={"Items": {"ours": "1", "theirs": "1"}})
    trial.set("nomad_variable", items_wo='{"ours": "2"}', items_wo_version=2).attempt()
    assert nomad.get("/v1/var/{}", name)["Items"] == expected


@gives(go=CREATE, ours=PLAN_FAILS)
def test_an_error_that_mentions_404(trial, proxy, name, expected):
    trial.set("nomad_node_pool", name=name).apply()
    proxy.inject(Answer(400, "request 404 is bad"), "GET /v1/node/pool.*", times=ALWAYS)
    assert trial.plan() == expected


@gives(go=APPLY_FAILS, ours=CREATE)
def test_a_lost_reply(trial, proxy, name, expected):
    proxy.inject(LOSE_REPLY, "PUT /v1/acl/token")
    assert trial.set("nomad_acl_token", name=name, type="management").attempt() == expected
    assert [token["Name"] for token in proxy.get("/v1/acl/tokens")].count(name) == 1


@gives(go=NOTHING, ours=REPLACE)
def test_an_expired_token(trial, expected):
    with Agent(settings='acl {\nenabled = true\ntoken_min_expiration_ttl = "1s"\n}') as agent:
        trial.terraform.use(agent)
        trial.set("nomad_acl_token", type="management", expiration_ttl="2s").apply()
        time.sleep(2)
        assert trial.plan() == expected


@gives(go=NOTHING, ours=PLAN_FAILS)
def test_a_redirect(trial, proxy, nomad, expected):
    elsewhere = Answer(307, headers={"Location": f"{nomad.address}/v1/regions"})
    proxy.inject(elsewhere, "GET /v1/regions", times=ALWAYS)
    trial.terraform.declare("data", "nomad_regions", "all")
    assert trial.plan() == expected


@gives(go=False, ours=True)
def test_whether_a_host_header_is_sent(trial, proxy, expected):
    trial.terraform.declare("provider", "nomad", headers={"name": "Host", "value": "localhost"})
    trial.terraform.declare("data", "nomad_regions", "all")
    assert trial.plan() == NOTHING
    assert (proxy.seen("GET /v1/regions")[0].headers["Host"] == "localhost") is expected
