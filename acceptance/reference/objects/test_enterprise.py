import json
import threading

import pytest

from acceptance.support import CREATE, DELETE, UPDATE, late
from nomad_schemas.namespace import Namespace, NamespaceLookup
from nomad_schemas.node_pool import NodePool, NodePoolLookup, NodePools
from nomad_schemas.quota_specification import QuotaSpecification
from nomad_schemas.sentinel_policy import SentinelPolicy

QUOTA, POLICY = "/v1/quota/{}", "/v1/sentinel/policy/{}"
NAMESPACE, POOL = "/v1/namespace/{}", "/v1/node/pool/{}"
SMALL = {"region": "global", "region_limit": {"cpu": 100}}


def as_nomad_reads(enterprise, *command):
    """Have Nomad's own command decode what the provider sent into Nomad's API types."""
    kind, verb, *rest = command
    return enterprise.cli(kind, verb, f"-address={enterprise.address}", *rest).stdout


def set_values(document):
    """Drop what Go prints for the fields that were left out."""
    if isinstance(document, list):
        return [set_values(item) for item in document]
    if isinstance(document, dict):
        return {key: set_values(value) for key, value in document.items() if value}
    return document


@pytest.mark.covers("nomad_quota_specification", "lifecycle", "import", "deleted_outside")
def test_quota(terraform, enterprise):
    def allowance(base):
        return {
            "cpu": base + 1,
            "cores": base + 2,
            "memory_mb": base + 3,
            "memory_max_mb": -1,
            "devices": [{"name": "nvidia/gpu", "count": base + 4}, {"name": "fpga"}],
            "storage": {"variables_mb": base + 5, "host_volumes_mb": base + 6},
        }

    def in_api(base):
        return {
            "CPU": base + 1,
            "Cores": base + 2,
            "MemoryMB": base + 3,
            "MemoryMaxMB": -1,
            "Devices": [{"Name": "nvidia/gpu", "Count": base + 4}, {"Name": "fpga"}],
            "Storage": {"VariablesMB": base + 5, "HostVolumesMB": base + 6},
        }

    quota = terraform.resource("nomad_quota_specification")
    full = allowance(10) | {"node_pools": {"node_pool": "gpu", **allowance(20)}}
    limits = [{"region": "eu", "region_limit": full}, SMALL]
    quota.apply(CREATE, name="team", description="First", limits=limits)
    (decoded,) = json.loads(as_nomad_reads(enterprise, "quota", "list", "-json"))
    assert set_values(decoded) == set_values(enterprise.find(QUOTA, "team"))
    assert {limit["Region"]: set_values(limit["RegionLimit"]) for limit in decoded["Limits"]} == {
        "eu": in_api(10) | {"NodePools": [{"NodePool": "gpu", **in_api(20)}]},
        "global": {"CPU": 100},
    }
    quota.verify_import("team")
    quota.apply(UPDATE, name="team", limits=SMALL | {"region_limit": {"memory_mb": late(64)}})
    assert set_values(enterprise.find(QUOTA, "team")) == {
        "Name": "team",
        "Limits": [{"Region": "global", "RegionLimit": {"MemoryMB": 64}}],
    }
    stored = enterprise.objects.pop("/v1/quota/team")
    quota.verify_gone()

    enterprise.store("/v1/quota", stored)
    enterprise.store("/v1/namespace", {"Name": "other", "Quota": "team", "Meta": {"a": "b"}})
    assert '"other" had the quota "team"' in terraform.destroy().warnings
    detached = enterprise.find(NAMESPACE, "other")
    assert (detached["Quota"], detached["Meta"]) == ("", {"a": "b"})


def outdate_the_list_of_namespaces(enterprise, last_write):
    """Make the writes to a namespace land between the listing and its reply."""
    admit, listed, written = enterprise.admit, threading.Event(), threading.Event()

    def in_order(request):
        if request.matches("(PUT|DELETE) /v1/namespace.*"):
            assert listed.wait(60)
        action = admit(request)
        if request.matches(last_write):
            written.set()
        elif request.matches("GET /v1/namespaces"):
            listed.set()
            assert written.wait(60)
        return action

    enterprise.admit = in_order


