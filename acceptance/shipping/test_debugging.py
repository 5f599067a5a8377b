import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from acceptance.shipping.user import READ_POOL, assert_reads_nomad
from tools import ROOT

REQUEST = "GET /v1/node/pool/all"


@pytest.mark.both_clis
def test_a_plan_reattaches_to_a_running_provider(user, cli_name):
    paths = f"{ROOT / 'provider'}:{ROOT / 'schemas'}"
    with subprocess.Popen(
        [sys.executable, "-m", "nomad_provider", "--debug"],
        env={**user.environment, "PYTHONPATH": paths, "TF_LOG": "debug"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as provider:
        try:
            line = next(line for line in provider.stdout if line.startswith("export "))
            variable, _, value = shlex.split(line)[1].partition("=")
            user.environment[variable] = value
            assert_reads_nomad(user.workspace(cli_name, READ_POOL))
            assert provider.poll() is None
            provider.send_signal(signal.SIGINT)
            _, log = provider.communicate(timeout=60)
        finally:
            provider.kill()
    assert provider.returncode == 0
    assert REQUEST in log
    assert not any(Path(server["Addr"]["String"]).exists() for server in json.loads(value).values())


@pytest.mark.parametrize(("level", "shown"), [("DEBUG", True), ("warn", False)])
def test_logs_follow_tf_log(terraform, nomad, level, shown):
    terraform.write(READ_POOL)
    terraform.environment["TF_LOG"] = level
    output = terraform.plan().output
    lines = [line for line in output.splitlines() if REQUEST in line]
    assert bool(lines) == shown
    assert all("[DEBUG]" in line and "status=200" in line for line in lines)
    assert nomad.token not in output
