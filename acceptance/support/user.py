"""Somebody with an empty home folder, who has none of the harness's mirror or CLI settings."""

import re
import subprocess
import uuid

from acceptance.support.workspace import Workspace
from tools.dev_agent import clean_environment
from tools.programs import program

LOCK = ".terraform.lock.hcl"
READ_POOL = """
data "nomad_node_pool" "all" { name = "all" }
output "pool" { value = data.nomad_node_pool.all.description }
"""


def printed_block(name, output):
    """Return a top-level HCL block that a command printed."""
    return re.search(rf"^{name} {{$.*?^}}$", output, re.MULTILINE | re.DOTALL)[0] + "\n"


def init(workspace, *flags):
    return workspace.run("init", "-no-color", *flags)


def assert_reads_nomad(workspace):
    """Plan a configuration that holds READ_POOL."""
    assert "Node pool with all nodes" in workspace.run("plan", "-no-color").succeeded().output


class User:
    def __init__(self, folder, agent, proxy):
        self.folder, self.agent = folder, agent
        self.home = folder / "the user's home"
        self.home.mkdir()
        self.environment = clean_environment(
            HOME=str(self.home),
            XDG_CONFIG_HOME=str(self.home / "config"),
            XDG_CACHE_HOME=str(self.home / "cache"),
            XDG_DATA_HOME=str(self.home / "data"),
            XDG_DATA_DIRS=str(self.home / "shared"),
            HTTPS_PROXY=proxy,
            NO_PROXY="localhost,127.0.0.1",
            NOMAD_ADDR=agent.address,
            NOMAD_TOKEN=agent.token,
        )

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.home, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def workspace(self, cli_name, configuration):
        folder = self.folder / f"{cli_name}-{uuid.uuid4().hex[:6]}"
        folder.mkdir()
        workspace = Workspace(folder, program(cli_name), self.agent, "")
        workspace.environment = self.environment
        workspace.write(configuration)
        return workspace
