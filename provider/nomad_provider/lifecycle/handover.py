"""The file through which a plan tells its apply, and the other provider blocks, what it found.

Each run of the CLI has a folder in `.terraform/nomad/runs`. Its file is a list of entries that only
grows, and it holds names and digests, never a secret. If the folder cannot be written, the
entries stay in this process.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple

from nomad_provider.host import host
from nomad_provider.lifecycle.identity import Identity, Revision, StartsWith

# An older plan is applied as if it had come without its folder.
_SECONDS_TO_KEEP = 30 * 24 * 3600
_NOTHING = Identity("", ())
#: `declare` comes from the validation before a plan, and `apply` ends the plan before it.
_Planned = Literal["declare", "refresh", "keep", "create", "destroy", "hand over"]
Event = Literal[_Planned, "apply", "write", "delete", "release"]


class Entry(NamedTuple):
    event: Event
    identity: Identity = _NOTHING
    #: Random names: of the plan of one instance, of that instance, and of the provider's process.
    ticket: str = ""
    instance: str = ""
    process: str = ""
    #: Either is empty if it is not known, and the region also if the object is in all regions.
    cluster: str = ""
    region: str = ""
    #: The keys that this instance has, if several may share the object.
    parts: tuple[str, ...] | None = None
    #: Where the object will be. This differs from the identity if Nomad can rename the object.
    place: Identity = _NOTHING
    #: The object that is at that place now, and whether the plan has warned of it.
    obstacle: Identity = _NOTHING
    warned: bool = False
    #: The names of the data that a destroy loses, or that a create asks for.
    data: tuple[Identity, ...] = ()
    #: See `Change` for these four.
    writes: bool = False
    adopts_data: bool = False
    accepts_loss: bool = False
    note: str = ""
    #: This is one half of a replacement. `returns` means that both halves have one name.
    replaces: bool = False
    returns: bool = False
    #: What the plan of a destroy saw.
    seen: Revision | None = None
    #: The pieces that `conflicts.explain` needs, perhaps in another process.
    words: tuple[str, ...] = ()

    def wants(self, identity: Identity) -> bool:
        return identity in (self.identity, self.obstacle)


#: The entries of one plan or apply, by their event and by their object.
Plan = dict[Event | Identity, list[Entry]]


def _encode(entry: Entry) -> bytes:
    given = {k: v for k, v in entry._asdict().items() if v != Entry._field_defaults.get(k)}
    return json.dumps(given, default=lambda _unknown: StartsWith("")).encode() + b"\n"


def _decode(line: bytes) -> Entry:
    def identity(kind: str, values: list[Any]) -> Identity:
        return Identity(kind, tuple(StartsWith(*v) if isinstance(v, list) else v for v in values))

    given = json.loads(line)
    given |= {k: identity(*given[k]) for k in given.keys() & {"identity", "place", "obstacle"}}
    given["data"] = tuple(identity(*name) for name in given.get("data", ()))
    return Entry(**given)._replace(seen=Revision(*given["seen"]) if "seen" in given else None)


class Handover:
    """The entries of one run. Use them inside `opened`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        #: Each apply call starts another. Only `terraform test` makes many real plans.
        self.plans: list[Plan] = [defaultdict(list)]
        self.writes: dict[Identity, list[Entry]] = defaultdict(list)
        self._locks: dict[object, Lock] = {}
        self._bytes_read = 0

    def _make_folder(self) -> None:
        """The first process of a run also removes the folders of old runs."""
        if self.folder and not self.folder.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            for run in self.folder.parent.iterdir():
                if run.stat().st_mtime < time.time() - _SECONDS_TO_KEEP:
                    for file in run.iterdir():
                        file.unlink()
                    run.rmdir()

    @contextmanager
    def locked(self, name: object) -> Iterator[None]:
        """Hold a lock against the other calls of this run, in all its provider blocks."""
        with self._locks.setdefault(name, Lock()), ExitStack() as files:
            with suppress(OSError):
                self._make_folder()
                if self.folder:
                    lock = self.folder / f"{sha256(repr(name).encode()).hexdigest()[:24]}.lock"
                    files.enter_context(host.locked(lock))
            yield

    @contextmanager
    def opened(self) -> Iterator["Handover"]:
        """Take in what other processes have entered, and keep them from entering more."""
        with self.locked("entries"):
            with suppress(OSError):
                if self.folder:
                    self._read(self.folder / "entries")
            yield self

    def _read(self, path: Path) -> None:
        with path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                self._bytes_read += len(line)
                with suppress(ValueError, TypeError):  # a full disk may have cut it short
                    self._take_in(_decode(line))

    def add(self, entry: Entry) -> None:
        self._take_in(entry)
        with suppress(OSError):
            if self.folder:
                with (self.folder / "entries").open("ab") as file:
                    self._bytes_read += file.write(_encode(entry))

    def _take_in(self, entry: Entry) -> None:
        if entry.event == "apply":
            self.plans.append(defaultdict(list))
        if entry.event in ("write", "delete"):
            self.writes[entry.identity].append(entry)
        self.plans[-1][entry.event].append(entry)
        self.plans[-1][entry.identity].append(entry)
