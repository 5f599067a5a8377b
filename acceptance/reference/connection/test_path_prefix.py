"""Nomad behind a reverse proxy that serves it under a path."""

import pytest

from acceptance.support import CREATE
from acceptance.support.client import connect
from acceptance.support.jobspecs import idle
from nomad_provider.client import NomadError
from nomad_provider.diagnostics.errors import NotFoundError
from tools.fault_proxy import Answer, FaultProxy

PREFIX = "/teams/nomad"


class ReverseProxy(FaultProxy):
    def admit(self, request):
        if not request.target.startswith(f"{PREFIX}/"):
            return Answer(404, "404 page not found")
        request.target = request.target.removeprefix(PREFIX)
        return super().admit(request)


@pytest.fixture
def proxy(nomad):
    with ReverseProxy(nomad) as proxy:
        yield proxy


@pytest.mark.slow
def test_every_request_goes_under_the_prefix(proxy, terraform, name):
    terraform.use(proxy)
    terraform.declare("provider", "nomad", path_prefix=f"{PREFIX}/", wait_for_cluster="1m")
    terraform.declare("data", "nomad_jwks", "keys")
    terraform.resource("nomad_job").apply(CREATE, jobspec=idle(name))
    assert proxy.seen("GET /.well-known/jwks.json")


def test_the_variable_works_and_a_path_in_the_address_is_still_ignored(proxy, nomad):
    assert connect(proxy, {"NOMAD_PATH_PREFIX": PREFIX}).get("/v1/regions") == ["global"]
    client = connect(nomad, address=f"{nomad.address}/ui/jobs")
    assert client.get("/v1/regions") == ["global"]
    with pytest.raises(NotFoundError) as caught:
        client.get("/v1/job/{}", "no-such-job")
    assert "path_prefix" not in caught.value.detail


def test_an_error_that_the_path_may_have_caused_says_so(proxy, nomad):
    for client, advice in (
        (connect(proxy, address=proxy.address + PREFIX), f'"{PREFIX}" in the address is ignored'),
        (connect(proxy, path_prefix="/teams"), "Check path_prefix"),
        (connect(nomad, path_prefix=PREFIX), "Check path_prefix"),
    ):
        with pytest.raises(NomadError) as caught:
            client.find("/v1/job/{}", "web")
        assert advice in caught.value.detail
