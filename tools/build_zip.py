"""Build the zips that `terraform init` installs, unless they are already up to date."""

import hashlib
import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, is_zipfile

from nomad_provider import __version__
from nomad_provider.install.names import NAME, PLATFORM
from nomad_provider.jobspec.hcl import grammar
from nomad_provider.plugin import prebuilt
from tools import ROOT
from tools.bundle import MODULES, PREFIX, RUNTIME_PINS, SOURCES, notices
from tools.bundle.archive import add_files
from tools.bundle.grammar import store_grammar
from tools.bundle.launchers import write_launcher
from tools.bundle.modules import compile_in_place, copy_modules
from tools.bundle.runtime import runtime_zip
from tools.bundle.targets import TARGETS, Target

_RECIPE = ROOT / "tools" / "bundle"


def zip_for(platform: str) -> Path:
    return ROOT / "dist" / f"{NAME}_{__version__}_{platform}.zip"


ZIP = zip_for(PLATFORM)


def fingerprint() -> bytes:
    """Return a digest of all that a zip is made from. The zip carries it as its comment."""
    inputs = [path for folder in (*SOURCES, _RECIPE) for path in folder.rglob("*")]
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for file in sorted([*inputs, RUNTIME_PINS, *ROOT.glob("LICENSE*")]):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(f"\0{file.relative_to(ROOT)}\0".encode() + file.read_bytes())
    return digest.hexdigest().encode()


def is_current(file: Path = ZIP) -> bool:
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        return archive.comment == fingerprint()


def build(target: Target, file: Path) -> None:
    made_from = fingerprint()
    file.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as scratch:
        packed = shutil.copyfile(runtime_zip(target), Path(scratch, file.name))
        _add_provider(Path(scratch, "bundle"), target)
        with ZipFile(packed, "a") as archive:
            add_files(archive, Path(scratch, "bundle"))
            archive.comment = made_from
        packed.replace(file)


def _add_provider(bundle: Path, target: Target) -> None:
    modules = bundle / MODULES
    for source in SOURCES:
        copy_modules(source, modules, target)
    prebuilt.store(modules / Path(prebuilt.FILE).relative_to(SOURCES[0]))
    store_grammar(modules / Path(grammar.FILE).relative_to(SOURCES[0]))
    compile_in_place(modules)
    shutil.copyfile(_RECIPE / "start.py", bundle / PREFIX / "start.py")
    compile_in_place(bundle / PREFIX)

    write_launcher(bundle / target.executable, target)
    for licence in ROOT.glob("LICENSE*"):
        (bundle / notices.FOLDER / NAME).mkdir(parents=True, exist_ok=True)
        shutil.copy(licence, bundle / notices.FOLDER / NAME)


def main() -> None:
    parser = ArgumentParser(prog="python -m tools.build_zip", description=__doc__)
    parser.add_argument("--all", action="store_true", help="for every platform, not just this one")
    every_platform = parser.parse_args().all
    if PLATFORM not in TARGETS:
        parser.error(f"zips are built on {', '.join(TARGETS)}, and this is {PLATFORM}")
    for platform in TARGETS if every_platform else [PLATFORM]:
        if not is_current(file := zip_for(platform)):
            build(TARGETS[platform], file)
        print(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
