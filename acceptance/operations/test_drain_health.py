"""A drain is done when the machine can go."""

import pytest

from acceptance.operations.test_drain import DRAIN, is_eligible, jobs_on
from acceptance.operations.web import (
    QUICK_MOVES,
    answers,
    await_failing_checks,
    await_healthy,
    on_node,
    web,
)
from acceptance.support import CREATE, DELETE
from acceptance.support.jobspecs import jobspec
from tools.dev_agent import wait_for

pytestmark = pytest.mark.slow
MOVING_DISK = "ephemeral_disk {\nmigrate = true\n}\n"


def run_on(cluster, node, *jobspecs):
    """Place these jobs on one node, and leave the other free for them."""
    (other,) = set(cluster.nodes) - {node}
    cluster.cli("node", "eligibility", "-disable", other)
    for text in jobspecs:
        cluster.run_job(text)
    wait_for(lambda: len(jobs_on(cluster, node)) == len(jobspecs), "the placements")
    cluster.cli("node", "eligibility", "-enable", other)
    return other


def drain_on_destroy(terraform, node, **arguments):
    drain = terraform.resource(DRAIN, node_id=node, on="destroy", **arguments)
    drain.configure()
    terraform.try_apply().succeeded()
    drain.remove()
    return drain


def test_a_destroy_returns_once_the_disk_is_copied_and_the_service_answers(
    terraform, cluster, tmp_path
):
    node, copied = cluster.nodes[1], tmp_path / "copied"
    data = "$NOMAD_ALLOC_DIR/data/file"
    script = (
        f"test -e {data} && touch {copied} || head -c 200000000 /dev/zero > {data}; exec sleep 3600"
    )
    moves = QUICK_MOVES % "2m"
    disk = jobspec("disk", script=script, group=MOVING_DISK + moves)
    other = run_on(cluster, node, disk, web("web", tmp_path, group=moves))
    await_healthy(cluster, "web", 1)
    drain_on_destroy(terraform, node)
    assert not terraform.try_apply().succeeded().warnings
    assert copied.exists()
    assert len(answers(cluster, "web")) == 1
    assert jobs_on(cluster, other) == {"disk", "web"}


def test_the_machine_stays_until_its_work_is_healthy_elsewhere(terraform, cluster, tmp_path):
    node, sick, moves = cluster.nodes[1], tmp_path / "sick", QUICK_MOVES % "15s"
    sick.mkdir()
    other = run_on(cluster, node, web("web", tmp_path, group=moves), web("sick", sick, group=moves))
    await_healthy(cluster, "web", 1)
    await_healthy(cluster, "sick", 1)
    (sick / "broken").touch()
    await_failing_checks(cluster, "sick")
    (tmp_path / f"broken-{other}").touch()
    drain = drain_on_destroy(terraform, node)
    run = terraform.try_apply().failed('check "alive" of service "web" fails (HTTP status 500)')
    assert '"sick"' not in run.errors
    assert terraform.instance(drain.address)

    (tmp_path / f"broken-{other}").unlink()
    cluster.delete("/v1/job/sick")
    terraform.apply({drain.address: DELETE})
    assert len(answers(cluster, "web")) == 1


def test_work_with_nowhere_to_go_does_not_hold_a_drain_up(terraform, cluster):
    """Nomad stops one of the two allocations, and would keep the other for an hour."""
    node = cluster.nodes[1]
    cluster.run_job(jobspec("pinned", count=2, group=on_node(node) + MOVING_DISK))
    await_healthy(cluster, "pinned", 2)
    drain = terraform.resource(DRAIN, node_id=node)
    warnings = drain.apply(CREATE).warnings
    assert 'Job "pinned" has nowhere to go' in warnings
    assert "ephemeral disk has not been copied" in warnings
    assert "1 of its allocations still run on the node" in warnings
    assert len(cluster.live_allocations("pinned")) == 1
    terraform.destroy()
    await_healthy(cluster, "pinned", 2)

    cluster.run_job(jobspec("spread", count=4, group=QUICK_MOVES % "2m"))
    cluster.run_job(jobspec("agent", type="system"))
    await_healthy(cluster, "spread", 4)
    drain.remove()
    for index, each in enumerate(cluster.nodes):
        terraform.declare("resource", DRAIN, f"node_{index}", node_id=each, on="destroy")
    terraform.try_apply().succeeded()
    warnings = terraform.destroy().warnings
    assert all(f'Job "{name}" has nowhere to go' in warnings for name in ("pinned", "spread"))
    assert not cluster.live_allocations()


def test_a_drain_ends_when_nomad_overlooks_that_the_node_is_empty(terraform, cluster, tmp_path):
    node, go = cluster.nodes[1], tmp_path / "go"
    script = f"until test -e {go}; do sleep 0.1; done"
    cluster.run_job(jobspec("sweep", type="sysbatch", script=script, group=on_node(node)))
    wait_for(lambda: jobs_on(cluster, node), "the task")
    drain_on_destroy(terraform, node, timeout="2m")
    process = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: not is_eligible(cluster, node), "the drain")
    go.touch()
    assert not terraform.finish(process).succeeded().warnings
    assert cluster.get("/v1/node/{}", node)["LastDrain"]["Status"] == "complete"


def test_a_drained_node_that_has_work_again_is_drained_again(terraform, cluster):
    node = cluster.nodes[1]
    drain = terraform.resource(DRAIN, node_id=node)
    drain.apply(CREATE)
    cluster.cli("node", "eligibility", "-enable", node)
    run_on(cluster, node, jobspec("web", group=QUICK_MOVES % "2m"))
    cluster.cli("node", "eligibility", "-disable", node)
    drain.apply(CREATE)
    assert jobs_on(cluster, node) == set()


def test_a_replacement_that_takes_two_applies_gives_the_node_back(terraform, cluster):
    node = cluster.nodes[1]
    drain = drain_on_destroy(terraform, node)
    terraform.try_apply().succeeded()
    assert not is_eligible(cluster, node)
    assert "is eligible again" in drain.apply(CREATE).warnings
    assert is_eligible(cluster, node)

    terraform.run("state", "rm", drain.address).succeeded()
    cluster.cli("node", "eligibility", "-disable", node)
    assert 'Node "second" is ineligible' in drain.apply(CREATE).warnings
    assert not is_eligible(cluster, node)


def test_a_token_that_cannot_see_all_work_is_told_so(terraform, cluster):
    node = cluster.nodes[1]
    run_on(cluster, node, jobspec("web"))
    terraform.environment["NOMAD_TOKEN"] = cluster.new_token('node { policy = "write" }')
    run = terraform.resource(DRAIN, node_id=node).apply(CREATE)
    assert "only in the namespaces where the token has read-job" in run.warnings
    assert jobs_on(cluster, node) == set()


@pytest.mark.parametrize("purge", [False, True])
def test_a_job_and_the_drain_of_its_node_are_destroyed_together(terraform, cluster, purge):
    node = cluster.nodes[1]
    slow = "trap 'sleep 2; exit' TERM INT; while true; do sleep 0.1; done"
    text = jobspec("web", script=slow, group=on_node(node))
    terraform.resource("nomad_job").configure(jobspec=text, detach=False, purge_on_destroy=purge)
    terraform.resource(DRAIN, node_id=node, on="destroy", timeout="1m").configure()
    terraform.try_apply().succeeded()
    terraform.destroy()
    assert cluster.get("/v1/node/{}", node)["LastDrain"]["Status"] == "complete"
