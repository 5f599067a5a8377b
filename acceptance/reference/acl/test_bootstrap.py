import uuid

import pytest

from acceptance.cluster.fresh_agent import FreshAgent
from acceptance.reference.acl.objects import POLICY, TOKEN
from acceptance.support import CREATE, UPDATE
from tools.fault_proxy import LOSE_REPLY, FaultProxy


@pytest.fixture
def fresh():
    with FreshAgent() as agent:
        yield agent


@pytest.mark.covers("nomad_acl_bootstrap", "lifecycle", "import", "deleted_outside")
def test_lifecycle(fresh, terraform):
    bootstrap = terraform.resource("nomad_acl_bootstrap")
    with FaultProxy(fresh) as proxy:
        terraform.use(proxy)
        # The first two only ask, in the plan and in the plan made during apply.
        fault = proxy.inject(LOSE_REPLY, "PUT /v1/acl/bootstrap", skip=2)
        bootstrap.apply(CREATE, secret_id_wo=fresh.secret + "\r\n")
        assert fault.hits == 1
        assert fresh.secret.encode() in proxy.seen("PUT /v1/acl/bootstrap")[2].body
    terraform.use(fresh)
    first = fresh.get(TOKEN, "self")["AccessorID"]
    assert bootstrap.state["id"] == first
    assert fresh.secret not in terraform.state_file.read_text()

    stranger = str(uuid.uuid4())
    assert stranger not in bootstrap.plan_fails("another token", secret_id_wo=stranger).errors

    successor = fresh.put("/v1/acl/token", body={"Type": "management"})
    fresh.delete(TOKEN, first)
    terraform.environment["NOMAD_TOKEN"] = successor["SecretID"]
    bootstrap.apply(UPDATE, secret_id_wo=successor["SecretID"])
    assert bootstrap.state["id"] == successor["AccessorID"]
    bootstrap.verify_import(successor["AccessorID"], UPDATE)  # the secret is yet to be checked

    with FreshAgent() as rebuilt:
        terraform.use(rebuilt)
        bootstrap.verify_gone()
    terraform.use(fresh)


@pytest.mark.example("resources/nomad_acl_bootstrap")
def test_example_is_safe_to_repeat(fresh, terraform, example):
    terraform.use(fresh)
    example(management_token=fresh.secret)
    terraform.state_file.unlink()
    terraform.try_apply().succeeded()
    terraform.destroy()
    assert fresh.find(POLICY, "operators") is None
    assert [token["Name"] for token in fresh.get("/v1/acl/tokens")] == ["Bootstrap Token"]
