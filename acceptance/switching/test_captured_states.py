"""States that four releases of the Go provider really wrote plan nothing, and write nothing.

Their cluster is gone. So this provider applies the same configuration to a new one, and the IDs
that Nomad makes up are put into the captured state. All else in it stays as it was written.
"""

import json
import re

import pytest

from acceptance.support import UPDATE
from acceptance.switching import WRITES
from acceptance.switching.go_states import CAPTURED
from acceptance.volume_safety.support import new_disk
from tools.dev_agent import Agent
from tools.fault_proxy import FaultProxy

MADE_BY_NOMAD = ("id", "secret_id", "node_id", "host_path")


def instances(state):
    return {
        (resource["type"], resource["name"], instance.get("index_key")): instance["attributes"]
        for resource in state["resources"]
        for instance in resource["instances"]
    }


def in_this_cluster(captured, applied):
    """Return a captured state's text with the IDs of a state that was applied here."""
    made = instances(applied)
    new_values = {
        json.dumps(attributes[name]): json.dumps(made[key][name])
        for key, attributes in instances(json.loads(captured)).items()
        for name in MADE_BY_NOMAD
        if name in attributes
    }
    return re.sub("|".join(map(re.escape, new_values)), lambda old: new_values[old[0]], captured)


@pytest.mark.parametrize(
    ("release", "cli_name"),
    [
        pytest.param("1.4.20", "terraform", marks=pytest.mark.slow),
        pytest.param("2.4.0", "terraform", marks=pytest.mark.slow),
        pytest.param("2.5.2", "tofu", marks=pytest.mark.slow),
        ("2.6.1", "terraform"),
    ],
)
def test_switch(new_workspace, running_provider, tmp_path, release, cli_name):
    terraform = new_workspace(cli_name, tmp_path / "workspace")
    terraform.attach(running_provider)
    (terraform.folder / "required.tf").unlink()
    configuration = (CAPTURED / release / "main.tf").read_text()
    configuration = configuration.replace("    enabled = true\n", "")  # as the guide says
    terraform.write(configuration.replace('"/srv"', f'"{tmp_path}"'))
    captured = (CAPTURED / release / "state.json").read_text()

    # The names are fixed, and the scheduler's settings are the whole cluster's.
    with Agent() as agent, FaultProxy(agent) as proxy:
        terraform.use(proxy)
        csi_root = agent.start_csi_plugin()
        for disk in ("ext-reg", "ext-oldreg"):
            new_disk(csi_root, disk)
        terraform.try_apply().succeeded()
        state = in_this_cluster(captured, terraform.stored())
        terraform.state_file.write_text(state.replace("registry.terraform.io", terraform.host))

        proxy.requests.clear()
        # Release 2.4.0 stored Nomad's word "redacted" in place of the client secret.
        expected = {"nomad_acl_auth_method.oidc": UPDATE} if release == "2.4.0" else {}
        # Without a refresh, Terraform also shows updates that only mark values as sensitive.
        unrefreshed = terraform.planned("-refresh=false")
        assert {a for a, c in unrefreshed.items() if c["before"] != c["after"]} == set(expected)
        assert terraform.try_apply().succeeded().actions == expected
        assert [write.path for write in proxy.seen(WRITES)] == (
            ["/v1/acl/auth-method/oidc"] if expected else []
        )

        agent.put("/v1/jobs", body={"Job": agent.get("/v1/job/min") | {"Priority": 51}})
        assert terraform.plan().actions == {"nomad_job.min": UPDATE}
