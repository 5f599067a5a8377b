import os
import signal

import pytest

from tools.dev_agent import wait_for

UNPLACEABLE = """
job "%s" {
  type        = "system"
  datacenters = ["nowhere"]
  group "plugin" {
    task "plugin" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      csi_plugin {
        id   = "%s"
        type = "monolith"
      }
    }
  }
}
"""


@pytest.mark.core
@pytest.mark.example("data-sources/nomad_plugin")
def test_example(example, nomad, csi_root):
    terraform = example()
    assert terraform.outputs == {"storage_driver": "dir.test"}
    plugin = terraform.state("data.nomad_plugin.storage")
    assert plugin["nodes"] == [
        {"name": nomad.node_id, "healthy": True, "healthy_description": "healthy"}
    ]
    assert (plugin["id"], plugin["plugin_provider_version"]) == ("hostpath", "1.0")
    assert (plugin["controllers_healthy"], plugin["nodes_healthy"]) == (1, 1)


def test_none_of_none_is_not_healthy(terraform, nomad, name):
    nomad.run_job(UNPLACEABLE % (name, name))
    briefly = {"plugin_id": name, "timeouts": {"read": "1s"}}
    terraform.declare("data", "nomad_plugin", "healthy", wait_for_healthy=True, **briefly)
    terraform.declare("data", "nomad_plugin", "known", wait_for_registration=True, **briefly)
    terraform.declare("data", "nomad_plugin", "missing", plugin_id="absent")
    run = terraform.try_plan().failed("0 of 0 nodes healthy after 1 s", 'no plugin "absent"')
    assert len(run.errors.splitlines()) == 2
    nomad.purge_job(name)


def test_ctrl_c_ends_the_wait(terraform, proxy, name):
    terraform.declare("data", "nomad_plugin", "this", plugin_id=name, wait_for_registration=True)
    process = terraform.start("plan", "-json")
    wait_for(lambda: len(proxy.seen(f"GET /v1/plugin/csi/{name}")) > 1, "the wait")
    os.killpg(process.pid, signal.SIGINT)
    terraform.finish(process).failed("Interrupted")
