import json
import re
import zlib

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from acceptance.reference.objects.volumes import csi_volume
from acceptance.support.witness import unmatched_keys
from nomad_schemas.allocations import Allocation
from nomad_schemas.node import ListedNode, Node
from nomad_schemas.service import Registration
from tools.dev_agent import wait_for
from tools.fault_proxy import Answer, FaultProxy

SHOP = """
job "shop" {
  namespace = "shop"
  group "web" {
    count = 2
    scaling {
      min = 1
      max = 5
      policy {
        target = 70
        query  = "a < b"
      }
    }
    network {
      port "http" {}
    }
    service {
      provider = "nomad"
      name     = "storefront"
      port     = "http"
      tags     = ["z", "a", "m"]
    }
    service {
      provider = "nomad"
      name     = "basket"
    }
    task "web" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
"""
HEALTHY = {
    "controller_required": "true",
    "controllers_healthy": "1",
    "controllers_expected": "1",
    "nodes_healthy": "1",
    "nodes_expected": "1",
}
EXAMPLES = (
    "allocations datacenters deployments jwks namespace namespaces node node_pool node_pools nodes "
    "plugins regions scaling_policies scaling_policy scheduler_config service services variable "
    "volumes"
)


def every_example(test):
    for kind in EXAMPLES.split():
        test = pytest.mark.example(f"data-sources/nomad_{kind}")(test)
    return test


class SmallPages(FaultProxy):
    """Has Nomad page every list that it can, one item at a time."""

    def admit(self, request):
        if "choose" not in request.query:
            request.target += f"{'&' if request.query else '?'}per_page=1"
        return super().admit(request)


@pytest.fixture(scope="module")
def shop(nomad, csi_root):
    """A namespace with a running job."""
    nomad.put("/v1/namespace", body={"Name": "shop", "Meta": {"a": "b"}, "Capabilities": {}})
    nomad.run_job(SHOP)
    wait_for(lambda: len(nomad.get("/v1/service/basket", namespace="shop")) == 2, "the services")
    wait_for(
        lambda: (
            [each["ClientStatus"] for each in nomad.live_allocations("shop", "shop")]
            == ["running"] * 2
        ),
        "the tasks",
    )
    yield
    nomad.purge_job("shop", namespace="shop")
    wait_for(lambda: not nomad.live_allocations(namespace="shop"), "the tasks to end")
    nomad.delete("/v1/namespace/shop")


def read_all(terraform, **sources):
    """Read data sources, given as LABEL=(TYPE, arguments), in one run."""
    for label, (kind, arguments) in sources.items():
        terraform.declare("data", f"nomad_{kind}", label, **arguments)
    terraform.try_apply().succeeded()
    return {label: terraform.state(f"data.nomad_{k}.{label}") for label, (k, _) in sources.items()}


def crc(text):
    return str(zlib.crc32(text.encode()))


