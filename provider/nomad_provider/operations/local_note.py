"""A fact for a later call, where neither Terraform nor Nomad can carry it."""

import json
from contextlib import suppress

from nomad_provider.data_folder import data_folder


class LocalNote:
    """A small file in Terraform's data folder, named after a digest of its subject.

    That folder may be read-only, or may not reach the apply. So a missing note is no error.
    """

    def __init__(self, *subject: object) -> None:
        import hashlib

        name = hashlib.sha256(json.dumps(subject).encode()).hexdigest()
        self._path = data_folder() / "notes" / name

    def read(self) -> str:
        with suppress(OSError):
            return self._path.read_text()
        return ""

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(text)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
