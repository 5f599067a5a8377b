"""Fetch packages from conda-forge, in a process of its own.

The threads of rattler can crash an interpreter that is shutting down, so only a child that
skips the shutdown ever loads it.
"""

import asyncio
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tools import ROOT

if TYPE_CHECKING:
    from rattler import Client, Gateway

_CHANNEL = "conda-forge"
_CACHE = ROOT / ".tools" / "cache"
# By default rattler waits for a reply for ever. This is enough for Nomad at 0.5 MB a second.
_TIMEOUT_SECONDS = 120


def install(specs: Iterable[str], prefix: Path) -> None:
    """Install for this machine, with all that the packages depend on."""
    _in_child("install", prefix, *specs)


def extract(specs: Iterable[str], subdir: str, folder: Path) -> None:
    """Unpack just these packages of any platform, each in a folder of its name.

    Unlike installing, this writes no path of this machine into their files.
    """
    _in_child("extract", folder, subdir, *specs)


def _in_child(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", __name__, *arguments], cwd=ROOT, check=True)


def _connect() -> "tuple[Client, Gateway]":
    import rattler

    client = rattler.Client([rattler.networking.RetryMiddleware()], timeout=_TIMEOUT_SECONDS)
    return client, rattler.Gateway(cache_dir=_CACHE / "repodata", client=client)


async def _install(prefix: str, *specs: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    client, gateway = _connect()
    records = await rattler.solve([_CHANNEL], specs, gateway=gateway, virtual_packages=machine)
    await rattler.install(
        records, prefix, cache_dir=_CACHE / "packages", client=client, show_progress=False
    )


async def _extract(folder: str, subdir: str, *specs: str) -> None:
    from rattler.package_streaming import download_and_extract

    client, gateway = _connect()

    async def extract_one(spec: str) -> None:
        found = await gateway.query([_CHANNEL], [subdir, "noarch"], [spec], recursive=False)
        records = [record for records in found for record in records]
        if not records:
            raise LookupError(f"conda-forge has no {spec} for {subdir}")
        record = max(records, key=lambda record: (record.version, record.build_number))
        place = Path(folder, record.name.normalized)
        await download_and_extract(client, record.url, place, record.sha256)

    await asyncio.gather(*map(extract_one, specs))


if __name__ == "__main__":
    asyncio.run({"install": _install, "extract": _extract}[sys.argv[1]](*sys.argv[2:]))
    os._exit(0)
