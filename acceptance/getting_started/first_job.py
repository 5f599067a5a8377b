"""Install a zip, and run a job with it, as a new user would. It needs only the standard library.

The release workflow runs this on Windows, where the other tests' tools do not work. It installs in
the user's own mirror, so run it only on a machine, or with a home folder, that is thrown away.

    python first_job.py ZIP NOMAD TERRAFORM
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

AGENT_SETTINGS = Path(__file__).resolve().parents[2] / "tools/dev_agent/nomad-dev.hcl"
LOOPBACK = {"win32": "Loopback Pseudo-Interface 1", "darwin": "lo0"}.get(sys.platform, "lo")
FOREIGN_PREFIXES = ("NOMAD_", "TF_", "CONSUL_", "VAULT_")
CONFIGURATION = """
terraform {
  required_providers {
    nomad = { source = "localhost/local/nomad" }
  }
}
resource "nomad_job" "first" {
  jobspec = file("job.hcl")
  hcl2 {
    allow_fs = true
  }
}
"""
JOBSPEC = """
job "first" {
  type = "batch"
  group "main" {
    task "version" {
      driver = "raw_exec"
      config {
        command = file("command.txt")
        args    = ["version"]
      }
    }
  }
}
"""


def read(path):
    with suppress(OSError):
        url = os.environ["NOMAD_ADDR"] + path
        return json.load(build_opener(ProxyHandler({})).open(url, timeout=30))
    return []


def wait_for(path, field, value):
    deadline = time.monotonic() + 180
    while not any(each[field] == value for each in read(path)):
        if time.monotonic() > deadline:
            sys.exit(f"Nothing in {path} became {value}: {read(path)}")
        time.sleep(0.5)


@contextmanager
def agent(nomad, folder):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        http, rpc, serf = (each.getsockname()[1] for each in held)
    (own := folder / "agent.hcl").write_text(
        f"ports {{\n http = {http}\n rpc = {rpc}\n serf = {serf}\n}}\n"
        f'client {{ network_interface = "{LOOPBACK}" }}\n'
    )
    os.environ["NOMAD_ADDR"] = f"http://127.0.0.1:{http}"
    command = [nomad, "agent", "-dev", f"-config={AGENT_SETTINGS}", f"-config={own}"]
    with subprocess.Popen(command) as process:
        try:
            wait_for("/v1/nodes", "Status", "ready")
            yield
        finally:
            process.terminate()


def unpack(file, folder):
    with ZipFile(file) as archive:
        for member in archive.infolist():
            Path(archive.extract(member, folder)).chmod(member.external_attr >> 16 & 0o777)
    return next(folder.glob("terraform-provider-nomad*"))


def main(zip_file, nomad, terraform, folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True)

    provider = unpack(zip_file, folder / "download")
    (folder / "main.tf").write_text(CONFIGURATION)
    (folder / "job.hcl").write_text(JOBSPEC)
    (folder / "command.txt").write_text(nomad)
    with agent(nomad, folder):
        run(provider, "install")
        run(terraform, "init")
        run(terraform, "apply", "-auto-approve")
        wait_for("/v1/job/first/allocations", "ClientStatus", "complete")
        run(terraform, "plan", "-detailed-exitcode")
        run(provider, "export", "exported", "--with-variables")
        run(terraform, "destroy", "-auto-approve")
        wait_for("/v1/jobs", "Stop", True)
        run(provider, "uninstall")


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(FOREIGN_PREFIXES)]:
        del os.environ[name]
    os.environ["CHECKPOINT_DISABLE"] = "1"
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(*map(os.path.abspath, sys.argv[1:]), Path(scratch))
