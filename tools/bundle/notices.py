"""The licence notices of all that the zip bundles from elsewhere."""

import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from tools.bundle import downloads
from tools.bundle.targets import Target

FOLDER = "licenses"
# A bill of materials names the libraries, with their licences, that a wheel links statically.
_IN_A_WHEEL = re.compile(r"\.dist-info/(licenses/|sboms/|LICEN[CS]E|COPYING|NOTICE)")
# The GNU licences ask for a way to the source.
_GLIBC_SOURCE = """\
The files in _internal/glibc are the GNU C Library {version}, as AlmaLinux built it. Only their
symbol tables have been removed. You may replace them with any compatible build.

Their complete source is AlmaLinux's package {source_rpm}.
The library's own releases are at https://ftp.gnu.org/gnu/glibc/.
"""
_GCC_SOURCE = """\
This library is part of GCC {version}, as conda-forge built it. Only its symbol tables have been
removed.

Its source is at https://ftp.gnu.org/gnu/gcc/gcc-{version}/, and the patches and build scripts
are at https://github.com/conda-forge/ctng-compilers-feedstock.
"""

#: A component with its version, its licence files and where its source is.
_Notices = Iterator[tuple[str, list[Path], str]]


def add_notices(bundle: Path, target: Target) -> None:
    for component, files, source in (*_of_wheels(target), *_of_conda_packages(target)):
        if not files:
            raise FileNotFoundError(f"{component} is bundled but has no licence file")
        folder = bundle / FOLDER / component
        folder.mkdir(parents=True)
        for file in sorted(files):
            shutil.copyfile(file, folder / file.name)
        if source:
            (folder / "SOURCE").write_text(source)


def _of_wheels(target: Target) -> _Notices:
    for wheel in distributions(path=[str(downloads.wheels(target))]):
        files = [file.locate() for file in wheel.files if _IN_A_WHEEL.search(str(file))]
        yield f"{wheel.name}-{wheel.version}", files, ""


def _of_conda_packages(target: Target) -> _Notices:
    for pin in target.packages:
        name, version, _ = pin.replace("==", "").split()
        package = downloads.packages(target) / name
        if name.startswith("sysroot"):
            recipe = (package / "info/recipe/meta.yaml").read_text()
            rpm = re.search(rf"/(glibc-{version}-\S+)\.{target.machine}\.rpm", recipe)[1]
            files = list(package.glob("*/sysroot/usr/share/licenses/glibc/*"))
            source = _GLIBC_SOURCE.format(version=version, source_rpm=f"{rpm}.src.rpm")
            yield f"glibc-{version}", files, source
        elif name in ("libgcc", "libstdcxx"):  # which carry the GPL's exception, but not the GPL
            gpl = downloads.binutils(target) / "info/licenses/COPYING3"
            files = [gpl, *package.glob("share/licenses/*/*")]
            yield f"{name}-{version}", files, _GCC_SOURCE.format(version=version)
        else:
            files = [file for file in package.glob("info/licenses/**/*") if file.is_file()]
            yield f"{name}-{version}", files, ""
