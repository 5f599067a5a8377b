"""The certificate's child process. Each test has a Python of its own, which has no threads."""

import os
import subprocess
import sys

import pytest

from tools.bundle import SOURCES

ORDER = """
import os
from nomad_provider.plugin import certificate
parent, make = os.getpid(), certificate._new_credentials
certificate._new_credentials = lambda: {}
print(certificate.order_credentials()().certificate_pem.decode())
try:
    os.wait()
except ChildProcessError:
    print("no child is left")
"""


def order(making):
    environment = {"PYTHONPATH": os.pathsep.join(map(str, SOURCES))}
    command = [sys.executable, "-c", ORDER.format(making)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "making",
    ["make()", "make() if os.getpid() == parent else os.kill(os.getpid(), 9)"],
    ids=["by the child", "after the child was killed"],
)
def test_there_is_one_certificate_and_no_child_is_left(making):
    run = order(making)
    assert run.stdout.count("BEGIN CERTIFICATE") == 1, run.stderr
    assert "no child is left" in run.stdout


def test_a_failure_shows_its_cause_once():
    run = order("__import__('missing_library')")
    assert run.returncode == 1
    assert run.stderr.count("No module named 'missing_library'") == 1
