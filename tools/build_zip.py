"""Build the zip that `terraform init` installs, unless it is already up to date."""

import hashlib
import tempfile
import zipfile
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.install.names import NAME, PLATFORM
from tools import ROOT
from tools.bundle.freeze import SOURCES, freeze
from tools.bundle.notices import add_notices
from tools.bundle.toolchain import REQUIREMENTS

EXECUTABLE = f"{NAME}_v{__version__}"
ZIP = ROOT / "dist" / f"{NAME}_{__version__}_{PLATFORM}.zip"
BUILD = ROOT / "build"


def fingerprint() -> bytes:
    """Return a digest of all that the zip is made from. The zip carries it as its comment."""
    folders = (*SOURCES, REQUIREMENTS, ROOT / "tools" / "bundle")
    inputs = [*(path for folder in folders for path in folder.rglob("*")), *ROOT.glob("LICENSE*")]
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for file in sorted(inputs):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(f"\0{file.relative_to(ROOT)}\0".encode() + file.read_bytes())
    return digest.hexdigest().encode()


def is_current() -> bool:
    if not zipfile.is_zipfile(ZIP):
        return False
    with zipfile.ZipFile(ZIP) as archive:
        return archive.comment == fingerprint()


def build() -> None:
    made_from = fingerprint()
    for folder in (BUILD, ZIP.parent):
        folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        bundle = freeze(EXECUTABLE, Path(scratch))
        add_notices(bundle)
        packed = Path(scratch, ZIP.name)
        pack(bundle, packed, made_from)
        packed.replace(ZIP)


def pack(folder: Path, target: Path, comment: bytes) -> None:
    """Write files only, with fixed dates and modes.

    A directory entry makes a fresh checkout reject its own lock file, and Terraform unpacks a
    symlink as text, so a link is stored as a copy of its target.
    """
    with zipfile.ZipFile(target, "w") as archive:
        archive.comment = comment
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            member = zipfile.ZipInfo(str(file.relative_to(folder)))
            member.external_attr = (0o100755 if file.stat().st_mode & 0o100 else 0o100644) << 16
            archive.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    if not is_current():
        build()
    print(f"{ZIP.relative_to(ROOT)}: {ZIP.stat().st_size / 1e6:.1f} MB")
