import pytest

from acceptance.reference.objects.enterprise import Enterprise


def _in_front(server, terraform):
    terraform.use(server)
    yield server
    server.heal()
    terraform.tear_down()  # while the server is still up


@pytest.fixture
def proxy(proxy, terraform):
    yield from _in_front(proxy, terraform)


@pytest.fixture
def enterprise(terraform, nomad):
    with Enterprise(nomad) as server:
        yield from _in_front(server, terraform)


@pytest.fixture
def scheduler(nomad):
    """Return a function that sets and reads scheduler settings. They are put back afterwards."""
    path = "/v1/operator/scheduler/configuration"

    def settings(**changes):
        if changes:
            nomad.put(path, body=settings() | changes)
        return nomad.get(path)["SchedulerConfig"]

    original = settings()
    yield settings
    settings(**original)
