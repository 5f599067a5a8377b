"""A drain is done when the machine can go."""

import json

import pytest

from acceptance.operations import actions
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
from acceptance.support.jobspecs import env, jobspec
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


@pytest.mark.parametrize("provider", ["nomad", "consul"])
def test_a_drain_onto_a_bad_node_is_cancelled(terraform, cluster, tmp_path, provider):
    """Left alone, Nomad moves the second allocation once the first has missed its deadline."""
    node = cluster.nodes[1]
    text = web("web", tmp_path, count=2, provider=provider, group=QUICK_MOVES % "8s")
    other = run_on(cluster, node, text)
    await_healthy(cluster, "web", 2)
    (tmp_path / f"broken-{other}").touch()
    drain = drain_on_destroy(terraform, node)
    cause = "Consul" if provider == "consul" else "fails (HTTP status 500)"
    for _ in range(2):  # a pipeline's retry must not move the last healthy allocation
        terraform.try_apply().failed("was not healthy elsewhere", cause, "The drain was cancelled")
        (kept,) = (a for a in cluster.live_allocations("web") if a["NodeID"] == node)
        assert not kept["DesiredTransition"]["Migrate"]
        assert is_eligible(cluster, node)

    (tmp_path / f"broken-{other}").unlink()
    if provider == "consul":
        (sick,) = (a for a in cluster.live_allocations("web") if a["NodeID"] == other)
        cluster.cli("alloc", "stop", "-detach", sick["ID"])
    terraform.apply({drain.address: DELETE})
    assert jobs_on(cluster, node) == set()


def test_only_what_this_drain_moved_counts(terraform, cluster, tmp_path):
    """Neither a service that was broken before, nor an earlier drain's allocation, holds it up."""
    node, sick, moves = cluster.nodes[1], tmp_path / "sick", QUICK_MOVES % "8s"
    sick.mkdir()
    other = run_on(cluster, node, web("web", tmp_path, group=moves), web("sick", sick, group=moves))
    await_healthy(cluster, "web", 1)
    await_healthy(cluster, "sick", 1)
    (sick / "broken").touch()
    await_failing_checks(cluster, "sick")
    (tmp_path / f"broken-{other}").touch()
    drain = drain_on_destroy(terraform, node)
    process = terraform.start("apply", "-json", "-auto-approve")

    def is_collected():  # the old allocations vanish in the middle of the wait
        cluster.put("/v1/system/gc")
        return not cluster.get("/v1/node/{}/allocations", node)

    wait_for(is_collected, "the garbage collector")
    run = terraform.finish(process).failed('check "alive" of service "web" fails (HTTP status 500)')
    assert '"sick"' not in run.errors
    assert terraform.instance(drain.address)

    (tmp_path / f"broken-{other}").unlink()
    terraform.apply({drain.address: DELETE})
    assert len(answers(cluster, "web")) == 1


def test_a_service_moves_one_allocation_after_the_other(terraform, cluster, tmp_path):
    node = cluster.nodes[1]
    other = run_on(cluster, node, web("web", tmp_path, count=3, group=QUICK_MOVES % "2m"))
    await_healthy(cluster, "web", 3)
    drain_on_destroy(terraform, node)
    process, counts = terraform.start("apply", "-json", "-auto-approve"), []
    wait_for(
        lambda: counts.append(len(answers(cluster, "web"))) or process.poll() is not None, "it"
    )
    assert not terraform.finish(process).succeeded().warnings
    assert (min(counts), len(answers(cluster, "web"))) == (2, 3)
    assert {a["NodeID"] for a in cluster.live_allocations("web")} == {other}


def test_work_with_nowhere_to_go_fails_the_drain_before_anything_stops(terraform, cluster):
    """The other node has room for the first batch of an update, but not for the whole group."""
    node = cluster.nodes[1]
    (other,) = set(cluster.nodes) - {node}
    cluster.run_job(jobspec("filler", memory=30_000, group=on_node(other)))
    wait_for(lambda: jobs_on(cluster, other), "the filler")
    cluster.cli("node", "eligibility", "-disable", other)
    big = jobspec("big", count=2, memory=20_000, group=MOVING_DISK + QUICK_MOVES % "2m")
    cluster.run_job(big)
    await_healthy(cluster, "big", 2)
    cluster.cli("node", "eligibility", "-enable", other)
    before = {a["ID"] for a in cluster.live_allocations("big")}
    drain = drain_on_destroy(terraform, node)
    terraform.try_apply().failed("nowhere to go", 'Job "big"', "memory is exhausted", "allow_loss")
    assert {a["ID"] for a in cluster.live_allocations("big")} == before
    assert (is_eligible(cluster, node), cluster.seen("PUT .*/drain")[:-1]) == (True, [])

    renamed = terraform.resource(DRAIN, "renamed", node_id=node, on="destroy")
    renamed.plan_fails("would be destroyed and created again")
    renamed.remove()
    cluster.delete("/v1/job/big")
    terraform.apply({drain.address: DELETE})


