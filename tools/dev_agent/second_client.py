"""A second client beside a dev agent, so that work has somewhere to move."""

import subprocess
from contextlib import contextmanager, suppress

import requests

from tools.dev_agent import _LOOPBACK, HERE, clean_environment, free_ports, wait_for
from tools.dev_agent.processes import leaving_no_tasks


@contextmanager
def second_client(agent, node_pool="default"):
    """Yield the new node's ID. At the end, all of the agent's jobs are stopped."""
    folder = agent.folder / "second"
    folder.mkdir()
    (port,) = free_ports(1)
    (folder / "client.hcl").write_text(
        f'name = "second"\ndata_dir = "{folder}"\nports {{ http = {port} }}\n'
        'advertise {\n http = "127.0.0.1"\n rpc = "127.0.0.1"\n serf = "127.0.0.1"\n}\n'
        f"acl {{ enabled = {'true' if agent.token else 'false'} }}\n"
        f'client {{\n enabled = true\n servers = ["127.0.0.1:{agent.rpc_port}"]\n'
        f' network_interface = "{_LOOPBACK}"\n node_pool = "{node_pool}"\n}}\n'
    )
    configs = (HERE / "nomad-dev.hcl", folder / "client.hcl")
    with (folder / "client.log").open("w") as log:
        process = subprocess.Popen(
            [agent.binary, "agent", *(f"-config={config}" for config in configs)],
            env=clean_environment(),
            stdout=log,
            stderr=log,
            start_new_session=True,
        )

    def ready():
        if process.poll() is not None:
            raise RuntimeError(f"Nomad exited:\n{(folder / 'client.log').read_text()}")
        nodes = (node for node in agent.get("/v1/nodes") if node["Name"] == "second")
        return next((node["ID"] for node in nodes if node["Status"] == "ready"), None)

    try:
        yield wait_for(ready, "the second client")
    finally:
        # Unlike a dev agent, a client leaves its tasks running when it exits.
        with suppress(requests.RequestException, TimeoutError):
            agent._stop_jobs()
        with leaving_no_tasks(process):
            process.kill()
            process.wait()
