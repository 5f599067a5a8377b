"""How Terraform recognises a plugin, where the plugin listens, and how it says so."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

PROTOCOL = 6
COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
_LONGEST_TEMP_FOLDER = 60  # a socket's whole path must fit in about 104 bytes
_RESERVED_IN_ADDRESSES = frozenset("|%?#")


def announcement(network: str, address: str, certificate: bytes) -> str:
    """Return the line to print. `certificate` is DER, or empty without TLS."""
    encoded = base64.b64encode(certificate).decode().rstrip("=")
    return f"1|{PROTOCOL}|{network}|{address}|grpc|{encoded}"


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