@every_example
def test_examples(example, terraform, nomad, shop):
    terraform.environment["NOMAD_NAMESPACE"] = "shop"
    nomad.put("/v1/var/shared/registry", body={"Items": {"user": "robot"}})
    with csi_volume(nomad, "listed"):
        outputs = example(node_id=nomad.node_id).outputs
    nomad.delete("/v1/var/shared/registry")
    assert load_pem_public_key(outputs.pop("verification_keys")[0].encode()).key_size >= 2048
    assert [re.sub(r"\d+$", "", each) for each in outputs.pop("storefront_addresses")] == [
        "127.0.0.1:"
    ] * 2
    assert sorted(outputs.pop("shop_allocations")) == ["shop.web[0]", "shop.web[1]"]
    for output, member in {
        "namespaces": "shop",
        "node_pools": "all",
        "plugins": "hostpath",
        "services": "basket",
        "volumes": "listed",
        "healthy_drivers": "raw_exec",
    }.items():
        assert member in outputs.pop(output)
    assert outputs == {
        "datacenters": ["dc1"],
        "description": "Default node pool.",
        "most_instances": 5,
        "namespace_description": "Default shared namespace",
        "ready_nodes": [nomad.node_id],
        "regions": ["global"],
        "registry_user": "robot",
        "scaled_groups": ["web"],
        "scheduler_algorithm": "binpack",
        "shop_deployments": ["0"],
    }
    read = {
        resource["type"].removeprefix("nomad_"): resource["instances"][0]["attributes"]
        for resource in terraform.stored()["resources"]
    }
    (deployment,) = read["deployments"]["deployments"]
    assert deployment.pop("ID") == nomad.get("/v1/job/shop/deployment", namespace="shop")["ID"]
    assert deployment.pop("StatusDescription").startswith("Deployment ")
    assert deployment.pop("Status") in ("running", "successful")
    assert deployment == {"JobID": "shop", "JobVersion": "0"}
    assert {"id": "hostpath", "provider": "dir.test", **HEALTHY} in read["plugins"]["plugins"]
    assert read["namespaces"]["namespaces"][-1] == "default", "the oldest comes last"
    ids = {kind: attributes.get("id") for kind, attributes in read.items()}
    for kind in ("datacenters", "jwks", "scaling_policies", "scheduler_config"):
        assert re.fullmatch(r"terraform-\w{26}", ids[kind])
    for kind in ("deployments", "namespaces", "regions"):
        assert ids[kind] == f"{nomad.address}/{kind}"
    for kind in ("plugins", "volumes"):
        assert ids[kind] == f"{nomad.address}/v1/{kind}"
    assert ids["namespace"] == f"{nomad.address}/namespace/default"
    assert ids["nodes"] == crc('Status == "ready"falsefalse')
    assert (ids["node"], ids["variable"]) == (nomad.node_id, "shared/registry@default")


@pytest.mark.core
def test_paged_lists_are_complete_and_ordered(terraform, nomad, shop):
    in_shop = {"namespace": "shop"}
    (policy,) = nomad.get("/v1/scaling/policies", **in_shop)
    with (
        SmallPages(nomad) as proxy,
        csi_volume(nomad, "a-older", **in_shop) as external_id,
        csi_volume(nomad, "b-newer", **in_shop),
    ):
        terraform.use(proxy)
        read = read_all(
            terraform,
            allocations=("allocations", in_shop),
            pools=("node_pools", {"filter": 'Name == "all" or Name == "default"'}),
            namespace=("namespace", {"name": "shop"}),
            service=("service", {"service_name": "storefront", **in_shop}),
            chosen=("service", {"service_name": "storefront", "choose": "1|key", **in_shop}),
            absent=("service", {"service_name": "absent"}),
            services=("services", in_shop),
            volumes=("volumes", in_shop),
            everywhere=("volumes", {"namespace": "*", "plugin_id": "hostpath"}),
            elsewhere=("volumes", {"plugin_id": "other", **in_shop}),
            policy=("scaling_policy", {"id": policy["ID"]}),
            no_policy=("scaling_policy", {"id": nomad.node_id}),
        )
        assert proxy.seen(r"GET /v1/allocations\?.*next_token=.+")

    allocations = nomad.get("/v1/allocations", **in_shop)
    assert unmatched_keys(Allocation, allocations[0]) == []
    assert [(each["id"], each["create_time"]) for each in read["allocations"]["allocations"]] == [
        (each["ID"], each["CreateTime"]) for each in allocations
    ]
    assert read["allocations"]["id"] == "0"
    assert [pool["name"] for pool in read["pools"]["node_pools"]] == ["all", "default"]
    assert read["namespace"]["meta"] == {"a": "b"}
    assert read["namespace"]["capabilities"][0]["enabled_task_drivers"] == []

    registrations = nomad.get("/v1/service/storefront", **in_shop)
    assert unmatched_keys(Registration, registrations[0]) == []
    assert [(each["port"], each["tags"]) for each in read["service"]["registrations"]] == [
        (each["Port"], ["z", "a", "m"]) for each in registrations
    ]
    assert len(read["chosen"]["registrations"]) == 1
    assert (read["absent"]["registrations"], read["absent"]["namespace"]) == ([], "default")
    assert read["services"]["services"] == [
        {"name": "basket", "namespace": "shop", "tags": []},
        {"name": "storefront", "namespace": "shop", "tags": ["a", "m", "z"]},
    ]

    newer, older = read["volumes"]["volumes"]
    assert older == {
        "id": "a-older",
        "name": "a-older",
        "namespace": "shop",
        "external_id": external_id,
        "access_mode": "",
        "attachement_mode": "",
        "schedulable": "true",
        "plugin_id": "hostpath",
        "plugin_provider": "dir.test",
        **HEALTHY,
    }
    assert (read["everywhere"]["volumes"][0], read["elsewhere"]["volumes"]) == (newer, [])
    assert read["policy"]["policy"] == r'{"query":"a \u003c b","target":70}'
    assert read["no_policy"]["max"] is None


