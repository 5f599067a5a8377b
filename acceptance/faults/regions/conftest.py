import pytest

from tools.dev_agent.federation import federation
from tools.fault_proxy import FaultProxy


@pytest.fixture(scope="package")
def regions():
    with federation() as agents:
        yield agents


@pytest.fixture
def home(regions):
    """The agent of the authoritative region."""
    return regions[0]


@pytest.fixture
def away(regions):
    """A proxy in front of the other region's agent."""
    with FaultProxy(regions[1]) as proxy:
        yield proxy


@pytest.fixture
def terraform(terraform, away):
    terraform.use(away)
    yield terraform
    terraform.use(away.agent)
