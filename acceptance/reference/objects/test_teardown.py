import json

import pytest

from acceptance.reference.objects.volumes import csi_volume
from acceptance.support import CREATE
from tools.fault_proxy import Answer

JOB = """
job "web" {
  namespace = "%s"
  node_pool = "%s"
  group "web" {
    task "web" {
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "trap 'sleep 2; exit' INT; sleep 600 & wait"]
      }
    }
  }
}
"""
TEAM = """
resource "nomad_namespace" "team" {
  name = var.name
}

resource "nomad_node_pool" "team" {
  name = var.name
}

resource "nomad_acl_policy" "team" {
  name      = var.name
  rules_hcl = "namespace \\"${nomad_namespace.team.name}\\" { policy = \\"write\\" }"
}

resource "nomad_variable" "team" {
  namespace = nomad_namespace.team.name
  path      = "nomad/jobs/web"
  items     = { greeting = "hello" }
}

resource "nomad_job" "pooled" {
  jobspec = format(file("job.hcl"), nomad_namespace.team.id, nomad_node_pool.team.name)
}

resource "nomad_job" "running" {
  jobspec = replace(format(file("job.hcl"), nomad_namespace.team.name, "default"), "web", "api")
}

variable "name" {}
"""


@pytest.mark.core
def test_a_team_goes_up_in_one_apply_and_down_in_one_destroy(terraform, nomad, name):
    terraform.write(TEAM)
    terraform.write(JOB, "job.hcl")
    terraform.environment["TF_VAR_name"] = name
    types = ("namespace", "node_pool", "acl_policy", "variable")
    addresses = [*(f"nomad_{kind}.team" for kind in types), "nomad_job.pooled", "nomad_job.running"]
    terraform.apply(dict.fromkeys(addresses, CREATE))
    assert nomad.get("/v1/job/web", namespace=name)["NodePool"] == name
    assert nomad.live_allocations("api", name)
    terraform.destroy()


def test_what_blocks_a_delete_is_named(terraform, proxy, csi_root, name):
    for kind in ("nomad_namespace", "nomad_node_pool"):
        terraform.declare("resource", kind, "this", name=name, timeouts={"delete": "1s"})
    terraform.try_apply().succeeded()
    proxy.run_job(JOB % (name, name))
    proxy.put("/v1/var/left/behind", namespace=name, body={"Items": {"a": "1"}})
    # The agent's only node cannot change its pool.
    proxy.inject(Answer(200, json.dumps(proxy.get("/v1/nodes"))), "GET /v1/node/pool/.*/nodes")
    with csi_volume(proxy, "disk", namespace=name):
        terraform.try_apply("-destroy").failed(
            "The namespace is still in use",
            "Jobs: web\nVariables: left/behind\nVolumes: disk\n",
            "The node pool is still in use",
            f"Jobs: web@{name}\n",
            f"({proxy.node_id}, ready)",
        )
    proxy.delete("/v1/var/left/behind", namespace=name)
    proxy.purge_job("web", namespace=name)


def test_a_built_in_pool_only_leaves_the_state(terraform, nomad):
    stored = {"id": "all", "name": "all"}
    terraform.seed_state("nomad_node_pool.all", stored)
    terraform.try_apply().succeeded()
    assert terraform.instance("nomad_node_pool.all") is None
    assert nomad.find("/v1/node/pool/all")
