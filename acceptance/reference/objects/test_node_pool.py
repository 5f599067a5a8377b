import pytest

from acceptance.support import CREATE, REPLACE, UPDATE
from acceptance.support.witness import unmatched_keys
from nomad_schemas.node_pool import NodePool

PATH = "/v1/node/pool/{}"


@pytest.mark.covers("nomad_node_pool", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    pool = terraform.resource("nomad_node_pool")
    pool.apply(CREATE, name=name, description="First", meta={"env": "dev"})
    pool.apply(UPDATE, name=name, meta={"env": "prod"}, node_identity_ttl="90m")
    stored = nomad.get(PATH, name)
    assert (stored["Meta"], stored["NodeIdentityTTL"]) == ({"env": "prod"}, 90 * 60 * 10**9)
    assert unmatched_keys(NodePool, stored) == []
    pool.verify_import(name)
    pool.apply(UPDATE, name=name)
    assert not nomad.get(PATH, name)["Meta"]
    pool.plan(REPLACE, name=f"{name}-renamed")
    nomad.delete(PATH, name)
    pool.verify_gone()
