"""Where the provider listens."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LONGEST_TEMP_FOLDER = 60  # a socket's whole path must fit in about 104 bytes
_RESERVED_IN_ADDRESSES = frozenset("|%?#")


@contextmanager
def private_socket() -> Iterator[str]:
    """grpcio cannot check Terraform's client certificate, so a folder's mode keeps others out."""
    folder = os.path.join(_temp_folder(), f"nomad-provider-{os.urandom(8).hex()}")
    path = os.path.join(folder, "socket")
    os.mkdir(folder, 0o700)
    try:
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)
        os.rmdir(folder)


def _temp_folder() -> str:
    wanted = os.path.abspath(os.environ.get("TMPDIR") or "/tmp")
    fits = len(os.fsencode(wanted)) <= _LONGEST_TEMP_FOLDER
    usable = fits and _RESERVED_IN_ADDRESSES.isdisjoint(wanted) and os.access(wanted, os.W_OK)
    return wanted if usable else "/tmp"
