"""The channel that Windows uses, run from source here. acceptance/windows runs the real zip."""

import os
import sys

import pytest

from acceptance.installing.packaging import ports
from acceptance.installing.packaging.launch import SECONDS
from tools.bundle import SOURCES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

WITHOUT_UNIX_SOCKETS = """
from nomad_provider.host import host
host.HAS_UNIX_SOCKETS = False
import nomad_provider.__main__
"""


def launched(certificate):
    command = [sys.executable, "-c", WITHOUT_UNIX_SOCKETS]
    return ports.launched(command, certificate, PYTHONPATH=os.pathsep.join(map(str, SOURCES)))


def test_every_port_refuses_all_but_the_cli():
    identity = ports.cli_identity()
    with launched(identity[0]) as (process, line):
        ports.assert_serves_only_its_cli(line, ports.listening_ports(process.pid), identity)


def test_it_does_not_start_without_the_clis_certificate():
    with launched("") as (process, line):
        assert "Remove the variable TF_DISABLE_PLUGIN_TLS" in line
        assert process.wait(SECONDS) == 1
