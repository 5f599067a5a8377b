"""A second client beside a dev agent, so that work has somewhere to move."""

import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tools.dev_agent import _LOOPBACK, HERE, clean_environment, free_ports, wait_for
from tools.dev_agent.processes import leaving_no_tasks


@contextmanager
def second_client(agent, node_pool="default", name="second", settings=""):
    """Yield the new node's ID. At the end, all of the agent's jobs are stopped."""
    folder = Path(tempfile.mkdtemp(prefix="client", dir=agent.folder))
    folder.chmod(0o755)
    known = {node["ID"] for node in agent.get("/v1/nodes")}
    (port,) = free_ports(1)
    (folder / "client.hcl").write_text(
        f'name = "{name}"\ndata_dir = "{folder}"\nports {{ http = {port} }}\n'
        'advertise {\n http = "127.0.0.1"\n rpc = "127.0.0.1"\n serf = "127.0.0.1"\n}\n'
        f"acl {{ enabled = {'true' if agent.token else 'false'} }}\n"
        f'client {{\n enabled = true\n servers = ["127.0.0.1:{agent.rpc_port}"]\n'
        f' network_interface = "{_LOOPBACK}"\n node_pool = "{node_pool}"\n'
        # As in a dev agent. On a fuller disk, a task's logs would go as soon as it ends.
        " gc_disk_usage_threshold = 99\n gc_inode_usage_threshold = 99\n}\n"
    )
    (folder / "consul.hcl").write_text(f"{agent.start_consul(folder)}\n")
    (folder / "settings.hcl").write_text(f"{settings}\n")
    own = (folder / f"{part}.hcl" for part in ("client", "consul", "settings"))
    configs = (HERE / "nomad-dev.hcl", *own)
    process = _start([agent.binary, "agent", *(f"-config={config}" for config in configs)])
    node_id = None

    def ready():
        if process.poll() is not None:
            raise RuntimeError(f"Nomad exited:\n{(folder / 'client.log').read_text()}")
        nodes = (
            node
            for node in agent.get("/v1/nodes")
            if node["Name"] == name and node["ID"] not in known
        )
        return next((node["ID"] for node in nodes if node["Status"] == "ready"), None)

    try:
        node_id = wait_for(ready, "the second client")
        agent.clients[node_id] = process
        yield node_id
    finally:
        process = agent.clients.get(node_id, process)
        if process.poll() is None:
            # Unlike a dev agent, a client leaves its tasks running when it exits.
            with suppress(requests.RequestException, TimeoutError):
                agent.stop_jobs()
            _kill(process)


def kill_client(agent, node_id):
    """End a further client and its tasks at once, as when its machine loses power.

    The servers call the node ready until the agent's `heartbeat_grace` has passed.
    """
    _kill(agent.clients[node_id])


def restart_client(agent, node_id):
    """Start a killed client again, as the same node."""
    agent.clients[node_id] = _start(agent.clients[node_id].args)


def _start(command):
    folder = Path(command[-1].removeprefix("-config=")).parent
    with (folder / "client.log").open("a") as log:
        return subprocess.Popen(
            command, env=clean_environment(), stdout=log, stderr=log, start_new_session=True
        )


def _kill(process):
    with leaving_no_tasks(process):
        process.kill()
        process.wait()
