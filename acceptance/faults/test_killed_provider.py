"""A provider that is killed during an update leaves a state without private state."""

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.support.kills import kill_provider
from tools.fault_proxy import HANG, Landed


@pytest.mark.slow
def test_a_secret_that_may_have_been_written_is_not_forgotten(terraform, proxy, name):
    terraform.use(proxy)
    variable = terraform.resource("nomad_variable", path=name)
    first = {"items_wo": '{"key": "first"}', "items_wo_version": 1}
    variable.apply(CREATE, **first)
    variable.configure(items_wo='{"key": "second"}', items_wo_version=2)
    proxy.inject(Landed(HANG), "PUT /v1/var/.*")
    kill_provider(terraform, lambda: proxy.get("/v1/var/{}", name)["Items"] == {"key": "second"})

    variable.configure(**first)
    terraform.try_apply().succeeded()
    assert "may differ from items_wo" in terraform.plan().warnings
    variable.apply(UPDATE, **first | {"items_wo_version": 3})
    assert (proxy.get("/v1/var/{}", name)["Items"], terraform.plan().warnings) == (
        {"key": "first"},
        "",
    )
