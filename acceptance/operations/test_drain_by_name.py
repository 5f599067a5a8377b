import pytest

from acceptance.operations import actions
from acceptance.operations.test_drain import DRAIN, is_eligible
from acceptance.support import CREATE, DELETE, UPDATE, late
from tools.dev_agent import Agent, wait_for
from tools.dev_agent.second_client import second_client


@pytest.mark.both_clis
def test_a_drain_keeps_its_node_between_its_id_and_its_name(terraform, cluster):
    node = cluster.nodes[1]
    drain = terraform.resource(DRAIN, on="destroy")
    drain.apply(CREATE, node_id=node)
    drain.apply(UPDATE, node_name="second")
    assert drain.state["node_id"] == node
    assert not cluster.seen("PUT /v1/node/.*")
    drain.remove()
    terraform.resource(DRAIN, "renamed", on="destroy").plan_fails("`moved`", node_name="second")


@pytest.mark.slow
@pytest.mark.usefixtures("needs_actions")
def test_a_node_is_named_once_and_has_to_exist(terraform, cluster):
    drain = terraform.resource(DRAIN)
    drain.plan_fails("Set node_id or node_name", deadline="1m")
    drain.plan_fails("cannot be set together", node_id=cluster.nodes[1], node_name="second")
    drain.apply_fails(
        CREATE, 'Node "typo" was not ready within 1 s', node_name="typo", timeout="1s"
    )
    drain.remove()
    actions.invoke(terraform, DRAIN, deadline="1m").failed("Set node_id or node_name")
    actions.invoke(terraform, DRAIN, node_name="second").succeeded()
    assert not is_eligible(cluster, cluster.nodes[1])


@pytest.mark.slow
@pytest.mark.both_clis
def test_under_create_before_destroy_the_old_node_goes_last(terraform, cluster):
    first = cluster.get("/v1/node/{}", cluster.nodes[0])["Name"]
    drain = terraform.resource(DRAIN, on="destroy", lifecycle={"create_before_destroy": True})
    drain.configure(node_name=late(first))
    terraform.try_apply().succeeded()
    drain.configure(node_name=late("second"))
    terraform.try_apply().succeeded()
    assert drain.state["id"] == drain.state["node_id"] == cluster.nodes[1]
    assert [is_eligible(cluster, node) for node in cluster.nodes] == [False, True]

    drain.configure(node_name="second")
    terraform.try_apply(f"-replace={drain.address}").succeeded()
    assert is_eligible(cluster, cluster.nodes[1])


@pytest.mark.slow
def test_a_drain_waits_for_the_next_machine_of_the_same_name(terraform, cluster):
    """Nomad calls the old node ready until it misses its heartbeat, which here takes minutes."""
    drain = terraform.resource(DRAIN, node_name="second", on="destroy")
    with Agent() as agent:
        terraform.use(agent)
        with second_client(agent) as old:
            drain.apply(CREATE)
            drain.remove()
            terraform.apply({drain.address: DELETE})
        (agent.folder / "second").rename(agent.folder / "destroyed")
        drain.configure()
        process = terraform.start("apply", "-json", "-auto-approve")
        wait_for(lambda: "apply_start" in process.stdout.readline(), "the create")
        with second_client(agent):
            terraform.finish(process).succeeded()
            assert is_eligible(agent, drain.state["node_id"])
            assert not is_eligible(agent, old)
            terraform.destroy()
    terraform.use(cluster)
