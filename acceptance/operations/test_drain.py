import re

import pytest

from acceptance.operations import actions
from acceptance.operations.web import QUICK_MOVES, on_node
from acceptance.support import CREATE, DELETE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import NO_RETRIES, jobspec
from tools.dev_agent import Agent, wait_for
from tools.dev_agent.second_client import kill_client, second_client

DRAIN = "nomad_node_drain"
SHORT_HEARTBEATS = 'server {\nheartbeat_grace = "1s"\nmin_heartbeat_ttl = "1s"\n}'
NO_SUCH_NODE = "00000000-0000-0000-0000-000000000000"


def place_of(cluster, job_id):
    """Return the node of a job's one running allocation."""

    def nodes():
        live = cluster.live_allocations(job_id)
        return [a["NodeID"] for a in live if a["ClientStatus"] == "running"]

    (node,) = wait_for(nodes, f"the task of {job_id}")
    return node


def is_eligible(cluster, node):
    return cluster.get("/v1/node/{}", node)["SchedulingEligibility"] == "eligible"


def jobs_on(cluster, node):
    return {a["JobID"] for a in cluster.live_allocations() if a["NodeID"] == node}


@pytest.mark.covers(DRAIN, "lifecycle", "import", "deleted_outside", "replacement")
def test_a_node_is_drained_while_the_resource_exists(terraform, cluster):
    cluster.run_job(jobspec("web", group=QUICK_MOVES % "2m"))
    node = place_of(cluster, "web")
    drain = terraform.resource(DRAIN, node_id=node)
    drain.apply(CREATE)
    assert jobs_on(cluster, node) == set()
    assert place_of(cluster, "web") != node
    drain.verify_import(node)

    drain.apply(REPLACE, f"-replace={drain.address}", lifecycle={"create_before_destroy": True})
    assert not is_eligible(cluster, node)
    terraform.witnessed.add((DRAIN, "replacement"))

    cluster.cli("node", "eligibility", "-enable", node)
    drain.verify_gone()
    cluster.cli("node", "eligibility", "-disable", node)
    terraform.destroy()
    assert is_eligible(cluster, node)


@pytest.mark.both_clis
@pytest.mark.example("resources/nomad_node_drain")
@pytest.mark.core
def test_a_node_is_emptied_before_its_machine_goes(example, terraform, cluster):
    slow = "trap 'sleep 1; exit' TERM INT; while true; do sleep 0.1; done"
    cluster.run_job(jobspec("web", group=QUICK_MOVES % "2m"))
    cluster.run_job(jobspec("agent", type="system", script=slow))
    node = place_of(cluster, "web")
    example(node_id=node)

    file = terraform.folder / "0-resource.tf"
    text = file.read_text()
    file.write_text(text.replace('drain" "machine"', 'drain" "renamed"'))
    terraform.try_apply().failed("would be destroyed and created again", "moved {")
    terraform.write(f"moved {{\nfrom = {DRAIN}.machine\nto = {DRAIN}.renamed\n}}", "moved.tf")
    terraform.try_apply().succeeded()
    assert jobs_on(cluster, node) == {"web", "agent"}

    terraform.destroy()
    assert jobs_on(cluster, node) == set()
    assert not is_eligible(cluster, node)
    assert place_of(cluster, "web") != node


def test_a_drain_on_destroy_that_is_replaced_leaves_its_node_in_use(terraform, cluster):
    node = cluster.nodes[1]
    terraform.declare("resource", DRAIN, "gone", node_id=NO_SUCH_NODE)
    drain = terraform.resource(DRAIN, on="destroy")
    drain.configure(node_id=node, lifecycle={"create_before_destroy": True})
    assert "no such node" in terraform.try_apply().succeeded().warnings
    drain.verify_import(f"{node}@destroy")
    terraform.try_apply(f"-replace={drain.address}").succeeded()
    assert not cluster.seen(f"PUT /v1/node/{node}/drain")

    drain.configure(node_id=late(node))
    terraform.try_apply().succeeded()
    assert cluster.seen(f"PUT /v1/node/{node}/drain")
    assert is_eligible(cluster, node)


