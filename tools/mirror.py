"""A filesystem mirror that serves the provider to both CLIs."""

import sys
import zipfile
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.install.names import EXECUTABLE, PLATFORM
from nomad_provider.plugin import prebuilt
from tools.build_zip import ZIP
from tools.bundle import SOURCES

HOSTS = ("registry.terraform.io", "registry.opentofu.org")


def unpack(folder: Path, file: Path = ZIP) -> None:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            Path(archive.extract(member, folder)).chmod(member.external_attr >> 16 & 0o777)


def write_source_launcher(folder: Path) -> None:
    """Run this checkout instead of the zip, which spares a build after each edit."""
    launcher, schema = folder / EXECUTABLE, folder / "schema.bin"
    prebuilt.store(schema)
    launcher.write_text(  # both a shell script and Python; -I keeps the bytecode cache on
        f"""#!/bin/sh
"exec" "{sys.executable}" "-I" "$0" "$@"
import sys
sys.path[:0] = {[str(path) for path in SOURCES]}
sys._xoptions["pinned_libraries"] = True
from nomad_provider.plugin import prebuilt
prebuilt.FILE = {str(schema)!r}
import nomad_provider.__main__
"""
    )
    launcher.chmod(0o755)


def make_mirror(
    folder: Path, sources=("hashicorp/nomad",), version=__version__, fill=unpack
) -> Path:
    """Lay out a mirror in a folder, and return a CLI configuration that uses nothing else."""
    for source in sources:
        # Each CLI has its own default host.
        for full_source in [source] if source.count("/") > 1 else [f"{h}/{source}" for h in HOSTS]:
            package = folder / "providers" / full_source / version / PLATFORM
            package.mkdir(parents=True)
            fill(package)
    configuration = folder / "cli.tfrc"
    configuration.write_text(
        "disable_checkpoint = true\n"
        "provider_installation {\n"
        f'  filesystem_mirror {{ path = "{folder}/providers" }}\n'
        "}\n"
    )
    return configuration
