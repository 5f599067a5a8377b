"""The files that the Terraform and OpenTofu registries expect on a GitHub release."""

import hashlib
import json
import shutil
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.install.names import NAME
from nomad_provider.plugin.handshake import PROTOCOL
from tools.release import ReleaseError
from tools.release.signing import Key

PROTOCOLS = [f"{PROTOCOL}.0"]
PREFIX = f"{NAME}_{__version__}_"
MANIFEST, SUMS, SIGNATURE = (
    PREFIX + end for end in ("manifest.json", "SHA256SUMS", "SHA256SUMS.sig")
)


def zips(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{PREFIX}*_*.zip"))


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def write_release(dist: Path, key: Key) -> Path:
    """Gather this version's zips, for whichever platforms there are, and return the folder."""
    built = zips(dist)
    if not built:
        raise ReleaseError(f"There is no {PREFIX}OS_ARCH.zip in {dist}. Run `make dist-all`.")
    release = dist / "release"
    shutil.rmtree(release, ignore_errors=True)
    release.mkdir()
    for file in built:
        shutil.copy(file, release)
    manifest = {"version": 1, "metadata": {"protocol_versions": PROTOCOLS}}
    (release / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    sums = [f"{sha256(file)}  {file.name}\n" for file in sorted(release.iterdir())]
    (release / SUMS).write_text("".join(sums))
    (release / SIGNATURE).write_bytes(key.sign(release / SUMS))
    return release
