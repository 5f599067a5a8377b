"""The process on Windows: what it loads, whom it serves and how it ends."""

import shutil
import subprocess
import sys

import pytest

from acceptance.installing.packaging import ports
from acceptance.installing.packaging.launch import SECONDS
from acceptance.installing.packaging.test_zip import IMPORT_EACH, modules_to_import
from acceptance.installing.windows.wine import TARGET
from acceptance.support import CREATE
from acceptance.support.jobspecs import env, idle
from nomad_provider import __version__
from tools import ROOT
from tools.dev_agent import wait_for

pytestmark = pytest.mark.core

IDENTITY = ports.cli_identity()
IN_A_CONSOLE = """
import subprocess, sys
command = [sys.executable, "-B", "-c", open("parent.py").read(), *sys.argv[1:]]
done = subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
print((done.stdout + done.stderr).decode().strip())
"""
# It outlives Ctrl-C, as a CLI does. The end of an ordinary program shows that the event arrived.
INTERRUPTING_PARENT = """
import os, signal, subprocess, sys
os.environ["TF_PLUGIN_MAGIC_COOKIE"] = sys.argv[2]
pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
provider = subprocess.Popen(sys.argv[1], **pipes)
assert provider.stdout.readline().startswith(b"1|6|tcp|")
sleep = "import time; print(flush=True); time.sleep(90)"
ordinary = subprocess.Popen([sys.executable, "-B", "-c", sleep], **pipes)
ordinary.stdout.readline()
signal.signal(signal.SIGINT, lambda *_: None)
os.kill(0, signal.CTRL_C_EVENT)
ordinary.wait(30)
try:
    print("ended with", provider.wait(5))
except subprocess.TimeoutExpired:
    print("still runs")
"""


@pytest.fixture
def provider(wine):
    """Give its parent, its first line and its ports."""
    earlier = ports.listening_ports(wine.server.pid)
    with ports.launched(wine.command(wine.executable), IDENTITY[0]) as (parent, line):
        # Wait for asyncio to start: on Windows, its socket pair is made through a passing port.
        assert ports.is_served(ports.announced_port(line), IDENTITY)
        yield parent, line, ports.listening_ports(wine.server.pid) - earlier


def test_every_port_refuses_all_but_the_cli(provider):
    _, line, own_ports = provider
    ports.assert_serves_only_its_cli(line, own_ports, IDENTITY)


def test_many_calls_at_once_and_a_large_one_pass_through_the_ports(terraform, nomad, name):
    for number in range(30):
        text = idle(f"{name}-{number}", task=env("x" * (1 if number else 700_000)))
        terraform.declare("resource", "nomad_job", f"job_{number}", jobspec=text)
    terraform.apply({f"nomad_job.job_{n}": CREATE for n in range(30)}, "-parallelism=30")
    assert len(nomad.get("/v1/jobs", prefix=name)) == 30


def test_a_cli_without_a_certificate_is_told_why_it_is_refused(terraform):
    terraform.declare("data", "nomad_regions", "all")
    terraform.environment["TF_DISABLE_PLUGIN_TLS"] = "1"
    terraform.try_plan().failed("Remove the variable TF_DISABLE_PLUGIN_TLS")


def test_it_outlives_ctrl_c(wine):
    arguments = (wine.path(wine.executable), ports.COOKIE)
    (wine.drive_c / "parent.py").write_text(INTERRUPTING_PARENT)
    output = wine.python(IN_A_CONSOLE, *arguments, PLUGIN_CLIENT_CERT=IDENTITY[0])
    assert output == "still runs\n"


def test_it_ends_with_its_parent(wine, provider):
    parent, _, own_ports = provider
    parent.kill()
    assert parent.communicate(timeout=SECONDS)[0] == ""  # the pipe closes when it has gone
    wait_for(lambda: not own_ports & ports.listening_ports(wine.server.pid), "its ports to close")


def test_it_lacks_no_module(wine):
    (wine.drive_c / "names").write_text("\n".join(modules_to_import(wine.unpacked, TARGET)))
    script = f"import sys; sys.argv[1:] = open('names').read().split()\n{IMPORT_EACH}"
    assert wine.python(script) == ""


def test_it_ignores_the_users_python_and_leaves_its_folder_alone(wine, tmp_path):
    for name in ("argparse.py", "sitecustomize.py", "python313.dll", "zlib.dll"):
        (tmp_path / name).write_text("raise SystemExit('this belongs to the user')")
    variables = dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "PYTHONEXECUTABLE"), wine.path(tmp_path))
    before = set(wine.unpacked.rglob("*"))
    output = wine.run("--version", cwd=tmp_path, PYTHONIOENCODING="utf-16", **variables)
    assert output == f"terraform-provider-nomad {__version__}\n"
    assert set(wine.unpacked.rglob("*")) == before


def test_it_does_not_run_apart_from_its_zip(wine, tmp_path):
    alone = tmp_path / TARGET.executable
    shutil.copy(wine.executable, alone)
    assert "Keep this file with the rest of its zip" in wine.run(program=alone, status=1)


def test_what_needs_a_unix_socket_is_refused_plainly(wine):
    assert "--debug does not work on Windows" in wine.run("--debug", status=1)
    output = wine.run("export", "unused", status=1, NOMAD_ADDR="unix:///agent.sock")
    assert "A unix:// address does not work on Windows" in output


def test_the_source_calls_nothing_that_windows_lacks(tmp_path):
    command = [sys.executable, "-m", "mypy", "--platform=win32", f"--cache-dir={tmp_path}"]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "source files" in report
    # Each use of a Unix socket comes after a look at HAS_UNIX_SOCKETS.
    assert [line for line in report.splitlines()[:-1] if '"AF_UNIX"' not in line] == []
