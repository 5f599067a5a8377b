"""Slow tests of the zips of `make dist-all`, which only `make test-platforms` collects."""

import filecmp
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from acceptance.installing.packaging import debian
from acceptance.installing.packaging.bare_root import LOADER, BareRoot
from acceptance.installing.packaging.test_zip import failed_imports
from acceptance.support import CREATE
from acceptance.support.jobspecs import jobspec
from acceptance.support.workspace import Workspace
from nomad_provider import __version__
from tools import ROOT, mirror
from tools.build_zip import zip_for
from tools.bundle import PREFIX, PYTHON
from tools.bundle.targets import TARGETS
from tools.conda_forge import extract
from tools.programs import fetched, program

ARM_LOADER = Path(PREFIX, "glibc", Path(TARGETS["linux_arm64"].loader).name)


def unpack_for_qemu(folder):
    """Wrap the bundled loader, so that all else runs as shipped, and without binfmt settings."""
    mirror.unpack(folder, zip_for("linux_arm64"))
    qemu = debian.program("qemu-user-static", "qemu-aarch64-static")
    wrapper = folder / ARM_LOADER
    loader = wrapper.rename(wrapper.with_name("loader"))
    wrapper.write_text(f'#!/bin/sh\nexec "{qemu}" "{loader}" "$@"\n')
    wrapper.chmod(0o755)


def test_the_arm64_zip_runs_a_job(tmp_path, nomad, name):
    configuration = mirror.make_mirror(tmp_path, fill=unpack_for_qemu)
    terraform = Workspace(tmp_path, program("terraform"), nomad, configuration)
    terraform.declare("resource", "nomad_job", "this", jobspec=jobspec(name), detach=False)
    terraform.run("init", "-no-color").succeeded()
    terraform.apply({"nomad_job.this": CREATE})
    assert nomad.live_allocations(name)


def test_the_arm64_zip_lacks_no_module(tmp_path):
    unpack_for_qemu(tmp_path)
    loader = (tmp_path / ARM_LOADER, "--library-path", tmp_path / ARM_LOADER.parent)
    assert failed_imports(tmp_path, *loader, tmp_path / PREFIX / "bin" / f"python{PYTHON}") == ""


@pytest.mark.skipif("x86-64" not in LOADER, reason="fetches an amd64 library")
def test_it_starts_on_centos_7_whose_glibc_is_too_old(tmp_path, unpacked):
    old = fetched("glibc-2.17", lambda to: extract(["sysroot_linux-64==2.17"], "linux-64", to))
    root = BareRoot(tmp_path, unpacked)
    root.add("/lib64", next(old.glob("*/*/sysroot/lib64")))
    process = root.run_provider("--version", LD_DEBUG="libs")
    assert __version__ in process.stdout
    assert "/glibc/libc.so.6" in process.stderr


def test_another_checkout_builds_the_same_bytes(tmp_path):
    for folder in ("provider", "requirements", "schemas", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder, copy_function=shutil.copyfile)
    for licence in ROOT.glob("LICENSE*"):
        shutil.copy(licence, tmp_path)
    environment = {**os.environ, "PYTHONPATH": "provider:schemas", "TZ": "Asia/Tokyo"}
    command = [sys.executable, "-m", "tools.build_zip", "--all"]
    subprocess.run(command, cwd=tmp_path, env=environment, umask=0o077, check=True)
    for file in map(zip_for, TARGETS):
        assert filecmp.cmp(file, tmp_path / "dist" / file.name, shallow=False), file.name


@pytest.mark.both_clis
def test_a_lock_file_from_windows_is_shared_as_the_guide_says(tmp_path, nomad, cli_name):
    configuration = mirror.make_mirror(tmp_path)
    terraform = Workspace(tmp_path, program(cli_name), nomad, configuration)
    terraform.write('provider "nomad" {}')
    package = tmp_path / "windows" / terraform.host / "hashicorp/nomad" / __version__
    mirror.unpack(package / "windows_amd64", zip_for("windows_amd64"))

    def lock(*options):
        terraform.run("providers", "lock", *options, "hashicorp/nomad").succeeded()

    lock(f"-fs-mirror={tmp_path}/windows", "-platform=windows_amd64")
    assert "checksums" in terraform.run("init", "-no-color").failed().output
    lock(f"-fs-mirror={tmp_path}/providers")
    terraform.run("init", "-no-color").succeeded()
    assert (tmp_path / ".terraform.lock.hcl").read_text().count('"h1:') == 2
