import pytest


@pytest.fixture
def proxy(proxy, terraform):
    """The recording proxy, with the provider already behind it."""
    terraform.use(proxy)
    return proxy
