"""The Python and the wheels that the zip bundles, chosen for the oldest supported systems."""

import hashlib
import platform
import subprocess
import sys
from pathlib import Path

from tools import ROOT
from tools.conda_forge import install
from tools.programs import fetched

IS_LINUX = sys.platform == "linux"
OLDEST_GLIBC = 28  # 2.28: RHEL 8, Debian 10
OLDEST_MACOS = 11
REQUIREMENTS = ROOT / "requirements"
_PYTHON = "3.13.16"
_PACKAGES = [
    f"python=={_PYTHON}",
    # grpcio needs a C++ library, and the build machine's would need its glibc too.
    *(["libstdcxx==16.2.0", "patchelf==0.19.2"] if IS_LINUX else []),
]


def python_prefix() -> Path:
    oldest = {"libc": f"2.{OLDEST_GLIBC}"} if IS_LINUX else {"osx": f"{OLDEST_MACOS}.0"}
    name = _named_after("bundle-python", _PACKAGES, oldest)
    return fetched(name, lambda prefix: install(_PACKAGES, prefix, **oldest))


def wheels() -> Path:
    """Return the folder in which build.txt is installed."""
    pins = [(REQUIREMENTS / name).read_text() for name in ("build.txt", "runtime.txt")]

    def pip_install(folder: Path) -> None:
        command = [
            *(sys.executable, "-m", "pip", "install", "--quiet", "--python-version", _PYTHON),
            *("--target", folder, "--only-binary", ":all:", "--no-deps", "--no-compile"),
            *(f"--platform={tag}" for tag in _platform_tags()),
            *("--requirement", REQUIREMENTS / "build.txt"),
        ]
        subprocess.run(command, check=True)

    return fetched(_named_after("bundle-wheels", pins, _PYTHON, _platform_tags()), pip_install)


def _platform_tags() -> list[str]:
    machine = platform.machine()
    if not IS_LINUX:
        return [f"macosx_{OLDEST_MACOS}_0_{machine}"]  # pip adds the older ones
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(OLDEST_GLIBC, 16, -1)]
    return [*tags, f"manylinux2014_{machine}"]


def _named_after(kind: str, *inputs: object) -> str:
    return f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]}"