@pytest.mark.parametrize("action", [UPDATE, DELETE])
def test_deleting_a_quota_undoes_no_change_to_a_namespace(terraform, enterprise, action):
    quota = terraform.resource("nomad_quota_specification")
    namespace = terraform.resource("nomad_namespace")
    quota.configure(name="small", limits=SMALL)
    namespace.configure(name="team", quota="small")  # a literal, so Terraform orders nothing
    terraform.apply({quota.address: CREATE, namespace.address: CREATE})

    quota.remove()
    if action == UPDATE:
        namespace.configure(name="team", description="Edited")
    else:
        namespace.remove()
    method = "PUT" if action == UPDATE else "DELETE"
    outdate_the_list_of_namespaces(enterprise, f"{method} /v1/namespace.*")
    terraform.apply({quota.address: DELETE, namespace.address: action})
    left = {each["Name"]: each.get("Description") for each in enterprise.objects.values()}
    assert left == ({"team": "Edited"} if action == UPDATE else {})


@pytest.mark.covers("nomad_sentinel_policy", "lifecycle", "import", "deleted_outside")
def test_sentinel_policy(terraform, enterprise):
    policy = terraform.resource("nomad_sentinel_policy", scope="submit-job")
    lax = {"name": "rule", "enforcement_level": "advisory", "policy": "main = true\n"}
    policy.apply(CREATE, description="First", **lax)
    printed = " ".join(as_nomad_reads(enterprise, "sentinel", "read", "rule").split())
    assert printed == (
        "Name = rule Scope = submit-job Enforcement Level = advisory Description = First "
        "Policy: main = true"
    )
    policy.configure(description="First", **lax | {"policy": "\ufeff  main = true\r\n\r\n"})
    policy.verify_import("rule")
    policy.apply(UPDATE, name="rule", enforcement_level="hard-mandatory", policy="main = false")
    assert enterprise.objects.pop("/v1/sentinel/policy/rule") == {
        "Name": "rule",
        "Description": "",
        "Scope": "submit-job",
        "EnforcementLevel": "hard-mandatory",
        "Policy": "main = false",
    }
    policy.verify_gone()


def test_namespace_and_pool_settings(terraform, enterprise):
    theirs = {"Default": "vault-b", "Allowed": None, "Denied": ["vault-a"]}
    enterprise.store("/v1/namespace", {"Name": "team", "VaultConfiguration": theirs})
    namespace, pool = terraform.resource("nomad_namespace"), terraform.resource("nomad_node_pool")
    namespace.configure(
        name="team",
        quota="small",
        node_pool_config={"allowed": ["gpu"], "denied": []},
        consul_config={"default": "default"},
    )
    pool.configure(name="gpu", scheduler_config={"memory_oversubscription": "disabled"})
    terraform.apply({namespace.address: CREATE, pool.address: CREATE})
    stored = json.loads(as_nomad_reads(enterprise, "namespace", "inspect", "team"))
    assert stored["NodePoolConfiguration"] == {
        "Default": "default",
        "Allowed": ["gpu"],
        "Denied": None,
    }
    assert (stored["Quota"], stored["VaultConfiguration"]) == ("small", theirs)
    scheduler = enterprise.find(POOL, "gpu")["SchedulerConfiguration"]
    assert scheduler == {"MemoryOversubscriptionEnabled": False, "SchedulerAlgorithm": ""}

    terraform.declare("data", "nomad_namespace", "this", name="team")
    terraform.declare("data", "nomad_node_pools", "this")
    terraform.declare("data", "nomad_node_pool", "this", name="gpu")
    namespace.apply(UPDATE, name="team", quota="small")
    read = terraform.state("data.nomad_namespace.this")
    vault = {"default": "vault-b", "allowed": [], "denied": ["vault-a"]}
    assert (read["quota"], read["vault_config"]) == ("small", [vault])
    (listed,) = terraform.state("data.nomad_node_pools.this")["node_pools"]
    for read in (listed, terraform.state("data.nomad_node_pool.this")):
        assert read["scheduler_config"] == [
            {"scheduler_algorithm": "", "memory_oversubscription": "disabled"}
        ]
    stored = enterprise.find(NAMESPACE, "team")
    assert stored["NodePoolConfiguration"]["Allowed"] is None
    assert stored["VaultConfiguration"] == theirs


@pytest.mark.example("resources/nomad_quota_specification")
@pytest.mark.example("resources/nomad_sentinel_policy")
def test_examples(example, enterprise):
    example()
    assert enterprise.find(NAMESPACE, "sandbox")["Quota"] == "small"
    assert enterprise.find(QUOTA, "small")["Limits"][0]["RegionLimit"]["CPU"] == 4000
    assert enterprise.find(POLICY, "few-instances")["Policy"].startswith("main = rule")


def test_the_reference_says_what_is_untested():
    resources = (QuotaSpecification, SentinelPolicy, Namespace, NodePool)
    for model in (*resources, NamespaceLookup, NodePoolLookup, NodePools):
        words = " ".join(model.__doc__.split())
        assert "not been tested against a real Enterprise cluster" in words, model
