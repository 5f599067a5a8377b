import pytest


@pytest.fixture
def read_through(terraform):
    """Return a function that reads from Nomad through each named provider block, in one run."""

    def read(**blocks):
        providers = [{"alias": alias, **arguments} for alias, arguments in blocks.items()]
        terraform.declare("provider", nomad=providers)
        for alias in blocks:
            terraform.declare(
                "data", "nomad_node_pool", alias, name="default", provider=f"nomad.{alias}"
            )
        terraform.try_apply().succeeded()
        for alias in blocks:
            assert terraform.state(f"data.nomad_node_pool.{alias}")["description"]

    return read
