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

from tools import ROOT

_CACHE = ROOT / ".tools" / "cache"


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


async def _install(prefix: str, *specs: str) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    gateway = rattler.Gateway(cache_dir=_CACHE / "repodata")
    records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=_CACHE / "packages", show_progress=False)


async def _extract(folder: str, subdir: str, *specs: str) -> None:
    import rattler
    from rattler.package_streaming import download_and_extract

    gateway = rattler.Gateway(cache_dir=_CACHE / "repodata")

    async def extract_one(spec: str) -> None:
        found = await gateway.query(["conda-forge"], [subdir, "noarch"], [spec], recursive=False)
        records = [record for records in found for record in records]
        if not records:
            raise LookupError(f"conda-forge has no {spec} for {subdir}")
        record = max(records, key=lambda record: (record.version, record.build_number))
        place = Path(folder, record.name.normalized)
        await download_and_extract(rattler.Client(), record.url, place, record.sha256)

    await asyncio.gather(*map(extract_one, specs))


if __name__ == "__main__":
    asyncio.run({"install": _install, "extract": _extract}[sys.argv[1]](*sys.argv[2:]))
    os._exit(0)
