import os

import pytest

from tools import mirror


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """This machine's zip, in a folder whose path has spaces and a colon."""
    if os.environ.get("FROM_SOURCE"):
        pytest.skip("needs the zip")
    folder = tmp_path_factory.mktemp("zip") / "my plugins é" / "registry.test:8443" / "2.6.1"
    mirror.unpack(folder)
    return folder
