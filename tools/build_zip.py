"""Build the zip that `terraform init` installs, with conda-forge's Python inside."""

import os
import platform
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.plugin import prebuilt
from nomad_provider.plugin.schema import provider_schema
from tools import ROOT
from tools.programs import package

PYTHON_VERSION = "3.13.16"
NAME = "terraform-provider-nomad"
EXECUTABLE = f"{NAME}_v{__version__}"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
PLATFORM = f"{platform.system().lower()}_{ARCHITECTURES[platform.machine()]}"
ZIP = ROOT / "dist" / f"{NAME}_{__version__}_{PLATFORM}.zip"
BUILD = ROOT / "build"
SOURCES = (ROOT / "provider", ROOT / "schemas")


def write_schema(folder: Path) -> None:
    (folder / prebuilt.FILE_NAME).write_bytes(provider_schema())


def build_python() -> Path:
    prefix = package("python", PYTHON_VERSION)
    python = prefix / "bin" / "python"
    requirements = ROOT / "requirements" / "build.txt"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "-r", requirements]
    subprocess.run(install, check=True)
    return python


def freeze() -> Path:
    shutil.rmtree(BUILD / "frozen", ignore_errors=True)
    arguments = [
        *("--name", EXECUTABLE, "--onedir", "--noconfirm", "--log-level", "WARN"),
        *("--distpath", BUILD / "frozen", "--workpath", BUILD / "work", "--specpath", BUILD),
        *("--collect-submodules", "nomad_provider"),
        ROOT / "provider" / "nomad_provider" / "__main__.py",
    ]
    paths = os.pathsep.join(map(str, SOURCES))
    command = [build_python(), "-m", "PyInstaller", *arguments]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONPATH": paths})
    write_schema(BUILD / "frozen" / EXECUTABLE)
    return BUILD / "frozen" / EXECUTABLE


def pack(folder: Path) -> None:
    ZIP.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(ZIP, "w", zipfile.ZIP_DEFLATED) as archive:
        # Directory entries would make a fresh checkout reject its own lock file.
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            archive.write(file, file.relative_to(folder))


if __name__ == "__main__":
    pack(freeze())
    print(f"{ZIP.relative_to(ROOT)}: {ZIP.stat().st_size / 1e6:.1f} MB")
