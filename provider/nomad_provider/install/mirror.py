"""Adding the provider to a filesystem mirror, and taking it out again."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from nomad_provider.errors import ProviderError
from nomad_provider.install import package
from nomad_provider.install.cli_configuration import home
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE, NAME, PLATFORM

#: In SOURCE/VERSION: the files that `install` wrote there, one to a line.
_RECEIPT = "receipt"


def default_folder() -> Path:
    """Return a mirror that both CLIs search unless they are configured otherwise.

    They search ~/.terraform.d/plugins too, but once ~/.terraform.d exists, OpenTofu stops
    reading the credentials that it keeps under XDG_CONFIG_HOME.
    """
    if sys.platform == "darwin":
        return home() / "Library/Application Support/io.terraform/plugins"
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (chosen if chosen.is_absolute() else home() / ".local/share") / "terraform/plugins"


def install(mirror: Path, sources: Sequence[str], version: str) -> None:
    if os.name != "posix":
        raise ProviderError("Windows is not supported", "install the provider under WSL.")
    if not mirror.is_absolute():
        raise ProviderError("There is no home folder", "set HOME, or choose a --mirror.")
    for source in sources:
        _refuse_rivals(mirror, source, version)
    for source in sources:
        folder = mirror / source / version
        folder.mkdir(parents=True, exist_ok=True)
        # An earlier install stays whole until the new one is, and may be the program now running.
        with TemporaryDirectory(dir=folder) as temporary:
            staged = Path(temporary)
            package.write(staged)
            files = sorted(path.relative_to(staged) for path in staged.rglob("*") if path.is_file())
            _remove(mirror, folder)
            (folder / _RECEIPT).write_text("".join(f"{file}\n" for file in files))
            for file in files:
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (staged / file).replace(folder / file)


def uninstall(mirror: Path) -> list[Path]:
    """Remove every version that `install` wrote, and return their folders."""
    folders = [
        receipt.parent
        for source in (LOCAL_SOURCE, *HASHICORP_SOURCES)
        for receipt in sorted((mirror / source).glob(f"*/{_RECEIPT}"))
    ]
    for folder in folders:
        _remove(mirror, folder)
    return folders


def _refuse_rivals(mirror: Path, source: str, version: str) -> None:
    """Refuse to overwrite another package of this version, or to be hidden behind one."""
    searched_first = [home() / ".terraform.d/plugins"] if mirror == default_folder() else []
    for place in (*searched_first, mirror):
        folder = place / source / version
        ours = _written(folder) if place == mirror else set()
        packed = place / source / f"{NAME}_{version}_{PLATFORM}.zip"
        for file in (packed, *sorted((folder / PLATFORM).glob("*"))):
            if file.is_file() and file not in ours:
                raise ProviderError(
                    f"There is already a {source} {version}",
                    f"move {file if file == packed else file.parent} away, "
                    "or choose another version.",
                )


def _written(folder: Path) -> set[Path]:
    receipt = folder / _RECEIPT
    names = receipt.read_text().splitlines() if receipt.exists() else []
    return {folder / name for name in names}


def _remove(mirror: Path, folder: Path) -> None:
    """Delete the files on a receipt, the receipt, and the folders that this leaves empty."""
    files = [*_written(folder), folder / _RECEIPT]
    for file in files:
        file.unlink(missing_ok=True)
    # The mirror itself stays: `init` fails if a CLI configuration names one that is missing.
    parents = {parent for file in files for parent in file.parents if mirror in parent.parents}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            parent.rmdir()
