"""The folder of an export, which ends up whole or as it was."""

import re
import signal
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host

#: What a new repository starts with.
_HARMLESS = r"(?i)\.git\w*|\.DS_Store|(readme|licen[cs]e)(\.(?!tf|tofu)\w+)?"
T = TypeVar("T")

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


class File(NamedTuple):
    #: Within the folder.
    path: str
    text: str
    secret: bool = False


@contextmanager
def usable_folder(folder: Path, *, append: bool = False) -> Iterator[None]:
    """Make the folder if it is missing. If the block fails, remove the folders that were made."""
    if folder.exists() and not folder.is_dir():
        raise ProviderError(f"{folder} is not a folder", "Name a folder for the module.")
    if not append and any(not re.fullmatch(_HARMLESS, path.name) for path in folder.glob("*")):
        advice = "Name a new or empty one, or add to this one with --append and --state."
        raise ProviderError(f"{folder} is not an empty folder", advice)
    with ExitStack() as undo:
        _make_folders(folder, undo)
        yield
        undo.pop_all()


def write(folder: Path, files: Iterable[File]) -> list[Path]:
    """Write all of these files or none, and overwrite nothing.

    Return the secret files that other users can read, since their drive cannot prevent it.
    """
    exposed = []
    with ExitStack() as undo:
        for file in files:
            path = folder / file.path
            # Windows ignores a file's mode. But there Python gives a folder of mode 700 a private
            # access list, which its files inherit, and secrets always go to a new folder.
            _make_folders(path.parent, undo, 0o700 if file.secret else 0o777)
            path.touch(0o600 if file.secret else 0o666, exist_ok=False)
            undo.callback(path.unlink)
            path.write_bytes(file.text.encode())
            if file.secret and not host.stayed_private(path):
                exposed.append(path)
        undo.pop_all()
    return exposed


def _make_folders(folder: Path, undo: ExitStack, mode: int = 0o777) -> None:
    for each in (*reversed(folder.parents), folder):
        if not each.exists():
            each.mkdir(mode)
            undo.callback(_remove_if_empty, each)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


class Interrupts:
    """Turns Ctrl-C, a kill or a closed terminal into KeyboardInterrupt.

    Only the first counts, since a second would disturb the clean-up.
    """

    def __init__(self) -> None:
        self._arrived = self._postponing = False
        for number in signal.Signals:
            # One that is ignored, as under nohup, stays so.
            if number.name in _STOP_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._handle)

    def _handle(self, *_: object) -> None:
        is_first, self._arrived = not self._arrived, True
        if is_first and not self._postponing:
            raise KeyboardInterrupt

    def only_between(self, steps: Iterable[T]) -> Iterator[T]:
        """Let each step finish before an interrupt. After the last, it is too late for one."""
        self._postponing = True
        for step in steps:
            yield step
            if self._arrived:
                raise KeyboardInterrupt
