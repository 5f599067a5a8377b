import pytest

from acceptance.operations import actions
from acceptance.operations.test_drain import DRAIN, NO_SUCH_NODE, is_eligible
from acceptance.support import CREATE, DELETE, UPDATE, Expression, late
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
    terraform.resource(DRAIN, "renamed", on="destroy").plan_fails("moved {", node_name="second")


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
        drain.configure()
        process = terraform.start("apply", "-json", "-auto-approve")
        wait_for(lambda: "apply_start" in process.stdout.readline(), "the create")
        with second_client(agent):
            terraform.finish(process).succeeded()
            assert is_eligible(agent, drain.state["node_id"])
            assert not is_eligible(agent, old)
            terraform.destroy()
    terraform.use(cluster)


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_machine_stays_if_its_successor_has_the_same_node_name(terraform, cluster):
    """The new machine has not joined yet, so the new drain finds the old node."""
    first, last = {"create_before_destroy": True}, f"{DRAIN}.this"

    def declare(image, node_name):
        machine = {"triggers_replace": image, "input": node_name, "lifecycle": first}
        terraform.declare("resource", "terraform_data", "machine", **machine)

    def machines():
        (stored,) = (r for r in terraform.stored()["resources"] if r["name"] == "machine")
        return len(stored["instances"])

    name = Expression("terraform_data.machine.output")
    terraform.resource(DRAIN, node_name=name, on="destroy", lifecycle=first).configure()
    declare("v1", "second")
    terraform.try_apply().succeeded()
    for _ in range(2):  # a pipeline's retry gets no further
        declare("v2", "second")
        terraform.try_apply().failed("give it a name of its own")
        assert (machines(), is_eligible(cluster, cluster.nodes[1])) == (2, True)

    declare("v3", cluster.get("/v1/node/{}", cluster.nodes[0])["Name"])
    terraform.try_apply().succeeded()
    terraform.assert_settled()
    assert (machines(), terraform.state(last)["id"]) == (1, cluster.nodes[0])
    assert [is_eligible(cluster, node) for node in cluster.nodes] == [True, False]

    # No machine is replaced here, which the provider cannot tell.
    terraform.try_apply(f"-replace={last}").failed("terraform state rm")
    terraform.run("state", "rm", last).succeeded()
    terraform.apply({last: CREATE})
    assert is_eligible(cluster, cluster.nodes[0])


@pytest.mark.slow
def test_the_state_does_not_keep_a_dead_node_whose_name_another_has(terraform, cluster):
    drain = terraform.resource(DRAIN, node_name="second", on="destroy")
    gone = {"id": NO_SUCH_NODE, "node_id": NO_SUCH_NODE, "node_name": "second", "on": "destroy"}
    terraform.seed_state(drain.address, gone)
    drain.apply(CREATE)
    assert drain.state["node_id"] == cluster.nodes[1]
