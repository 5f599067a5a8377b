import json
import os
import shlex
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from acceptance.support.user import READ_POOL, assert_reads_nomad
from tools import ROOT
from tools.dev_agent import wait_for
from tools.fault_proxy import HANG, FaultProxy

REQUEST = "GET /v1/node/pool/all"
ALIAS = """
provider "nomad" {
  alias   = "%(pool)s"
  address = "%(address)s"
}
data "nomad_node_pool" "%(pool)s" {
  provider = nomad.%(pool)s
  name     = "%(pool)s"
}
"""


@pytest.fixture
def debugged(user):
    """The provider under `--debug`, which the user's commands attach to."""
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
            yield provider
        finally:
            provider.terminate()


@pytest.mark.both_clis
def test_a_plan_reattaches_to_a_running_provider(user, debugged, cli_name):
    servers = json.loads(user.environment["TF_REATTACH_PROVIDERS"]).values()
    (folder,) = {Path(server["Addr"]["String"]).parent for server in servers}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert_reads_nomad(user.workspace(cli_name, READ_POOL))
    assert debugged.poll() is None
    debugged.send_signal(signal.SIGINT)
    _, log = debugged.communicate(timeout=60)
    assert debugged.returncode == 0
    assert REQUEST in log
    assert "Traceback" not in log
    assert not folder.exists()


def test_each_provider_block_has_its_own_connections_until_the_run_ends(user, debugged, nomad):
    with FaultProxy(nomad) as first, FaultProxy(nomad) as second:
        proxies = {"all": first, "default": second}
        blocks = [ALIAS % {"pool": pool, "address": p.address} for pool, p in proxies.items()]
        user.workspace("terraform", "".join(blocks)).plan()
        for pool, proxy in proxies.items():
            assert [request.path for request in proxy.requests] == [f"/v1/node/pool/{pool}"]
        wait_for(lambda: not first.connections | second.connections, "connections to close", 20)


def hanging_plan(user, proxy):
    """Start a plan that waits for Nomad. Return its configuration, workspace and process."""
    configuration = f'provider "nomad" {{ address = "{proxy.address}" }}{READ_POOL}'
    waiting = proxy.inject(HANG, REQUEST)
    workspace = user.workspace("terraform", configuration)
    process = workspace.start("plan", "-json")
    wait_for(lambda: waiting.hits, "the request")
    return configuration, workspace, process


def test_an_interrupt_ends_only_its_own_run(user, debugged, proxy):
    configuration, interrupted, process = hanging_plan(user, proxy)
    assert_reads_nomad(user.workspace("terraform", configuration))
    os.killpg(process.pid, signal.SIGINT)
    interrupted.finish(process).failed("Interrupted")
    assert len(proxy.seen(REQUEST)) == 2  # it was not left to time out and try again
    assert_reads_nomad(interrupted)


def test_ending_it_lets_the_calls_under_way_reply(user, debugged, proxy):
    _, workspace, process = hanging_plan(user, proxy)
    debugged.terminate()
    workspace.finish(process).failed("Interrupted")
    _, log = debugged.communicate(timeout=60)  # until every child has closed the pipes
    assert debugged.returncode == 0
    assert "Traceback" not in log


@pytest.mark.parametrize(("level", "shown"), [("DEBUG", True), ("warn", False)])
def test_logs_follow_tf_log(terraform, nomad, level, shown):
    terraform.write(READ_POOL)
    terraform.environment["TF_LOG"] = level
    output = terraform.plan().output
    lines = [line for line in output.splitlines() if REQUEST in line]
    assert bool(lines) == shown
    assert all("[DEBUG]" in line and "status=200" in line for line in lines)
    assert nomad.token not in output
