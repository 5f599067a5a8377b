import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from acceptance.shipping.publisher import KEY, Publisher
from acceptance.shipping.user import User


@pytest.fixture
def user(tmp_path, nomad):
    # A proxy that refuses connections, so that a CLI can never fall back on a public registry.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        yield User(tmp_path, nomad, proxy=f"http://127.0.0.1:{dead_end.getsockname()[1]}")


@pytest.fixture(scope="session")
def publisher():
    with TemporaryDirectory(dir="/tmp") as keyring:  # short, since gpg-agent's socket is in it
        publisher = Publisher(Path(keyring))
        try:
            publisher.add_key(KEY, "rsa2048")
            yield publisher
        finally:
            publisher.run("gpgconf", "--kill", "gpg-agent")  # this keyring's alone
