"""The packages that a zip is made from and with, fetched into .tools on first use."""

import hashlib
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement

from nomad_provider.install.names import PLATFORM
from tools.bundle import PYTHON, RUNTIME_PINS
from tools.bundle.targets import MINGW_RUNTIME, TARGETS, Target
from tools.conda_forge import extract, install
from tools.programs import fetched


def packages(target: Target) -> Path:
    """Return the folder that holds each of the target's conda packages under its name."""
    return _extracted(target.packages, target.conda_subdir)


def binutils(target: Target) -> Path:
    """Return the package of tools that run on this machine and handle the target's files."""
    name = f"binutils_impl_{target.conda_subdir}"
    return _extracted([f"{name}==2.45.1", "zstd==1.5.7"], TARGETS[PLATFORM].conda_subdir) / name


def windows_compiler() -> Path:
    """Return a C compiler that runs on this machine and makes programs for Windows."""
    specs = ["gcc_impl_win-64==15.2.0", "binutils_impl_win-64==2.45.1", MINGW_RUNTIME]
    prefix = fetched(named_after("mingw", specs), lambda folder: install(specs, folder))
    return prefix / "bin" / "x86_64-w64-mingw32-gcc"


def wheels(target: Target) -> Path:
    """Return the folder in which the target's runtime requirements are installed."""
    pins = wheel_pins(target)

    def pip_install(folder: Path) -> None:
        command = [
            *(sys.executable, "-m", "pip", "install", "--quiet", "--python-version", PYTHON),
            *("--target", folder, "--only-binary", ":all:", "--no-deps", "--no-compile"),
            *(f"--platform={tag}" for tag in target.wheel_tags),
        ]
        subprocess.run([*command, *pins], check=True)

    return fetched(
        named_after(f"wheels-{target.name}", pins, PYTHON, target.wheel_tags), pip_install
    )


def wheel_pins(target: Target) -> list[str]:
    """pip would judge the markers by this machine, whatever --platform says."""
    machine = {"sys_platform": target.sys_platform, "platform_machine": target.machine}
    lines = (line.partition("#")[0].strip() for line in RUNTIME_PINS.read_text().splitlines())
    return [
        f"{pin.name}{pin.specifier}"
        for pin in map(Requirement, filter(None, lines))
        if not pin.marker or pin.marker.evaluate(machine)
    ]


def named_after(kind: str, *inputs: object) -> str:
    return f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]}"


def _extracted(specs: Sequence[str], subdir: str) -> Path:
    name = named_after(f"packages-{subdir}", specs)
    return fetched(name, lambda folder: extract(specs, subdir, folder))