def test_nodes(terraform, proxy):
    document = proxy.get("/v1/node/{}", proxy.node_id)
    (stub,) = proxy.get("/v1/nodes", os="true", resources="true")
    unmatched = unmatched_keys(Node, document) + unmatched_keys(ListedNode, stub)
    assert [key for key in unmatched if not key.startswith("Network.")] == []  # omitted if empty
    # What the agent's only node lacks.
    gpus = {"Vendor": "acme", "Type": "gpu", "Name": "g1", "Instances": [{}, {}]}
    document["NodeResources"]["Devices"] = [gpus]
    document["HostVolumes"] = {name: {"Path": f"/{name}", "ReadOnly": True} for name in "ba"}
    proxy.inject(Answer(200, json.dumps(document)), f"GET /v1/node/{proxy.node_id}")
    read = read_all(
        terraform,
        node=("node", {"node_id": proxy.node_id}),
        full=("nodes", {"os": True, "resources": True, "prefix": proxy.node_id[:4]}),
        plain=("nodes", {}),
    )
    node, (full,), (plain,) = read["node"], read["full"]["nodes"], read["plain"]["nodes"]
    assert [(each["name"], each["path"]) for each in node["host_volumes"]] == [
        ("a", "/a"),
        ("b", "/b"),
    ]
    (resources,) = node["node_resources"]
    assert resources["devices"] == [{"vendor": "acme", "type": "gpu", "name": "g1", "count": 2}]
    loopback = {"device": "lo", "cidr": "127.0.0.1/32", "ip": "127.0.0.1", "mode": "host"}
    assert loopback in resources["networks"]
    assert resources["memory"] == [{"memory_mb": 65536}]
    assert node["reserved_resources"][0]["networks"] == {"reserved_host_ports": ""}
    assert full["node_resources"] == [resources | {"devices": []}]
    assert (list(full["attributes"]), full["drivers"]) == (["os.name"], node["drivers"])
    assert (plain["node_resources"], plain["attributes"]) == ([], {})


def test_datacenters(terraform, proxy):
    nodes = [("eu-2", "ready"), ("eu-1", "down"), ("us-1", "ready"), ("eu-2", "down")]
    listed = json.dumps([{"Datacenter": name, "Status": status} for name, status in nodes])
    proxy.inject(Answer(200, listed), "GET /v1/nodes", times=2)
    read = read_all(
        terraform,
        europe=("datacenters", {"prefix": "eu"}),
        live=("datacenters", {"ignore_down_nodes": True}),
    )
    assert read["europe"]["datacenters"] == ["eu-1", "eu-2"]
    assert read["live"]["datacenters"] == ["eu-2", "us-1"]


def test_a_missing_object_is_named(terraform):
    gone = "00000000-0000-0000-0000-000000000000"
    terraform.declare("data", "nomad_namespace", "this", name="no-namespace")
    terraform.declare("data", "nomad_node_pool", "this", name="no-pool")
    terraform.declare("data", "nomad_node", "this", node_id=gone)
    terraform.declare("data", "nomad_variable", "this", path="no/data")
    terraform.declare("ephemeral", "nomad_variable", "this", path="no/secret")
    terraform.try_plan().failed(
        "no-namespace", "no-pool", gone, "no/data@default", "no/secret@default"
    )
