"""The guide's commands, as a shell runs them."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from acceptance.support.jobspecs import idle
from acceptance.support.workspace import Workspace
from tools import ROOT
from tools.bundle import SOURCES
from tools.dev_agent import Agent
from tools.programs import program

GUIDE = (ROOT / "docs/guides/adopting.md").read_text()


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)


@pytest.mark.slow
def test_every_command(tmp_path, cli_configuration):
    def shell(script, folder, status=0):
        # The tests' mirror has the provider under the Go provider's address.
        functions = f"""set -e
            terraform() {{ echo yes | {shlex.quote(str(program("terraform")))} "$@"; }}
            terraform-provider-nomad() {{
                {shlex.quote(sys.executable)} -m nomad_provider "$@" --source hashicorp/nomad
            }}
        """
        command = ["bash", "-c", functions + script]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    export, check, append = blocks("shell")
    module = tmp_path / "cluster"
    with Agent() as agent:
        environment = Workspace(module, program("terraform"), agent, cli_configuration).environment
        environment["PYTHONPATH"] = os.pathsep.join(map(str, SOURCES))
        agent.run_job(idle("web"))
        assert "1 imported, 0 added, 0 changed" in shell(export, tmp_path)
        assert "Nothing to adopt" in shell(check, module)

        agent.put("/v1/namespace", body={"Name": "team"})
        agent.put("/v1/var/db", namespace="team", body={"Items": {"a": "b"}})
        agent.run_job(idle("cache", job='namespace = "team"'))
        found = json.loads(shell(f"{check.strip()} --json", module, status=3))
        for key, shown in json.loads(*blocks("json")).items():
            assert [each for each in shown if each not in found[key]] == []
        assert "2 imported, 0 added, 0 changed" in shell(append, module)
        assert "Nothing to adopt" in shell(check, module)

        (module / "find.tfquery.hcl").write_text(*blocks("terraform"))
        shell(re.search("`(terraform query .*?)`", GUIDE)[1], module)
        assert 'job \\"web\\"' in (module / "web.tf").read_text()
