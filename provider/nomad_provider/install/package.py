"""The files that make up this program in a mirror."""

import shlex
import shutil
import sys
from pathlib import Path

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.install.names import EXECUTABLE, NAME, PLATFORM

# A lock file holds the package's checksum. Python's path lies outside the package, so that one
# lock file suits every machine. Editing this text would invalidate all those lock files.
_LAUNCHER = '#!/bin/sh\nexec "${0%/*}/../start" "$@"\n'
# Terraform shows a plugin's first line of output when it is not a handshake.
_START = """\
#!/bin/sh
python={python}
if [ ! -x "$python" ]; then
  echo "$python is gone. Run '{name} install' again, with the same options."
  exit 1
fi
exec "$python" -P -m nomad_provider "$@"
"""


def check_installable() -> None:
    if "launcher" not in sys._xoptions and not host.RUNS_SHELL_SCRIPTS:
        raise ProviderError(
            "A copy from pip cannot be installed on Windows",
            f"Download the zip for {PLATFORM}, unpack it, and run `install` with its .exe file.",
        )


def write(version_folder: Path) -> None:
    """Fill an empty folder with what belongs in a mirror's SOURCE/VERSION."""
    package = version_folder / PLATFORM
    package.mkdir()
    if launcher := sys._xoptions.get("launcher"):  # the zip's launcher names itself
        _copy_zip(Path(launcher), package)
    else:
        _write_script(package / NAME, _LAUNCHER)
        start = _START.format(python=shlex.quote(sys.executable), name=NAME)
        _write_script(version_folder / "start", start)


def _copy_zip(launcher: Path, package: Path) -> None:
    shutil.copyfile(launcher, package / EXECUTABLE)
    (package / EXECUTABLE).chmod(0o755)
    # The zip may have been unpacked among other files, so its folder is not copied whole. Nor are
    # the folders' modes: a copy of a read-only one could not be moved or uninstalled.
    for folder in ("_internal", "licenses"):
        for file in filter(Path.is_file, launcher.with_name(folder).rglob("*")):
            copy = package / file.relative_to(launcher.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


def _write_script(path: Path, text: str) -> None:
    path.write_text(text)
    path.chmod(0o755)
