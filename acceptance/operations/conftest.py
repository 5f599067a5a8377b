import json

import pytest

from acceptance.support.jobspecs import NO_RETRIES, jobspec
from tools.dev_agent import Agent
from tools.dev_agent.processes import own_task_ports
from tools.dev_agent.second_client import second_client
from tools.fault_proxy import FaultProxy


@pytest.fixture(scope="package")
def two_clients():
    """An agent of its own, since these tests drain its nodes. Each node has Consul."""
    with (
        own_task_ports() as first_ports,
        own_task_ports() as second_ports,
        Agent(consul=True, settings=first_ports) as agent,
        second_client(agent, settings=second_ports) as second,
    ):
        agent.nodes = (agent.node_id, second)
        yield agent


@pytest.fixture
def cluster(two_clients):
    """A proxy in front of that agent, whose nodes are empty and eligible."""
    for node in two_clients.nodes:
        two_clients.put("/v1/node/{}/drain", node, body={"MarkEligible": True})
    with FaultProxy(two_clients) as proxy:
        yield proxy
    two_clients.stop_jobs()  # after a purge, nothing would say when their tasks have ended
    for job in two_clients.get("/v1/jobs", namespace="*"):
        two_clients.purge_job(job["ID"], job["Namespace"])


@pytest.fixture
def terraform(terraform, cluster):
    terraform.use(cluster)
    yield terraform
    terraform.use(cluster.agent)


@pytest.fixture
def needs_actions(terraform, cli_name):
    version = json.loads(terraform.run("version", "-json").output)["terraform_version"]
    if cli_name == "tofu" or tuple(map(int, version.split(".")[:2])) < (1, 14):
        pytest.skip("actions came with Terraform 1.14")


@pytest.fixture
def backup(name, tmp_path):
    """A parameterized job that logs its `who` and its payload, and then runs the payload."""

    (log := tmp_path / "runs").touch()

    def text(rules='meta_required = ["who"]', block="", top=""):
        return jobspec(
            name,
            type="batch",
            script=f"echo $NOMAD_META_who >> {tmp_path}/runs; . $NOMAD_TASK_DIR/input",
            job=f"parameterized {{\n{rules}\n}}\n{block}",
            top=top,
            group=NO_RETRIES,
            task='dispatch_payload {\nfile = "input"\n}',
        ).replace("disabled = true", "max_files = 1")

    text.runs = lambda: log.read_text().split()
    return text
