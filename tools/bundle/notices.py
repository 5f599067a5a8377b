"""The licence notices of everything that the zip bundles."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from nomad_provider.install.names import NAME
from tools import ROOT
from tools.bundle import toolchain

FOLDER = "licenses"
# A bill of materials names the libraries, with their licences, that a wheel links statically.
_IN_A_WHEEL = re.compile(r"\.dist-info/(licenses/|sboms/|LICEN[CS]E|COPYING|NOTICE)")

_Notices = Iterator[tuple[str, list[Path]]]


def add_notices(bundle: Path) -> None:
    bundled = {file.name for file in bundle.rglob("*") if re.search(r"\.(so|dylib)\b", file.name)}
    for component, files in (*_own(), *_of_wheels(), *_of_conda_packages(bundled)):
        if not files:
            raise FileNotFoundError(f"{component} is bundled but has no licence file")
        folder = bundle / FOLDER / component
        folder.mkdir(parents=True)
        for file in files:
            shutil.copyfile(file, folder / file.name)


def _own() -> _Notices:
    if files := list(ROOT.glob("LICENSE*")):
        yield NAME, files


def _of_wheels() -> _Notices:
    pins = (toolchain.REQUIREMENTS / "runtime.txt").read_text()
    # PyInstaller's own part is the executable.
    names = {"pyinstaller", *re.findall(r"^(\S+)==", pins.lower(), re.MULTILINE)}
    for wheel in distributions(path=[str(toolchain.wheels())]):
        if wheel.name.lower() in names:
            files = [file.locate() for file in wheel.files if _IN_A_WHEEL.search(str(file))]
            yield f"{wheel.name}-{wheel.version}", files


def _of_conda_packages(libraries: set[str]) -> _Notices:
    prefix = toolchain.python_prefix()
    for record in (prefix / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        if any(Path(file).name in libraries for file in package["files"]):
            recipe = Path(package["extracted_package_dir"], "info", "licenses")
            files = [file for file in recipe.rglob("*") if file.is_file()]
            files += [prefix / f for f in package["files"] if f.startswith("share/licenses/")]
            yield f"{package['name']}-{package['version']}", files
