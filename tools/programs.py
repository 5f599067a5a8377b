"""The pinned programs from conda-forge, fetched into .tools on first use."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import ROOT
from tools.conda_forge import install

#: Program: its package, its pinned version and the variable that selects another binary.
PROGRAMS = {
    "nomad": ("nomad", "1.11.3", "NOMAD_BIN"),
    "terraform": ("terraform", "1.15.5", "TERRAFORM_BIN"),
    "tofu": ("opentofu", "1.11.5", "TOFU_BIN"),
}
#: What only some tests and examples run, with its pinned version. `make setup` leaves these out.
COMPANIONS = {"conftest": "0.68.0", "consul": "1.7.3", "terragrunt": "1.0.6"}


def fetched(name: str, fetch: Callable[[Path], object]) -> Path:
    """Return a folder of .tools, which `fetch` fills on first use."""
    home = ROOT / ".tools"
    home.mkdir(exist_ok=True)
    folder = (home / name).resolve()
    if not (folder / "ready").exists():
        with (home / f"{name}.lock").open("w") as lock:  # test workers may ask at the same time
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "ready").exists():
                print(f"Fetching {name}", file=sys.stderr)
                shutil.rmtree(folder, ignore_errors=True)  # what an interrupted attempt left
                fetch(folder)
                (folder / "ready").touch()
    return folder


def package(name: str, version: str) -> Path:
    """Return the folder in which a conda-forge package is installed with what it needs."""
    return fetched(f"{name}-{version}", lambda prefix: install([f"{name}=={version}"], prefix))


def program(name: str, version: str = "") -> Path:
    """Return the path of Nomad or a CLI: the version asked for, the user's or the pinned one."""
    conda_name, pinned, variable = PROGRAMS[name]
    if not version and (chosen := os.environ.get(variable)):
        if not os.access(chosen, os.X_OK):
            raise FileNotFoundError(f"{variable} is {chosen}, which is not a program")
        return Path(chosen).absolute()
    return package(conda_name, version or pinned) / "bin" / name


def companion(name: str) -> Path:
    return package(name, COMPANIONS[name]) / "bin" / name


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        list(pool.map(program, PROGRAMS))
