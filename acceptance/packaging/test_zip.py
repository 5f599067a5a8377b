"""What the zip holds, and what it asks of a host."""

import os
import re
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from acceptance.packaging.launch import launched
from nomad_provider import catalog
from nomad_provider.base import DataSource, Ephemeral, Resource
from nomad_provider.plugin.schema import provider_schema
from tools import build_zip, mirror
from tools.build_zip import EXECUTABLE, ZIP
from tools.bundle.freeze import SOURCES

pytestmark = pytest.mark.skipif(bool(os.environ.get("FROM_SOURCE")), reason="needs the zip")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files or /proc")

GLIBC = re.compile(r"lib(c|m|dl|rt|util|pthread)[.-]|ld-")
VALIDATIONS = {
    Resource: "ValidateResourceConfig",
    DataSource: "ValidateDataResourceConfig",
    Ephemeral: "ValidateEphemeralResourceConfig",
}


@pytest.fixture(scope="module")
def members():
    with zipfile.ZipFile(ZIP) as archive:
        return archive.infolist()


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / "my plugins é" / "registry.test:8443" / "2.6.1"
    mirror.unpack(folder)
    return folder


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def load_every_type(plugin):
    for kind, method in VALIDATIONS.items():
        for name in catalog.everything(kind):
            failures = [s for s in plugin.validate(method, name) if re.match("Unk|Unexp", s)]
            assert not failures, name


def test_it_was_built_from_this_source(unpacked):
    assert build_zip.is_current(), "run `make dist`"
    with launched(unpacked / EXECUTABLE) as plugin:
        assert plugin.call("GetProviderSchema") == provider_schema()


def test_it_is_small_and_holds_only_plain_files(members):
    assert ZIP.stat().st_size <= 35e6
    assert all(stat.S_ISREG(m.external_attr >> 16) and not m.is_dir() for m in members)
    # The CLIs run the first file that is named after the provider.
    assert [m.filename for m in members if m.filename.startswith(build_zip.NAME)] == [EXECUTABLE]


def test_it_carries_the_notices_of_what_it_bundles(members):
    noticed = {m.filename.split("/")[1] for m in members if m.filename.startswith("licenses/")}
    assert {name.rpartition("-")[0] for name in noticed} >= {
        *("python", "openssl", "libzlib", "pyinstaller"),
        *("cffi", "cryptography", "grpcio", "msgpack", "protobuf", "tf", "urllib3"),
        *(("libgcc", "libstdcxx") if sys.platform == "linux" else ()),
    }


@linux_only
def test_it_needs_no_glibc_after_2_28(unpacked):
    binaries = [f for f in files_in(unpacked) if f.is_file() and f.read_bytes()[:4] == b"\x7fELF"]
    headers = subprocess.run(["objdump", "-p", *binaries], capture_output=True, check=True).stdout
    versions = {int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", headers)}
    assert max(versions) <= 28
    assert b"GLIBC_ABI" not in headers
    needed = set(re.findall(r"NEEDED\s+(\S+)", headers.decode()))
    assert {name for name in needed if not GLIBC.match(name)} <= {f.name for f in binaries}


@linux_only
def test_it_loads_only_glibc_and_zlib_from_the_host(unpacked):
    with launched(unpacked / EXECUTABLE, PATH="") as plugin:
        load_every_type(plugin)
        process = Path(f"/proc/{plugin.process.pid}")
        mapped = re.findall(r" (/.*\.so[.\d]*)$", (process / "maps").read_text(), re.MULTILINE)
    foreign = {Path(file).name for file in mapped if not Path(file).is_relative_to(unpacked)}
    assert {name.split(".")[0] for name in foreign if not GLIBC.match(name)} <= {"libz"}


def test_it_starts_no_program_that_could_inherit_its_library_path():
    starts_one = re.compile(r"\b(subprocess|multiprocessing|os\.(system|popen|exec|\w*spawn))")
    files = [file for folder in SOURCES for file in folder.rglob("*.py")]
    assert files
    assert [file for file in files if starts_one.search(file.read_text())] == []


def test_it_ignores_the_users_python_and_leaves_its_folder_alone(unpacked, tmp_path):
    for name in ("grpc", "json", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('this is the user's module')")
    variables = {
        **dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE"), str(tmp_path)),
        **dict.fromkeys(("PYTHONVERBOSE", "PYTHONDEVMODE", "PYTHONPROFILEIMPORTTIME"), "1"),
        "PYTHONIOENCODING": "utf-16",
        "LC_ALL": "C",
    }
    before = files_in(unpacked)
    with launched(unpacked / EXECUTABLE, **variables) as plugin:
        load_every_type(plugin)
        assert plugin.shut_down() == ""
    assert files_in(unpacked) == before