@pytest.mark.usefixtures("needs_actions")
@pytest.mark.example("actions/nomad_node_drain")
def test_the_action_waits_for_batch_work_until_the_deadline(example, terraform, cluster, tmp_path):
    """The work is an update of a run_once job, which has to stay in the plan once it is killed."""
    node = cluster.nodes[1]
    pinned = f'{NO_RETRIES}\nconstraint {{\nattribute = "${{node.unique.id}}"\nvalue = "{node}"\n}}'
    cluster.run_job(jobspec("agent", type="system"))
    once = terraform.resource("nomad_job", run_once=True, timeouts={"update": "1s"})
    once.configure(jobspec=jobspec("once", type="batch", script="true", group=pinned))
    example(node_id=node)
    forever = jobspec("once", type="batch", group=pinned)
    once.apply_fails(UPDATE, "did not complete within 1 s", jobspec=forever)
    place_of(cluster, "once")

    invoke = "-invoke=action.nomad_node_drain.maintenance"
    run = actions.interrupt(terraform, lambda: cluster.seen("GET /v1/node/.*index=.*"), invoke)
    assert "The drain was cancelled" in run.errors
    assert is_eligible(cluster, node)
    arguments = {"node_id": node, "ignore_system_jobs": True}
    actions.invoke(terraform, DRAIN, **arguments, timeout="3s").failed(
        "was not emptied within 3 s", 'It still runs "once".'
    )
    assert is_eligible(cluster, node)
    run = actions.invoke(terraform, DRAIN, **arguments, deadline="1s").succeeded()
    assert 'Node "second" is empty.' in actions.progress(run)
    assert jobs_on(cluster, node) == {"agent"}
    once.plan(UPDATE)


def test_a_node_that_is_down_is_no_error(terraform, cluster):
    with Agent(settings=SHORT_HEARTBEATS) as agent:
        with second_client(agent) as node:
            terraform.use(agent)
            terraform.resource(DRAIN, node_id=node, on="destroy").configure()
            terraform.try_apply().succeeded()
        wait_for(lambda: agent.get("/v1/node/{}", node)["Status"] == "down", "the node's end")
        terraform.remove("resource", DRAIN, "this")
        assert not terraform.try_apply().succeeded().warnings
    terraform.use(cluster)


@pytest.mark.slow
def test_a_node_that_is_disconnected_is_not_called_empty(terraform, cluster):
    with Agent(settings=SHORT_HEARTBEATS) as agent, second_client(agent) as node:
        terraform.use(agent)
        terraform.resource(DRAIN, node_id=node, on="destroy").configure()
        terraform.try_apply().succeeded()
        agent.run_job(jobspec("edge", group=on_node(node) + 'disconnect {\nlost_after = "1h"\n}'))
        place_of(agent, "edge")
        kill_client(agent, node)
        wait_for(lambda: agent.get("/v1/node/{}", node)["Status"] == "disconnected", "the loss")
        terraform.remove("resource", DRAIN, "this")
        errors = terraform.try_apply().failed("because it is disconnected").errors
        agent.cli(*re.search("`nomad (operator .*?)`", errors)[1].split())
        terraform.apply({f"{DRAIN}.this": DELETE})
    terraform.use(cluster)


@pytest.mark.slow
def test_tasks_on_a_disconnected_node_are_not_called_ended(terraform, cluster):
    with Agent(settings=SHORT_HEARTBEATS) as agent, second_client(agent) as node:
        terraform.use(agent)
        text = jobspec("edge", group=on_node(node) + 'disconnect {\nlost_after = "1h"\n}')
        job = terraform.resource("nomad_job", jobspec=text, purge_on_destroy=True)
        job.configure(detach=False, timeouts={"delete": "1s"})
        terraform.try_apply().succeeded()
        kill_client(agent, node)
        wait_for(
            lambda: any(
                a["ClientStatus"] == "unknown" for a in agent.get("/v1/job/edge/allocations")
            ),
            "the loss",
        )
        terraform.try_apply("-destroy").failed("a node that is disconnected")
        assert agent.get("/v1/job/edge")["Stop"]
        job.configure(stopped=True)
        terraform.try_apply().succeeded()
        terraform.try_apply("-destroy").succeeded()
        assert agent.find("/v1/job/edge") is None
    terraform.use(cluster)
