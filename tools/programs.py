"""The pinned programs from conda-forge, fetched into .tools on first use."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

from tools import ROOT

#: Program: its package, its pinned version and the variable that selects another binary.
PROGRAMS = {
    "nomad": ("nomad", "1.11.3", "NOMAD_BIN"),
    "terraform": ("terraform", "1.15.5", "TERRAFORM_BIN"),
    "tofu": ("opentofu", "1.11.5", "TOFU_BIN"),
}


def package(name: str, version: str) -> Path:
    """Return the folder in which a conda-forge package is installed with what it needs."""
    home = ROOT / ".tools"
    home.mkdir(exist_ok=True)
    prefix = (home / f"{name}-{version}").resolve()
    with (home / "lock").open("w") as lock:  # test workers may ask at the same time
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "ready").exists():
            print(f"Fetching {name} {version} from conda-forge", file=sys.stderr)
            asyncio.run(_install(f"{name}=={version}", prefix))
            (prefix / "ready").touch()
    return prefix


async def _install(spec: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    cache = prefix.parent / "cache"
    records = await solve(
        ["conda-forge"],
        [spec],
        gateway=Gateway(cache_dir=cache / "repodata"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def program(name: str, version: str = "") -> Path:
    """Return the path of Nomad or a CLI: the version asked for, the user's or the pinned one."""
    conda_name, pinned, variable = PROGRAMS[name]
    if not version and (chosen := os.environ.get(variable)):
        if not os.access(chosen, os.X_OK):
            raise FileNotFoundError(f"{variable} is {chosen}, which is not a program")
        return Path(chosen).absolute()
    return package(conda_name, version or pinned) / "bin" / name


if __name__ == "__main__":
    for wanted in PROGRAMS:
        program(wanted)
