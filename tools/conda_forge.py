"""Install packages from conda-forge, in a process of its own.

The threads of rattler can crash an interpreter that is shutting down, so only a child that
skips the shutdown ever loads it.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

from tools import ROOT


def install(specs: list[str], prefix: Path, **systems: str) -> None:
    """Install for this machine or for older `systems`, such as libc="2.28"."""
    command = [sys.executable, "-m", __name__, str(prefix), json.dumps(systems), *specs]
    subprocess.run(command, cwd=ROOT, check=True)


async def _solve_and_install(specs: list[str], prefix: Path, systems: dict[str, str]) -> None:
    import rattler

    overrides = {name: rattler.Override.string(version) for name, version in systems.items()}
    machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides(**overrides))
    cache = prefix.parent / "cache"
    gateway = rattler.Gateway(cache_dir=cache / "repodata")
    records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(_solve_and_install(sys.argv[3:], Path(sys.argv[1]), json.loads(sys.argv[2])))
    os._exit(0)
