"""Making programs and libraries smaller."""

import struct
import subprocess
from pathlib import Path

from tools.bundle import downloads
from tools.bundle.targets import Target

_UNNEEDED = ("--strip-unneeded", "--remove-section=.gnu.build.attributes*", "--no-merge-notes")
_UNIVERSAL = b"\xca\xfe\xba\xbe"
_MACH_O_CPUS = {"x86_64": 0x01000007, "arm64": 0x0100000C}


def shrink(files: list[Path], target: Target) -> None:
    if target.is_linux:
        binutils = downloads.binutils(target)
        strip = binutils / "bin" / f"{target.machine}-conda-linux-gnu-strip"
        libraries = {"LD_LIBRARY_PATH": str(binutils.with_name("zstd") / "lib")}
        subprocess.run([strip, *_UNNEEDED, *files], check=True, env=libraries)
    elif not target.is_windows:
        # Stripping would void the signatures, without which an Apple processor runs nothing.
        for file in files:
            file.write_bytes(_one_architecture(file.read_bytes(), target.machine))


def _one_architecture(content: bytes, machine: str) -> bytes:
    """A universal binary is a table of whole files, each with its own signature."""
    if not content.startswith(_UNIVERSAL):
        return content
    (count,) = struct.unpack_from(">I", content, 4)
    table = struct.iter_unpack(">5I", content[8 : 8 + 20 * count])
    parts = {cpu: content[start : start + size] for cpu, _, start, size, _ in table}
    return parts[_MACH_O_CPUS[machine]]
