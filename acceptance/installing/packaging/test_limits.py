"""Limits that a gRPC server has unless it is told otherwise."""

import pytest

from acceptance.support import CREATE
from tools.fault_proxy import FaultProxy


@pytest.mark.both_clis
def test_fifty_calls_run_at_once(terraform, nomad):
    terraform.write('data "nomad_node_pool" "many" {\n count = 50\n name = "default"\n}\n')
    with FaultProxy(nomad, delay=4) as slow:
        terraform.use(slow)
        terraform.plan("-parallelism=50")
    terraform.use(nomad)
    assert slow.most_connections == 50


@pytest.mark.both_clis
@pytest.mark.slow
def test_messages_may_exceed_four_mebibytes(terraform, name):
    terraform.declare("resource", "nomad_node_pool", "big", name=name, meta={"a": "x" * 5 * 2**20})
    assert terraform.plan().actions == {"nomad_node_pool.big": CREATE}
