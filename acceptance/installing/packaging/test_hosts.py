"""The Linux zip on other systems: read-only, with an empty PATH, under an awkward path."""

import platform
import shutil
import subprocess
import sys

import pytest

from acceptance.installing.packaging import debian
from acceptance.installing.packaging.bare_root import LOADER, BareRoot
from acceptance.installing.packaging.name_server import NameServer
from acceptance.reference.connection.certificates import Authority
from acceptance.support import CREATE
from acceptance.support.jobspecs import idle
from nomad_provider import __version__
from nomad_provider.install.names import EXECUTABLE
from tools.bundle import PREFIX
from tools.dev_agent import Agent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="runs the Linux zip")

LISTED = "listed.nomad.test"
NO_MODERN_TLS = "openssl_conf=a\n[a]\nssl_conf=b\n[b]\nsystem_default=c\n[c]\nMaxProtocol=TLSv1\n"


@pytest.fixture
def root(tmp_path, unpacked):
    root = BareRoot(tmp_path, unpacked)
    root.path("/etc/hosts").write_text(f"127.0.0.1 {LISTED}\n")
    return root


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ca"))


@pytest.fixture(scope="module")
def secure(authority):
    cert, key = authority.issue(LISTED)
    settings = f'tls {{\nhttp = true\ncert_file = "{cert}"\nkey_file = "{key}"\n}}'
    with Agent(acl=False, settings=settings, tls={"verify": str(authority.cert)}) as agent:
        yield agent


def musl():
    return next(debian.package("musl").glob("**/*-linux-musl/libc.so"))


def no_c_library(root, certificates):
    root.add("/etc/ssl/certs/ca-certificates.crt", certificates)  # as on Debian and NixOS


def alpine(root, certificates):
    root.add("/etc/ssl/cert.pem", certificates)
    root.path("/etc/nsswitch.conf").write_text("hosts: files dns\n")
    for name in (f"/lib/ld-musl-{platform.machine()}.so.1", LOADER):
        root.add(name, musl())  # libc6-compat offers musl under glibc's names


def red_hat(root, certificates):
    root.add("/etc/pki/tls/certs/ca-bundle.crt", certificates)
    root.path("/etc/nsswitch.conf").write_text("hosts: files dns myhostname\n")
    root.add("/lib64", root.glibc)  # which is RHEL 8's
    root.add(LOADER, root.glibc / LOADER.rpartition("/")[2])


@pytest.mark.parametrize("system", [no_c_library, alpine, red_hat])
def test_it_applies_and_exports_a_job_by_name_over_tls(root, system, secure, authority, name):
    system(root, authority.cert)
    root.path("/etc/openssl.cnf").write_text(NO_MODERN_TLS)
    address = f"https://{LISTED}:{secure.port}"
    terraform = root.workspace(secure, NOMAD_ADDR=address, OPENSSL_CONF="/etc/openssl.cnf")
    terraform.declare("resource", "nomad_job", "this", jobspec=idle(name))
    assert terraform.try_apply().succeeded().actions == {"nomad_job.this": CREATE}
    assert secure.get("/v1/job/{}", name)["Type"] == "service"
    assert root.run_provider("export", "/exported", NOMAD_ADDR=address).stderr == ""
    assert any(name in file.read_text() for file in root.path("/exported").glob("*.tf"))


def test_it_asks_dns_for_names_that_the_hosts_file_lacks(root, secure, authority):
    try:
        server = NameServer("served.nomad.test")
    except PermissionError:
        pytest.skip("needs root: only root can serve DNS on port 53")
    with server:
        root.path("/etc/resolv.conf").write_text(f"nameserver {server.address}\n")
        no_c_library(root, authority.cert)
        terraform = root.workspace(secure, NOMAD_TLS_SERVER_NAME=LISTED)
        blocks = [
            {"alias": host.partition(".")[0], "address": f"https://{host}:{secure.port}"}
            for host in (LISTED, server.name)
        ]
        terraform.declare("provider", nomad=blocks)
        for alias in ("listed", "served"):
            terraform.declare("data", "nomad_regions", alias, provider=f"nomad.{alias}")
        terraform.plan()
    assert server.asked == {server.name}


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("glibc 2.17", False),
        ("glibc 2.27", False),
        ("glibc 2.28", True),
        ("glibc 2.42", True),
        ("glibc 2.8", False),  # what Alpine's gcompat claims to be
        ("NixOS cannot run dynamically linked executables", False),
    ],
)
def test_it_takes_the_hosts_glibc_only_if_that_is_new_enough(root, reply, chosen):
    root.path(LOADER).write_text(f"#!/bin/sh\necho {reply}\n")
    root.path(LOADER).chmod(0o755)
    assert root.run_provider("--version").stdout.endswith(f"{reply if chosen else __version__}\n")


@pytest.fixture
def without_modes(tmp_path, unpacked):
    """The zip as a CI artifact gives it back, after `chmod +x` on the provider alone."""
    folder = shutil.copytree(unpacked, tmp_path / "artifact", copy_function=shutil.copyfile)
    (folder / EXECUTABLE).chmod(0o755)
    return folder


def test_without_its_modes_it_runs_or_names_the_file(tmp_path, without_modes):
    on_this_host = subprocess.check_output([without_modes / EXECUTABLE, "--version"], text=True)
    assert __version__ in on_this_host

    root = BareRoot(tmp_path, without_modes)
    loader = f"glibc/{LOADER.rpartition('/')[2]}"
    refusal = root.run_provider("--version")
    assert refusal.returncode == 1
    assert f"{loader} is missing or not executable" in refusal.stdout.splitlines()[0]
    (without_modes / PREFIX / loader).chmod(0o755)
    assert __version__ in root.run_provider("--version").stdout


def test_without_glibc_it_restores_the_loaders_mode_if_it_can(without_modes):
    launcher = without_modes / EXECUTABLE
    launcher.write_text(launcher.read_text().replace(LOADER, f"/no-glibc{LOADER}"))
    assert __version__ in subprocess.check_output([launcher, "--version"], text=True)


def test_it_preloads_nothing_that_was_built_for_musl(root):
    root.add("/lib/preloaded.so", musl())
    assert __version__ in root.run_provider("--version", LD_PRELOAD="/lib/preloaded.so").stdout


def test_it_installs_from_a_read_only_folder_for_a_user_without_a_home(root):
    assert "Set the variable HOME, or name a folder" in root.run_provider("install").stderr
    assert root.run_provider("install", "--mirror", "/mirror").stderr == ""
    assert list(root.path("/mirror").rglob("getconf"))
