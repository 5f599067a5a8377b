"""Turning the source into a folder that runs without Python."""

import os
import subprocess
from pathlib import Path

from nomad_provider.plugin import prebuilt
from nomad_provider.plugin.schema import provider_schema
from tools import ROOT
from tools.bundle import toolchain

SOURCES = (ROOT / "provider", ROOT / "schemas")
#: The folder beside the executable that holds everything else.
CONTENTS = "_internal"


def write_schema(folder: Path) -> None:
    (folder / prebuilt.FILE_NAME).write_bytes(provider_schema())


def freeze(name: str, scratch: Path) -> Path:
    """Return a new folder in `scratch` that holds an executable of this name."""
    command = [
        *(toolchain.python_prefix() / "bin" / "python", "-s", "-P", "-m", "PyInstaller"),
        *("--log-level", "WARN", "--distpath", scratch, "--workpath", scratch / "work"),
        *(Path(__file__).with_name("provider.spec"), "--"),
        *(name, ROOT / "provider" / "nomad_provider" / "__main__.py"),
    ]
    environment = {
        **{key: value for key, value in os.environ.items() if not key.startswith("PYTHON")},
        "PYTHONPATH": os.pathsep.join(map(str, (*SOURCES, toolchain.wheels()))),
        "PYTHONHASHSEED": "0",  # for the same bytes from the same source
        "PYINSTALLER_CONFIG_DIR": str(scratch / "cache"),
        "PYINSTALLER_ZLIB_COMPRESSION_LEVEL": "0",  # or inflating modules is a tenth of a launch
    }
    subprocess.run(command, check=True, env=environment)
    contents = scratch / name / CONTENTS
    write_schema(contents)
    if toolchain.IS_LINUX:
        _point_wheels_at_bundled_libraries(contents)
    return scratch / name


def _point_wheels_at_bundled_libraries(contents: Path) -> None:
    """PyInstaller counts on LD_LIBRARY_PATH, which cannot hold the colon of a registry's port."""
    patchelf = toolchain.python_prefix() / "bin" / "patchelf"
    for package in ("grpc", "cryptography"):
        for library in (contents / package).rglob("*.so"):
            path = f"$ORIGIN/{os.path.relpath(contents, library.parent)}"
            subprocess.run([patchelf, "--force-rpath", "--set-rpath", path, library], check=True)
