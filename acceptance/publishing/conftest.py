from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from acceptance.publishing.publisher import KEY, Publisher


@pytest.fixture(scope="session")
def publisher():
    with TemporaryDirectory(dir="/tmp") as keyring:  # short, since gpg-agent's socket is in it
        publisher = Publisher(Path(keyring))
        try:
            publisher.add_key(KEY, "rsa2048")
            yield publisher
        finally:
            publisher.run("gpgconf", "--kill", "gpg-agent")  # this keyring's alone
