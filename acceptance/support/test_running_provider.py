"""The harness: a command that attaches is served as if it had launched the provider."""

from pathlib import Path

import pytest

from tools.fault_proxy import FaultProxy


@pytest.mark.both_clis
def test_each_command_and_provider_block_has_a_provider_of_its_own(terraform, nomad, proxy):
    (package,) = filter(Path.is_symlink, terraform.folder.glob(".terraform/providers/*/*/*/*/*"))
    package.unlink()
    package.mkdir()
    (package / "terraform-provider-nomad").touch()  # a launch would fail
    with FaultProxy(nomad) as aliased:
        terraform.declare("provider", "nomad", alias="other", address=aliased.address)
        terraform.declare("data", "nomad_node_pool", "a", name="all", provider="nomad.other")
        terraform.declare("data", "nomad_node_pool", "b", name="default")
        terraform.use(proxy)
        first = terraform.start("plan", "-json", "-lock=false")
        terraform.use(nomad)
        terraform.plan("-lock=false")
        terraform.finish(first).succeeded()
    assert [request.path for request in proxy.requests] == ["/v1/node/pool/default"]
    assert [request.path for request in aliased.requests] == ["/v1/node/pool/all"] * 2
