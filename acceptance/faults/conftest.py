import pytest

from acceptance.support.client import connect
from nomad_provider.client import retries


@pytest.fixture
def terraform(terraform, proxy):
    """A workspace whose requests pass through the proxy, until its teardown."""
    terraform.use(proxy)
    yield terraform
    terraform.use(proxy.agent)


@pytest.fixture
def client(proxy, monkeypatch):
    """The provider's client, with as many tries as ever but no pauses between them."""
    monkeypatch.setattr(retries, "BACKOFF", (0,) * len(retries.BACKOFF))
    return connect(proxy)
