"""States of the Go provider's other types that no captured one shows."""

import json

import pytest

from acceptance.support import UPDATE

UNSET = {"default": "default", "allowed": [], "denied": []}
SPREAD = {"SchedulerConfiguration": {"SchedulerAlgorithm": "spread"}}


def marks_secrets(terraform):
    """Since 1.8 the state lists what the schema calls sensitive. A difference plans an update."""
    version = json.loads(terraform.run("version", "-json").output)["terraform_version"]
    return [int(number) for number in version.split(".")[:2]] >= [1, 8]


def seed(terraform, address, arguments, **stored):
    terraform.declare("resource", *address.split("."), **arguments)
    secret = ("items", "items_wo") if "path" in arguments and marks_secrets(terraform) else ()
    terraform.seed_state(
        address,
        {"id": arguments.get("name")} | arguments | stored,
        sensitive_attributes=[[{"type": "get_attr", "value": name}] for name in secret],
    )


@pytest.mark.core
def test_a_path_with_slashes_and_partial_preemption_plan_nothing(terraform, nomad, scheduler, name):
    path = f"/{name}/slashes/"
    nomad.put("/v1/var/{}", path.strip("/"), body={"Items": {"a": "1"}})
    arguments = {"path": path, "items": {"a": "1"}}
    seed(terraform, "nomad_variable.this", arguments, id=f"{path}@default", namespace="default")
    keys = [f"{kind}_scheduler_enabled" for kind in ("batch", "service", "sysbatch", "system")]
    scheduler(PreemptionConfig={"BatchSchedulerEnabled": True})
    seed(
        terraform,
        "nomad_scheduler_config.this",
        {"preemption_config": {keys[0]: True}},
        id="nomad-scheduler-configuration-global",
        memory_oversubscription_enabled=False,
        scheduler_algorithm="binpack",
        preemption_config={key: key == keys[0] for key in keys},
    )
    terraform.assert_settled("-refresh=false")
    terraform.assert_settled()


def test_enterprise_types_and_write_only_items_plan_nothing(terraform, enterprise, name):
    enterprise.store("/v1/namespace", {"Name": "team", "Quota": "small"})
    seed(
        terraform,
        "nomad_namespace.this",
        {"name": "team", "quota": "small"},
        **dict.fromkeys(("node_pool_config", "vault_config", "consul_config"), (UNSET,)),
        description="",
        meta={},
        capabilities=[],
    )
    enterprise.store("/v1/node/pool", {"Name": "gpu", "NodeIdentityTTL": 3600 * 10**9} | SPREAD)
    seed(
        terraform,
        "nomad_node_pool.this",
        {
            "name": "gpu",
            "node_identity_ttl": "1h",
            "scheduler_config": {"scheduler_algorithm": "spread"},
        },
        node_identity_ttl="1h0m0s",
        scheduler_config=[{"scheduler_algorithm": "spread", "memory_oversubscription": ""}],
    )
    limit = {"Region": "global", "RegionLimit": {"CPU": 100, "Storage": {}}, "Hash": "aGFzaA=="}
    enterprise.store("/v1/quota", {"Name": "small", "Limits": [limit]})
    seed(
        terraform,
        "nomad_quota_specification.this",
        {"name": "small", "limits": {"region": "global", "region_limit": {"cpu": 100}}},
        description="",
        # Early releases stored only these two numbers.
        limits=[{"region": "global", "region_limit": [{"cpu": 100, "memory_mb": 0}]}],
    )
    policy = {"Scope": "submit-job", "EnforcementLevel": "advisory", "Policy": "main = true"}
    enterprise.store("/v1/sentinel/policy", {"Name": "rule"} | policy)
    arguments = {"scope": "submit-job", "enforcement_level": "advisory", "policy": "main = true\n"}
    stored = {"policy": "main = true", "description": ""}
    seed(terraform, "nomad_sentinel_policy.this", {"name": "rule"} | arguments, **stored)
    enterprise.put("/v1/var/{}", name, body={"Items": {"a": "1"}})
    hidden = {"path": name, "items_wo": '{"a": "2"}', "items_wo_version": 1}
    stored = {"id": f"{name}@default", "namespace": "default", "items": {}, "items_wo": None}
    seed(terraform, "nomad_variable.this", hidden, **stored)
    terraform.assert_settled("-refresh=false")
    terraform.assert_settled()

    terraform.resource("nomad_variable", **hidden).apply(UPDATE, items_wo_version=2)
    assert enterprise.get("/v1/var/{}", name)["Items"] == {"a": "2"}


def test_an_undeclared_access_block_stays_in_nomad(terraform, enterprise):
    pools = {"Default": "gpu", "Allowed": None, "Denied": None}
    enterprise.store("/v1/namespace", {"Name": "team", "NodePoolConfiguration": pools})
    stored = [UNSET | {"default": "gpu"}]
    seed(terraform, "nomad_namespace.this", {"name": "team"}, node_pool_config=stored)
    run = terraform.apply({"nomad_namespace.this": UPDATE})
    assert "node_pool_config only leaves the state" in run.warnings
    assert enterprise.find("/v1/namespace/team")["NodePoolConfiguration"] == pools