def test_jobs_that_fit_alone_but_not_together_are_not_moved(terraform, cluster):
    node = cluster.nodes[1]
    (other,) = set(cluster.nodes) - {node}
    cluster.run_job(jobspec("filler", memory=30_000, group=on_node(other)))
    wait_for(lambda: jobs_on(cluster, other), "the filler")
    run_on(cluster, node, *(jobspec(n, memory=20_000, group=QUICK_MOVES % "2m") for n in "ab"))
    drain = terraform.resource(DRAIN, node_id=node)
    drain.apply_fails(CREATE, "not all together", "memory is exhausted")
    assert (jobs_on(cluster, node), is_eligible(cluster, node)) == ({"a", "b"}, True)

    cluster.delete("/v1/job/filler")
    drain.apply(CREATE)
    assert jobs_on(cluster, other) == {"a", "b"}


def test_a_teardown_stops_a_service_only_with_allow_loss(terraform, cluster):
    def declare(**arguments):
        for index, node in enumerate(cluster.nodes):
            terraform.declare(
                "resource", DRAIN, f"node_{index}", node_id=node, on="destroy", **arguments
            )
        terraform.try_apply().succeeded()

    cluster.run_job(jobspec("web", count=2, group=QUICK_MOVES % "2m"))
    cluster.run_job(jobspec("agent", type="system"))
    await_healthy(cluster, "web", 2)
    declare()
    terraform.try_apply("-destroy").failed("nowhere to go")
    # The first drain to give up makes its node eligible again, which the other may then use.
    assert [a["DesiredStatus"] for a in cluster.live_allocations("web")] == ["run"] * 2
    declare(allow_loss=True)
    assert 'Job "web" has nowhere to go' in terraform.destroy().warnings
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
    drain.apply(CREATE)
    assert is_eligible(cluster, node)

    terraform.run("state", "rm", drain.address).succeeded()
    cluster.cli("node", "eligibility", "-disable", node)
    assert 'Node "second" is ineligible' in drain.apply(CREATE).warnings
    assert not is_eligible(cluster, node)


def test_a_token_that_cannot_see_all_work_drains_nothing(terraform, cluster):
    def use(*rules):
        blocks = [f'namespace "{name}" {{ capabilities = {json.dumps(c)} }}' for name, c in rules]
        token = cluster.new_token("\n".join(['node { policy = "write" }', *blocks]))
        terraform.environment["NOMAD_TOKEN"] = token

    node, enough = cluster.nodes[1], ["read-job", "submit-job"]
    run_on(cluster, node, jobspec("web", group=QUICK_MOVES % "2m"))
    drain = terraform.resource(DRAIN, node_id=node)
    use(("default", enough))
    drain.apply_fails(CREATE, 'read-job in namespace "*"')
    use(("*", enough), ("secret-*", ["deny"]))
    drain.apply_fails(CREATE, 'read-job in namespace "secret-*"')
    use(("*", ["read-job"]))
    drain.apply_fails(CREATE, "plan-job", "allow_loss")
    assert (jobs_on(cluster, node), is_eligible(cluster, node)) == ({"web"}, True)
    use(("*", enough))
    drain.apply(CREATE)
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


@pytest.mark.usefixtures("needs_actions")
def test_a_healthy_allocation_is_not_replaced_with_a_failed_release(terraform, cluster):
    """Once Nomad has collected the deployment, a replacement gets the newest version."""

    def text(value):
        return jobspec("web", update="canary = 1", task=env(value), group=QUICK_MOVES % "2m")

    def is_collected():
        cluster.put("/v1/system/gc")
        return all(d["JobVersion"] == 0 for d in cluster.get("/v1/job/web/deployments"))

    node = cluster.nodes[1]
    run_on(cluster, node, text("good"))
    await_healthy(cluster, "web", 1)
    (old,) = cluster.live_allocations("web")
    cluster.run_job(text("bad"))
    wait_for(lambda: len(cluster.live_allocations("web")) == 2, "the canary")
    cluster.cli("deployment", "fail", "-detach", cluster.get("/v1/job/web/deployment")["ID"])
    wait_for(is_collected, "the garbage collector")
    run = actions.invoke(terraform, "nomad_job_restart", job_id="web", reschedule=True)
    run.failed("version 1, whose release has failed", "Nothing was restarted")
    drain = terraform.resource(DRAIN, node_id=node)
    drain.apply_fails(CREATE, "version 1, whose release has failed")
    assert cluster.get("/v1/allocation/{}", old["ID"])["DesiredStatus"] == "run"

    cluster.run_job(text("good"))
    await_healthy(cluster, "web", 1)
    drain.apply(CREATE)
