"""The process: what it loads, where it listens and how it ends."""

import os
import signal
import stat
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from acceptance.installing.packaging.launch import SECONDS, launched
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.install.names import EXECUTABLE
from tools import mirror
from tools.dev_agent import wait_for

NEVER_AT_START = {
    *("asyncio", "dataclasses", "email", "http", "inspect", "ssl", "subprocess", "tempfile"),
    *("grpc.aio", "importlib.metadata", "typing_extensions", "urllib3"),
}


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    mirror.write_source_launcher(folder)
    return folder / EXECUTABLE


def modules_loaded(executable, call):
    # The log is too long for a pipe that nobody is reading yet.
    log = executable.with_name("imports.log")
    command = ("sh", "-c", 'exec "$0" -I -v "$1" 2>"$2"', sys.executable, executable, log)
    with launched(*command) as plugin:
        call(plugin)
        plugin.shut_down()
    lines = log.read_text().splitlines()
    return {line.split("'")[1] for line in lines if line.startswith("import '")}


def test_the_schema_is_served_without_loading_any_type(executable):
    loaded = modules_loaded(executable, lambda plugin: plugin.call("GetProviderSchema"))
    assert "grpc" in loaded
    assert not loaded & {*NEVER_AT_START, "google.protobuf", "nomad_schemas"}


@pytest.mark.parametrize("name", ["node_pool", "job", "csi_volume"])
def test_validating_loads_one_type_and_nothing_heavy(executable, name):
    loaded = modules_loaded(
        executable, lambda plugin: plugin.validate("ValidateResourceConfig", f"nomad_{name}")
    )
    types = [type_ for type_, of in catalog.everything(Resource).items() if of.__module__ in loaded]
    assert types == [f"nomad_{name}"]
    assert not loaded & NEVER_AT_START


def test_each_launch_has_its_own_certificate_and_private_socket(executable):
    with launched(executable) as first, launched(executable) as second:
        assert first.certificate != second.certificate
        assert stat.S_IMODE(first.socket.parent.stat().st_mode) == 0o700
        assert first.shut_down() == ""
        assert not first.socket.parent.exists()
        assert second.socket.is_socket()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_child_makes_the_certificate(executable):
    with launched(executable) as plugin:
        assert plugin.call("GetProviderSchema")
        assert "cryptography" not in Path(f"/proc/{plugin.process.pid}/maps").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these policies")
@pytest.mark.parametrize(("given", "taken"), [("OTHER", "BATCH"), ("IDLE", "IDLE")])
def test_it_is_scheduled_as_a_batch_unless_the_user_chose_otherwise(executable, given, taken):
    with launched("chrt", f"--{given.lower()}", "0", executable) as plugin:
        assert os.sched_getscheduler(plugin.process.pid) == getattr(os, f"SCHED_{taken}")


@pytest.mark.parametrize(
    ("name", "usable"), [("a b é", True), ("100%|#", False), ("long" * 30, False)]
)
def test_any_temporary_folder_will_do(executable, name, usable):
    with TemporaryDirectory(dir="/tmp") as short:
        folder = Path(short, name)
        folder.mkdir()
        with launched(executable, TMPDIR=str(folder)) as plugin:
            assert plugin.socket.is_socket()
            assert plugin.socket.is_relative_to(folder) == usable


def test_only_a_request_to_terminate_ends_it(executable):
    with launched(executable) as plugin:
        for number in (signal.SIGINT, signal.SIGHUP):
            plugin.process.send_signal(number)
        plugin.call("StopProvider")
        assert plugin.call("GetProviderSchema")
        plugin.process.terminate()
        assert plugin.process.wait(SECONDS) == 0
        assert not plugin.socket.parent.exists()


def test_it_ends_with_the_process_that_launched_it(executable):
    with launched("sh", "-c", '"$0"; exit', executable) as plugin:
        plugin.process.kill()
        wait_for(lambda: not plugin.socket.parent.exists(), "the socket to go")
        assert plugin.process.stdout.read() == ""  # the pipe closes when the provider has gone
