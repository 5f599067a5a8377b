"""examples/cluster, from no machines to none again."""

import json
import shutil
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager, suppress

import pytest
import requests

from acceptance.support import CREATE, DELETE, REPLACE
from tools import ROOT
from tools.dev_agent import HERE, Agent, free_ports, wait_for
from tools.programs import program

EXAMPLE = ROOT / "examples/cluster"
GREETING = "Hello from Nomad"
SOURCE = "localhost/local/nomad"


def test_it_names_the_provider_as_the_readme_installs_it():
    for file in (EXAMPLE / "main.tf", ROOT / "README.md"):
        assert f'source = "{SOURCE}"' in file.read_text()


def test_its_agents_have_the_dev_agents_settings():
    def settings(file):
        return file.read_text().partition("\n\n")[2]  # after the first comment

    assert "fingerprint.denylist" in settings(EXAMPLE / "loopback.hcl")
    assert settings(EXAMPLE / "loopback.hcl") == settings(HERE / "nomad-dev.hcl")


@pytest.fixture
def cluster(terraform):
    """The example's server, which the test only talks to. Leftover machines end with the test."""
    shutil.copytree(EXAMPLE, terraform.folder, dirs_exist_ok=True)
    (terraform.folder / "required.tf").unlink()
    main = (EXAMPLE / "main.tf").read_text()
    terraform.write(main.replace(SOURCE, "hashicorp/nomad"))  # the harness's mirror has that name
    ports = dict(zip(("http", "rpc", "serf"), free_ports(3), strict=True))
    server = Agent()
    server.address = f"http://127.0.0.1:{ports['http']}"
    terraform.environment.update(
        NOMAD_TOKEN=str(uuid.uuid4()),  # the example must ignore it
        TF_VAR_management_token=server.token,
        TF_VAR_server_ports=json.dumps(ports),
        TF_VAR_nomad=str(program("nomad")),
        TF_VAR_python=sys.executable,
    )
    yield server
    for name in machines(terraform):
        stop = [sys.executable, "machine.py", "stop", name]
        subprocess.run(stop, cwd=terraform.folder, check=True)
    terraform.state_file.unlink(missing_ok=True)


def machines(terraform):
    return {disk.name for disk in terraform.folder.glob("machines/*")}


def answering(cluster):
    """Return the IDs of the nodes on which a registered instance of the service answers."""
    nodes = []
    with requests.Session() as http:
        http.trust_env = False
        for instance in cluster.get("/v1/service/web", namespace="shop"):
            url = f"http://{instance['Address']}:{instance['Port']}"
            with suppress(requests.RequestException):
                if http.get(url, timeout=30).text == GREETING:
                    nodes.append(instance["NodeID"])
    return nodes


@contextmanager
def probing(cluster):
    """Yield a list that gets, several times a second, the number of instances that answer."""
    counts, done = [], threading.Event()

    def probe():
        while not done.wait(0.1):
            try:
                counts.append(len(answering(cluster)))
            except requests.RequestException:
                counts.append(0)

    thread = threading.Thread(target=probe)
    thread.start()
    try:
        yield counts
    finally:
        done.set()
        thread.join()


def node_names(cluster, node_ids):
    return {cluster.get("/v1/node/{}", node_id)["Name"] for node_id in node_ids}


def is_closed(cluster):
    try:
        cluster.get("/v1/status/leader")
    except requests.ConnectionError:
        return True
    return False


def fail_to_replace_the_clients(terraform):
    """Apply an image in which Nomad does not start."""
    terraform.write('resource "nomad_node_drain" "client" { timeout = "1s" }', "override.tf")
    broken = ("-var=image=broken", f"-var=nomad={shutil.which('false')}")
    terraform.try_apply(*broken).failed('Node "client-1-broken" was not ready')
    (terraform.folder / "override.tf").unlink()
    return {"client-1-broken", "client-2-broken"}


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.both_clis
@pytest.mark.example("cluster")
@pytest.mark.parametrize("address", ["known", "unknown"])
def test_build_replace_the_clients_and_destroy(terraform, cluster, address):
    if address == "known":
        terraform.environment["TF_VAR_address"] = cluster.address
        terraform.environment["TF_CLI_ARGS_apply"] = "-parallelism=1"
    old, new = ({f"client-1-{image}", f"client-2-{image}"} for image in ("v1", "v2"))

    run = terraform.try_apply().succeeded()
    assert (set(run.actions.values()), run.warnings) == ({CREATE}, "")
    serving = answering(cluster)
    assert len(serving) == 2
    assert node_names(cluster, serving) <= old
    terraform.assert_settled()

    terraform.environment["TF_VAR_image"] = "v2"
    with probing(cluster) as counts:
        broken = fail_to_replace_the_clients(terraform)
        assert sorted(answering(cluster)) == sorted(serving)
        terraform.apply(
            {
                **{f'terraform_data.client["{name}"]': DELETE for name in old | broken},
                **{f'terraform_data.client["{name}"]': CREATE for name in new},
                **{f"nomad_node_drain.client[{n}]": REPLACE for n in (0, 1)},
            }
        )
    assert min(counts) >= 1, counts
    assert machines(terraform) == {"server", *new}
    serving = answering(cluster)
    assert len(serving) == 2
    assert node_names(cluster, serving) <= new

    terraform.try_apply("-destroy").succeeded()
    assert (machines(terraform), terraform.stored()["resources"]) == (set(), [])
    wait_for(lambda: is_closed(cluster), "the server's end")


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.both_clis
def test_going_back_from_an_image_on_which_the_service_fails(terraform, cluster):
    hangs = "case ${node.unique.name} in *-bad) exec sleep 600;; esac; exec $0 $@"
    job = (EXAMPLE / "web.nomad.hcl").read_text().replace("var.python", '"/bin/sh"')
    job = job.replace('["-m"', f'["-c", "{hangs}", var.python, "-m"')
    terraform.write(
        job.replace("migrate {", 'migrate {\nhealthy_deadline = "15s"'), "web.nomad.hcl"
    )
    terraform.environment["TF_VAR_server_boot_seconds"] = "0"
    terraform.try_apply().succeeded()
    old = machines(terraform)

    with probing(cluster) as counts:
        terraform.try_apply("-var=image=bad").failed("was not healthy elsewhere", "was cancelled")
        assert machines(terraform) > old
        terraform.try_apply().succeeded()
    assert min(counts) >= 1, counts
    assert machines(terraform) == old
    wait_for(lambda: len(answering(cluster)) == 2, "both instances")
    nodes = (node for node in cluster.get("/v1/nodes") if node["Name"] in old)
    assert [node["SchedulingEligibility"] for node in nodes] == ["eligible"] * 2
    terraform.assert_settled()
