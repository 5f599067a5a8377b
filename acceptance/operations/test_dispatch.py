import pytest

from acceptance.operations import actions
from acceptance.support import CREATE, DELETE, NO_CHANGE, REPLACE, UPDATE, Expression, late
from acceptance.support.jobspecs import NOWHERE, idle, jobspec
from tools.dev_agent import wait_for
from tools.fault_proxy import LOSE_REPLY

DISPATCH, FORCE = "nomad_job_dispatch", "nomad_job_periodic_force"
WAIT = r"GET /v1/job/.*dispatch.*/allocations\?.*index=.*"


@pytest.mark.both_clis
@pytest.mark.covers(DISPATCH, "lifecycle", "deleted_outside")
@pytest.mark.core
def test_the_resource_dispatches_once_for_each_input(terraform, cluster, backup):
    job = terraform.resource("nomad_job")
    job.configure(jobspec=backup())
    run = terraform.resource(DISPATCH, job_id=Expression("nomad_job.this.id"), payload="sleep 0.5")
    run.configure(meta={"who": "é&one"})
    lost = cluster.inject(LOSE_REPLY, "PUT .*/dispatch")
    terraform.apply({job.address: CREATE, run.address: CREATE})
    terraform.witnessed.add((DISPATCH, CREATE))
    assert (lost.hits, backup.runs(), run.state["status"]) == (1, ["é&one"], "complete")

    cluster.purge_job(run.state["id"])  # as the garbage collector does
    run.verify_gone(NO_CHANGE)
    run.apply(UPDATE, meta={"who": "é&one"}, timeout="1h")

    # The job as it is now would refuse this meta, but the same apply changes it.
    job.configure(jobspec=backup('meta_required = ["who", "why"]'))
    run.configure(meta={"who": "two", "why": late("because")}, triggers={"release": "2"})
    terraform.apply({job.address: UPDATE, run.address: UPDATE})
    child = run.state["id"]
    run.remove()
    terraform.apply({run.address: DELETE})
    assert not cluster.get("/v1/job/{}", child)["Stop"]
    assert backup.runs() == ["é&one", "two"]


@pytest.mark.covers(DISPATCH, "replacement")
def test_an_unfinished_run_is_followed_and_a_failed_one_repeated(
    terraform, cluster, backup, name, tmp_path
):
    cluster.run_job(backup())
    script = f"until test -e {tmp_path}/go; do sleep 0.1; done; test -e {tmp_path}/mended"
    arguments = {"job_id": name, "meta": {"who": "one"}, "payload": script}
    run = terraform.resource(DISPATCH, **arguments)
    run.configure()
    interrupted = actions.interrupt(terraform, lambda: cluster.seen(WAIT))
    assert f'Job "{run.state["id"]}" goes on in Nomad' in interrupted.errors
    run.apply_fails(REPLACE, "did not complete within 1 s", timeout="1s")
    (tmp_path / "go").touch()
    wait_for(lambda: cluster.get("/v1/job/{}", run.state["id"])["Status"] == "dead", "the failure")
    assert backup.runs() == ["one"]

    (tmp_path / "mended").touch()
    run.apply(REPLACE, timeout="1m")
    assert backup.runs() == ["one"] * 2
    terraform.witnessed.add((DISPATCH, "replacement"))


@pytest.mark.usefixtures("needs_actions")
def test_what_cannot_work_fails_the_plan_at_its_argument(terraform, cluster, backup, name):
    cluster.run_job(backup())
    cluster.run_job(idle("service"))
    terraform.declare("resource", DISPATCH, "a", job_id=name)
    actions.trigger(
        terraform,
        actions.declare(terraform, DISPATCH, "b", job_id=name, meta={"who": "a", "what": "b"}),
        actions.declare(terraform, DISPATCH, "c", job_id="missing"),
        actions.declare(terraform, FORCE, "d", job_id="service"),
        actions.declare(terraform, "nomad_job_restart", "e", job_id="service", tasks=["typo"]),
    )
    run = terraform.try_plan().failed(
        f'Invalid meta: Job "{name}" requires "who"',
        f'Invalid meta: Job "{name}" does not permit "what"',
        'Invalid job_id: Job "service" has no periodic block',
        'Invalid tasks: Job "service" has no "typo"',
    )
    assert 'Nomad has no job "missing"' in run.warnings  # another provider block may create it


@pytest.mark.usefixtures("needs_actions")
def test_the_actions_launch_once_and_fail_with_the_cause(terraform, cluster, backup, name):
    terraform.declare("provider", "nomad", show_task_logs=True)
    cluster.run_job(backup())
    periodic = 'periodic {\ncron = "0 3 1 1 *"\n}'
    cluster.run_job(jobspec("nightly", type="batch", script="true", job=periodic))
    lost = [cluster.inject(LOSE_REPLY, f"PUT .*/{path}") for path in ("dispatch", "force")]
    payload = late("echo no $((1 + 1)) >&2; exit 5")
    actions.trigger(
        terraform,
        actions.declare(terraform, DISPATCH, job_id=name, meta={"who": "one"}, payload=payload),
        actions.declare(terraform, FORCE, job_id="nightly"),
    )
    run = terraform.try_apply().failed("exit code 5", "nomad alloc logs", "ends:\n  no 2")
    (child,) = (job["ID"] for job in cluster.get("/v1/jobs", prefix="nightly/"))
    assert f'Job "{child}" has completed.' in actions.progress(run)
    assert [fault.hits for fault in lost] == [1, 1]
    assert len(cluster.seen("PUT .*/force")) == 1
    assert backup.runs() == ["one"]

    cluster.requests.clear()
    address = actions.declare(
        terraform, DISPATCH, job_id=name, meta={"who": "two"}, payload="exec sleep 600"
    )
    run = actions.interrupt(terraform, lambda: cluster.seen(WAIT), f"-invoke={address}")
    assert "goes on in Nomad" in run.errors


@pytest.mark.example("resources/nomad_job_dispatch")
def test_the_resources_example(example, cluster):
    child = example().state("nomad_job_dispatch.before_upgrade")["id"]
    assert cluster.get("/v1/job/{}", child)["Meta"] == {"database": "orders"}


@pytest.mark.usefixtures("needs_actions")
@pytest.mark.example("actions/nomad_job_dispatch")
@pytest.mark.example("actions/nomad_job_periodic_force")
def test_the_actions_examples(example, cluster):
    terraform = example()
    terraform.try_apply("-invoke=action.nomad_job_dispatch.backup").succeeded()
    children = [job for job in cluster.get("/v1/jobs") if job["ParentID"]]
    assert [(job["ParentID"], job["Status"]) for job in children] == [
        ("backup", "dead"),
        ("report", "dead"),
    ]
    terraform.assert_settled()


def test_a_destroy_also_stops_the_runs_of_a_dispatched_schedule(terraform, cluster):
    blocks = 'parameterized {}\nperiodic {\ncron = "0 0 29 2 *"\n}'
    job = terraform.resource("nomad_job", stop_children_on_destroy=True)
    job.apply(CREATE, jobspec=jobspec("report", type="batch", job=blocks, group=NOWHERE))
    schedule = cluster.put("/v1/job/report/dispatch", body={})["DispatchedJobID"]
    cluster.put("/v1/job/{}/periodic/force", schedule)
    terraform.destroy()
    assert [each["Stop"] for each in cluster.get("/v1/jobs", prefix="report")] == [True] * 3
