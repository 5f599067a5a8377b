"""Adding the provider to a filesystem mirror, and taking it out again."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.install import package
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE, NAME, PLATFORM

#: In SOURCE/VERSION: the files that `install` wrote there, one to a line.
_RECEIPT = "receipt"


def default_folder() -> Path:
    return Path(host.default_mirror())


def install(mirror: Path, sources: Sequence[str], version: str) -> None:
    package.check_installable()
    if not mirror.is_absolute():
        raise ProviderError(
            "There is no home folder to install in",
            f"Set the variable {host.HOME_VARIABLE}, or name a folder with --mirror.",
        )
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
    searched_first = Path(host.cli_home(), host.TERRAFORM_D, "plugins")
    for place in (searched_first, mirror) if mirror == default_folder() else (mirror,):
        folder = place / source / version
        ours = _written(folder) if place == mirror else set()
        packed = place / source / f"{NAME}_{version}_{PLATFORM}.zip"
        for file in (packed, *sorted((folder / PLATFORM).glob("*"))):
            if file.is_file() and file not in ours:
                raise ProviderError(
                    f"There is already a build of {source} {version} from somewhere else",
                    f"Move {file if file == packed else file.parent} to another folder, "
                    "and run `install` again.",
                )


def _written(folder: Path) -> set[Path]:
    receipt = folder / _RECEIPT
    names = receipt.read_text().splitlines() if receipt.exists() else []
    return {folder / name for name in names}


def _remove(mirror: Path, folder: Path) -> None:
    """Delete the files on a receipt, the receipt, and the folders that this leaves empty."""
    # Windows cannot delete a program that runs. It goes first, so that a refusal leaves it whole.
    files = [*sorted(_written(folder), key=lambda file: len(file.parts)), folder / _RECEIPT]
    for file in files:
        try:
            file.unlink(missing_ok=True)
        except PermissionError as error:
            raise ProviderError(
                f"Cannot delete {file}",
                "Check that you may change its folder. On Windows the file must also not be in "
                "use: let Terraform and OpenTofu finish, and run this command from another copy "
                "of the program, such as the zip that you downloaded.",
            ) from error
    # The mirror itself stays: `init` fails if a CLI configuration names one that is missing.
    parents = {parent for file in files for parent in file.parents if mirror in parent.parents}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            parent.rmdir()
