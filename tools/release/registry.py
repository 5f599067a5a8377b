"""A release as static files that answer the provider registry protocol."""

import json
import shutil
from pathlib import Path
from typing import Any

from nomad_provider import __version__
from tools.release import ReleaseError
from tools.release.assets import PREFIX, PROTOCOLS, SIGNATURE, SUMS, sha256, zips
from tools.release.signing import Key

_BASE = "v1/providers"


def add_release(site: Path, namespace: str, release: Path, key: Key) -> None:
    """Add this version to a web root, keeping the versions and services that it already has."""
    discovery = site / ".well-known" / "terraform.json"
    services = _read(discovery)
    if services.setdefault("providers.v1", f"/{_BASE}/") != f"/{_BASE}/":
        raise ReleaseError(f"{discovery} already places providers somewhere other than /{_BASE}/.")
    provider = site / _BASE / namespace / "nomad"
    folder = provider / __version__
    if (folder / SUMS).exists() and sha256(folder / SUMS) != sha256(release / SUMS):
        raise ReleaseError(
            f"{folder} holds a different build of {__version__}, whose checksums may be in "
            "users' lock files. Raise the version."
        )
    shutil.copytree(release, folder, dirs_exist_ok=True)
    signing_keys = {"gpg_public_keys": [{"key_id": key.id, "ascii_armor": key.public_armor()}]}
    platforms = []
    for file in zips(folder):
        system, architecture = file.stem.removeprefix(PREFIX).split("_")
        platforms.append({"os": system, "arch": architecture})
        download = {
            **platforms[-1],
            "protocols": PROTOCOLS,
            "filename": file.name,
            "shasum": sha256(file),
            "download_url": f"../../{file.name}",
            "shasums_url": f"../../{SUMS}",
            "shasums_signature_url": f"../../{SIGNATURE}",
            "signing_keys": signing_keys,
        }
        _write(folder / "download" / system / architecture, download)
    # Last, so that a site that is being served never lists what it cannot deliver.
    listed = _read(provider / "versions").get("versions", [])
    others = [entry for entry in listed if entry["version"] != __version__]
    this = {"version": __version__, "protocols": PROTOCOLS, "platforms": platforms}
    _write(provider / "versions", {"versions": [*others, this]})
    _write(discovery, services)


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.exists() else {}
    except ValueError as error:
        raise ReleaseError(f"{file} is not JSON: {error}") from None


def _write(file: Path, document: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document, indent=2) + "\n")
