"""What a zip holds, read without running it: this machine's, or with ALL_PLATFORMS every one."""

import os
import posixpath
import re
import stat
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from elftools.elf.elffile import ELFFile
from macholib import mach_o
from macholib.MachO import MachO

from nomad_provider.install.names import HASHICORP_SOURCES, NAME, PLATFORM
from tools import build_zip
from tools.bundle import PREFIX, downloads
from tools.bundle.targets import OLDEST_GLIBC, OLDEST_MACOS, TARGETS

pytestmark = pytest.mark.skipif(bool(os.environ.get("FROM_SOURCE")), reason="needs the zip")

BINARY = re.compile(r"\.(so|dylib|dll|pyd|exe)(\.\d+)?$|/bin/python3\.\d+$|/glibc/")
# Wine has more than these, such as msvcp140, so a run under it would not show a missing one.
IN_WINDOWS_10 = re.compile(
    "api-ms-win-.*|advapi32|bcrypt|bcryptprimitives|crypt32|dbghelp|iphlpapi|kernel32|msvcrt|ntdll"
    "|ole32|oleaut32|rpcrt4|user32|version|ws2_32"
)


@pytest.fixture(scope="module", params=TARGETS if os.environ.get("ALL_PLATFORMS") else [PLATFORM])
def target(request):
    return TARGETS[request.param]


@pytest.fixture(scope="module")
def archive(target):
    with ZipFile(build_zip.zip_for(target.name)) as archive:
        yield archive


def test_it_is_current_and_small_and_holds_only_plain_files(archive, target):
    assert build_zip.is_current(build_zip.zip_for(target.name)), "run `make dist`"
    assert os.path.getsize(archive.filename) <= 35e6
    assert all(stat.S_ISREG(m.external_attr >> 16) and not m.is_dir() for m in archive.infolist())
    names = archive.namelist()
    assert len({name.lower() for name in names}) == len(names)  # as macOS and Windows compare them
    if target.is_windows:  # installing.md says how much of the 260 characters is left
        package = f"/.terraform/providers/{HASHICORP_SOURCES[0]}/2.6.1/{target.name}/"
        assert len(package) + max(map(len, names)) <= 170
    # The CLIs run the first file that is named after the provider.
    assert [name for name in names if name.startswith(NAME)] == [target.executable]


def test_it_carries_the_notices_of_what_it_bundles(archive, target):
    notices = {name for name in archive.namelist() if name.startswith("licenses/")}
    assert {name.split("/")[1].rpartition("-")[0].lower() for name in notices} >= {
        *("python", "libffi", "libmpdec", "libzlib", "openssl"),
        *("cffi", "cryptography", "grpcio", "msgpack", "protobuf", "pysocks", "urllib3"),
        *("lark", "python-hcl2"),
        *(("glibc", "libgcc", "libstdcxx") if target.is_linux else ()),
        *(("vc14_runtime", "mingw-w64-ucrt-x86_64-crt-git") if target.is_windows else ()),
    }
    if target.is_linux:
        assert b"LESSER GENERAL PUBLIC" in archive.read("licenses/glibc-2.28/COPYING.LIB")
        assert re.search(rb"glibc-2\.28-\S+\.src\.rpm", archive.read("licenses/glibc-2.28/SOURCE"))


def test_every_binary_suits_the_platform_and_finds_its_libraries(archive, target, tmp_path):
    binaries = set(filter(BINARY.search, archive.namelist()))
    assert len(binaries) > (20 if target.is_windows else 40)
    for name in binaries:
        if target.is_linux:
            check_elf(name, ELFFile(BytesIO(archive.read(name))), target, binaries)
        elif target.is_windows:
            check_pe(name, archive.extract(name, tmp_path), binaries)
        else:
            check_mach_o(name, MachO(archive.extract(name, tmp_path)), target, binaries)


def check_elf(name, elf, target, bundled):
    assert elf["e_machine"] == f"EM_{target.machine.upper()}", name
    for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED"):
        assert {f"{PREFIX}/{folder}/{tag.needed}" for folder in ("lib", "glibc")} & bundled, name
    needs = elf.get_section_by_name(".gnu.version_r")
    for _, versions in needs.iter_versions() if needs and "/glibc/" not in name else ():
        for version in (v.name for v in versions if v.name.startswith("GLIBC_")):
            assert int(re.match(r"GLIBC_2\.(\d+)", version)[1]) <= OLDEST_GLIBC, name


def check_pe(name, file, bundled):
    objdump = downloads.windows_compiler().with_name("x86_64-w64-mingw32-objdump")
    headers = subprocess.run([objdump, "-p", file], check=True, capture_output=True).stdout.decode()
    assert "file format pei-x86-64" in headers, name
    for library in re.findall(r"DLL Name: (\S+)\.dll", headers, re.IGNORECASE):
        is_bundled = f"{PREFIX}/bin/{library.lower()}.dll" in bundled
        assert is_bundled or IN_WINDOWS_10.fullmatch(library.lower()), (name, library)


def check_mach_o(name, binary, target, bundled):
    (header,) = binary.headers
    assert mach_o.CPU_TYPE_NAMES[header.header.cputype].lower() == target.machine, name
    commands = {load.cmd: command for load, command, _ in header.commands}
    if target.machine == "arm64":
        signature = commands[mach_o.LC_CODE_SIGNATURE]
        assert signature.dataoff + signature.datasize == os.path.getsize(binary.filename), name
    built = commands.get(mach_o.LC_BUILD_VERSION)
    oldest = built.minos if built else commands[mach_o.LC_VERSION_MIN_MACOSX].version
    assert oldest <= OLDEST_MACOS << 16, name
    folders = [
        data.rstrip(b"\0").decode().replace("@loader_path", posixpath.dirname(name))
        for load, _, data in header.commands
        if load.cmd == mach_o.LC_RPATH
    ]
    for *_, library in header.walkRelocatables():
        places = {posixpath.normpath(library.replace("@rpath", folder)) for folder in folders}
        assert places & bundled or library.startswith(("/usr/lib/", "/System/Library/")), name
