"""A dispatch or a forced launch does its work once, whatever comes between."""

import base64

import pytest

from acceptance.operations import actions
from acceptance.support import CREATE, DELETE, REPLACE, UPDATE, Expression, late
from acceptance.support.jobspecs import env, idle, jobspec
from acceptance.support.kills import kill_provider, kill_terraform
from tools.dev_agent import wait_for
from tools.fault_proxy import ALWAYS, HANG, Answer, Edited, Landed

DISPATCH, FORCE = "nomad_job_dispatch", "nomad_job_periodic_force"
YEARLY = 'periodic {\ncron = "0 3 1 1 *"\nprohibit_overlap = true\n}'


def children(cluster, parent):
    return [job for job in cluster.get("/v1/jobs") if job["ParentID"] == parent]


def await_children(cluster, parent):
    wait_for(lambda: {job["Status"] for job in children(cluster, parent)} == {"dead"}, "their end")


def until(path):
    return f"until test -e {path}; do sleep 0.1; done"


@pytest.mark.both_clis
def test_an_unknown_argument_dispatches_only_if_it_has_changed(
    terraform, cluster, backup, tmp_path
):
    job = terraform.resource("nomad_job", jobspec=backup(top='variable "tag" {}'))
    script = f"test $NOMAD_META_who != two || test -e {tmp_path}/mended"
    by_id = terraform.resource(DISPATCH, "by_id", job_id=Expression("nomad_job.this.id"))
    other = terraform.resource(
        DISPATCH,
        "other",
        job_id=Expression("nomad_job.this.name"),
        namespace=Expression("nomad_job.this.namespace"),
        payload=script,
    )
    job.configure(hcl2={"vars": {"tag": "1"}})
    by_id.configure(meta={"who": "id"}, payload="true")
    other.configure(meta={"who": "one"})
    terraform.try_apply().succeeded()

    job.configure(hcl2={"vars": {"tag": late("2")}})
    other.configure(meta={"who": late("one")})
    terraform.apply({job.address: UPDATE, other.address: UPDATE})
    assert sorted(backup.runs()) == ["id", "one"]

    other.apply_fails(UPDATE, "exit code 1", meta={"who": late("two")})
    assert (other.tainted, other.state["meta"]) == (False, {"who": "one"})
    (tmp_path / "mended").touch()
    other.apply(UPDATE)
    assert sorted(backup.runs()) == ["id", "one", "two", "two"]


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_job_that_is_also_periodic_has_one_schedule(terraform, cluster, backup, name):
    def schedules():
        running = (job for job in children(cluster, name) if not job["Stop"])
        return [cluster.get("/v1/job/{}", job["ID"])["Meta"]["who"] for job in running]

    cluster.run_job(backup(block=YEARLY))
    run = terraform.resource(DISPATCH, job_id=name)
    run.apply(CREATE, meta={"who": "one"})
    assert (run.state["status"], schedules()) == ("scheduled", ["one"])
    run.apply(UPDATE, meta={"who": "two"})
    assert schedules() == ["two"]
    run.apply(UPDATE, meta={"who": late("three")})
    assert schedules() == ["three"]
    cluster.delete("/v1/job/{}", run.state["id"])
    run.apply(CREATE)

    run.remove()
    cluster.inject(Answer(403, "Permission denied"), "DELETE .*", times=ALWAYS)
    terraform.try_apply().failed("submit-job")
    cluster.heal()
    terraform.seed_state(run.address, {**run.state, "status": "complete"})  # as 3.1.0 stored it
    terraform.apply({run.address: DELETE})
    assert schedules() == []


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.parametrize("kill", [kill_provider, kill_terraform])
def test_the_apply_after_a_kill_follows_the_same_children(
    terraform, cluster, backup, name, tmp_path, kill
):
    """One child completes before the next apply, which runs in a fresh checkout."""
    cluster.run_job(backup())
    for who in ("completed", "running"):
        arguments = {"job_id": name, "meta": {"who": who}, "payload": until(tmp_path / who)}
        terraform.declare("resource", DISPATCH, who, **arguments)
    elsewhere = terraform.sibling()
    kill(terraform, lambda: len(backup.runs()) == 2)
    (tmp_path / "completed").touch()
    wait_for(lambda: "dead" in [job["Status"] for job in children(cluster, name)], "its end")
    cluster.requests.clear()
    apply = elsewhere.start("apply", "-json", "-auto-approve")
    wait_for(lambda: len(cluster.seen("PUT .*/dispatch")) == 2, "both resources")
    (tmp_path / "running").touch()
    elsewhere.finish(apply).succeeded()
    assert len(children(cluster, name)) == 2

    elsewhere.destroy()
    elsewhere.try_apply().succeeded()
    assert len(backup.runs()) == 4


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.both_clis
def test_a_kill_during_the_release_does_not_repeat_the_backup(terraform, cluster, backup, name):
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"}, payload="true")
    release = terraform.resource("nomad_job", depends_on=[run.address])
    for count, version in enumerate("121", 1):
        run.configure(triggers={"release": version})
        release.configure(jobspec=idle("orders", task=env(version)))
        hang = cluster.inject(HANG, "PUT /v1/jobs")
        kill_terraform(terraform, lambda hang=hang: hang.hits)
        terraform.try_apply().succeeded()
        assert len(backup.runs()) == count


def test_a_replacement_or_a_create_after_a_destroy_runs_again(terraform, cluster, backup, name):
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"}, payload="true")
    run.configure()
    terraform.try_apply().succeeded()
    assert not terraform.try_apply(f"-replace={run.address}").succeeded().warnings
    terraform.destroy()
    assert not terraform.try_apply().succeeded().warnings
    assert len(backup.runs()) == 3


@pytest.mark.slow
def test_a_token_that_cannot_retire_a_child_does_not_guess(terraform, cluster, backup, name):
    cluster.run_job(backup())
    rules = 'namespace "default" { capabilities = ["read-job", "dispatch-job"] }'
    terraform.environment["NOMAD_TOKEN"] = cluster.new_token(rules)
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"}, payload="true")
    run.apply(CREATE)
    for _ in range(2):
        run.apply(REPLACE, f"-replace={run.address}")
    terraform.destroy()
    run.apply_fails(CREATE, "may have been dispatched already", "stable-job", "change triggers")
    assert len(backup.runs()) == 3
    run.apply(CREATE, triggers={"again": "1"})
    assert len(backup.runs()) == 4

    terraform.run("state", "rm", run.address).succeeded()  # what a kill leaves
    terraform.use(cluster)
    run.apply(CREATE)
    assert len(backup.runs()) == 4


def test_ctrl_c_before_the_reply_keeps_the_child(terraform, cluster, backup, name):
    """Without it in the state, the work would run again once Nomad has collected the child."""
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"}, payload="true")
    run.configure()
    cluster.inject(Landed(HANG), "PUT .*/dispatch")
    actions.interrupt(terraform, lambda: children(cluster, name)).failed()
    (child,) = children(cluster, name)
    assert terraform.instance(run.address), "the child is not in the state"
    assert run.state["id"] == child["ID"]


def test_a_503_never_gives_two_children(terraform, cluster, backup, name, tmp_path):
    """The dispatch lands all the same, and the next apply's first look finds no allocation yet."""
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"})
    cluster.inject(Landed(Answer(503, "unavailable", {"Retry-After": "3600"})), "PUT .*/dispatch")
    cluster.inject(Answer(403, "Permission denied"), "GET /v1/jobs", times=ALWAYS)  # no list-jobs
    run.apply_fails(CREATE, "503", payload=until(tmp_path / "go"))
    cluster.heal()
    unplaced = cluster.inject(Edited(list.clear), "GET .*/allocations")
    apply = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: unplaced.hits or apply.poll() is not None, "the wait")
    (tmp_path / "go").touch()
    terraform.finish(apply).succeeded()
    assert len(children(cluster, name)) == len(backup.runs()) == 1


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_lost_outcome_fails_the_plan_and_each_way_out_works(
    terraform, cluster, backup, name, tmp_path
):
    go = tmp_path / "go"
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, payload=until(go), timeout="1s")

    def lose(action, who, advice):
        go.unlink(missing_ok=True)
        run.apply_fails(action, "did not complete within 1 s", meta={"who": who})
        go.touch()
        await_children(cluster, name)
        wait_for(lambda: cluster.put("/v1/system/gc") or not children(cluster, name), "the GC")
        run.plan_fails(f'The outcome of job "{run.state["id"]}" is lost', advice, "state rm")

    lose(CREATE, "one", "terraform untaint")
    terraform.run("untaint", run.address).succeeded()
    terraform.assert_settled()
    lose(UPDATE, "two", "detach = true")
    run.apply(UPDATE, meta={"who": "two"}, detach=True)
    run.apply(UPDATE, meta={"who": "two"})
    lose(UPDATE, "three", "detach = true")
    assert backup.runs() == ["one", "two", "three"]
    terraform.plan("-destroy", "-refresh=false")
    terraform.run("state", "rm", run.address).succeeded()
    run.apply(CREATE, meta={"who": "three"}, timeout="1m")
    assert backup.runs() == ["one", "two", "three", "three"]


@pytest.mark.slow
def test_a_saved_plan_does_not_repeat_a_child_that_is_collected_meanwhile(
    terraform, cluster, backup, name, tmp_path
):
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"}, timeout="1s")
    run.apply_fails(CREATE, "did not complete", payload=until(tmp_path / "go"))
    terraform.plan("-out=saved")
    (tmp_path / "go").touch()
    await_children(cluster, name)
    cluster.purge_job(run.state["id"])
    terraform.run("apply", "-json", "saved").failed("is lost")
    assert run.tainted
    assert backup.runs() == ["it"]


@pytest.mark.slow
def test_a_failure_that_was_seen_runs_again_after_the_child_is_collected(
    terraform, cluster, backup, name, tmp_path
):
    cluster.run_job(backup())
    run = terraform.resource(DISPATCH, job_id=name, meta={"who": "it"})
    run.apply_fails(CREATE, "exit code 1", payload=f"test -e {tmp_path}/mended")
    cluster.purge_job(children(cluster, name)[0]["ID"])
    (tmp_path / "mended").touch()
    run.apply(CREATE)
    assert backup.runs() == ["it", "it"]


@pytest.mark.slow
def test_an_earlier_releases_unfinished_children_are_followed(terraform, cluster, backup, name):
    """Their idempotency tokens were random."""
    cluster.run_job(backup())
    for status, instance in (("unfinished", {"status": "tainted"}), ("unconfirmed", {})):
        body = {"Meta": {"who": status}, "Payload": base64.b64encode(b"true").decode()}
        reply = cluster.put("/v1/job/{}/dispatch", name, body=body, idempotency_token=status)
        arguments = {"job_id": name, "meta": {"who": status}, "payload": "true"}
        terraform.declare("resource", DISPATCH, status, **arguments)
        stored = {**arguments, "id": reply["DispatchedJobID"], "status": status}
        terraform.seed_state(f"{DISPATCH}.{status}", stored, **instance)
    terraform.apply({f"{DISPATCH}.unfinished": REPLACE, f"{DISPATCH}.unconfirmed": UPDATE})
    assert sorted(backup.runs()) == ["unconfirmed", "unfinished"]


@pytest.mark.slow
def test_a_timeout_under_create_before_destroy(terraform, cluster, backup, name, tmp_path):
    cluster.run_job(backup())
    run = terraform.resource(
        DISPATCH,
        job_id=name,
        meta={"who": "one"},
        payload_wo=until(tmp_path / "go"),
        lifecycle={"create_before_destroy": True},
    )
    cluster.inject(Answer(403, "Permission denied"), "PUT .*/dispatch")
    run.apply_fails(CREATE, "dispatch-job", timeout="1s")
    assert run.apply_fails(CREATE, "did not complete").warnings == ""
    (tmp_path / "go").touch()
    await_children(cluster, name)
    run.apply(REPLACE, timeout="3m")
    assert backup.runs() == ["one"]
    assert "change triggers instead" in run.apply(REPLACE, f"-replace={run.address}").warnings
    assert backup.runs() == ["one"] * 2
    run.apply(REPLACE, f"-replace={run.address}")
    assert backup.runs() == ["one"] * 3


@pytest.mark.slow
def test_a_replacement_that_times_out_under_create_before_destroy(
    terraform, cluster, backup, name, tmp_path
):
    """It leaves a deposed and a tainted resource, and each has its own child."""
    cluster.run_job(backup())
    arguments = {"job_id": name, "meta": {"who": "it"}, "payload": until(go := tmp_path / "go")}
    run = terraform.resource(DISPATCH, **arguments, lifecycle={"create_before_destroy": True})
    go.touch()
    run.apply(CREATE)
    cluster.purge_job(run.state["id"])  # as the garbage collector does
    go.unlink()
    run.configure(timeout="1s")
    terraform.try_apply(f"-replace={run.address}").failed("did not complete")

    go.touch()
    run.configure()
    terraform.try_apply().succeeded()
    terraform.assert_settled()
    assert backup.runs() == ["it", "it"]


@pytest.mark.slow
def test_another_resource_fails_between_the_two_halves_of_a_retry(
    terraform, cluster, backup, name, tmp_path
):
    cluster.run_job(backup())
    cluster.inject(Answer(403, "Permission denied"), "GET /v1/jobs", times=ALWAYS)  # no list-jobs
    pool = terraform.resource("nomad_node_pool")
    arguments = {"job_id": name, "meta": {"who": "one"}, "payload": until(tmp_path / "go")}
    run = terraform.resource(DISPATCH, **arguments, depends_on=[pool.address])
    pool.configure(name=name)
    run.configure(timeout="1s")
    terraform.try_apply().failed("did not complete")
    (tmp_path / "go").touch()
    await_children(cluster, name)
    pool.configure(name=name, description="edited")
    run.configure()
    cluster.inject(Answer(400, "refused"), "PUT /v1/node/pool.*")
    terraform.try_apply().failed("refused")
    assert terraform.instance(run.address) is None
    retry = terraform.apply({pool.address: UPDATE, run.address: CREATE})
    assert "has a child with these arguments already" in retry.warnings
    assert backup.runs() == ["one"]


@pytest.mark.usefixtures("needs_actions")
def test_an_ephemeral_payload_a_priority_and_a_prefix(terraform, cluster, backup, name, tmp_path):
    secret = "true; : a secret payload"
    cluster.run_job(backup())
    terraform.write('variable "secret" {\n  ephemeral = true\n}')
    terraform.environment["TF_VAR_secret"] = secret
    arguments = {"job_id": name, "payload_wo": Expression("var.secret"), "priority": 71}
    run = terraform.resource(DISPATCH, **arguments, meta={"who": "resource"}, id_prefix="é/1")
    run.configure()
    action = actions.declare(terraform, DISPATCH, **arguments, meta={"who": "it"}, id_prefix="a")
    # The reply that Nomad gives to the second of two requests that arrive together.
    dropped = Edited(lambda reply: reply.update(DispatchedJobID=f"{name}/dispatch-dropped"))
    overtaken = cluster.inject(dropped, "PUT .*/dispatch")
    run.apply(CREATE)
    terraform.try_apply(f"-invoke={action}").succeeded()
    jobs = [cluster.get("/v1/job/{}", job["ID"]) for job in children(cluster, name)]
    assert [(job["ID"].split("-")[-3], job["Priority"]) for job in jobs] == [("a", 71), ("é/1", 71)]
    assert {base64.b64decode(job["Payload"]).decode() for job in jobs} == {secret}
    assert (overtaken.hits, run.state["id"]) == (1, jobs[1]["ID"])
    assert "secret payload" not in terraform.state_file.read_text()

    terraform.environment["TF_VAR_secret"] = "true"
    terraform.assert_settled()
    run.plan(UPDATE, payload_wo_version=2)
    terraform.remove("action", DISPATCH, "this")


@pytest.mark.slow
@pytest.mark.usefixtures("needs_actions")
def test_launches_in_the_same_second_each_run(terraform, cluster, tmp_path):
    script = f"echo run >> {tmp_path}/runs; {until(tmp_path / 'go')}"
    cluster.run_job(
        jobspec("nightly", type="batch", script=script, job=YEARLY.replace("true", "false"))
    )
    actions.trigger(terraform, *[actions.declare(terraform, FORCE, job_id="nightly")] * 4)
    apply = terraform.start("apply", "-json", "-auto-approve")
    log = tmp_path / "runs"
    wait_for(
        lambda: apply.poll() is not None or (log.exists() and log.read_text().count("run") == 4),
        "four runs",
    )
    # Like a launch by another process in the same second, this makes an identical new version.
    child = children(cluster, "nightly")[0]
    cluster.put("/v1/job/{}/scale", child["ID"], body={"Count": 1, "Target": {"Group": "main"}})
    wait_for(lambda: cluster.get("/v1/job/{}/allocations", child["ID"])[0]["JobVersion"], "it")
    (tmp_path / "go").touch()
    run = terraform.finish(apply).succeeded()
    assert actions.progress(run).count("has completed") == log.read_text().count("run") == 4


@pytest.mark.usefixtures("needs_actions")
def test_a_launch_obeys_prohibit_overlap(terraform, cluster, tmp_path):
    log, go = tmp_path / "runs", tmp_path / "go"
    script = f"echo start >> {log}; {until(go)}; echo end >> {log}"
    cluster.run_job(jobspec("nightly", type="batch", script=script, job=YEARLY))
    cluster.put("/v1/job/nightly/periodic/force")
    actions.invoke(terraform, FORCE, job_id="nightly", timeout="1s").failed("prohibit_overlap")
    assert len(children(cluster, "nightly")) == 1

    cluster.requests.clear()
    address = actions.declare(terraform, FORCE, job_id="nightly")
    apply = terraform.start("apply", "-json", "-auto-approve", f"-invoke={address}")
    wait_for(lambda: cluster.seen("GET /v1/jobs") or apply.poll() is not None, "the wait")
    go.touch()
    terraform.finish(apply).succeeded()
    assert log.read_text().split() == ["start", "end"] * 2
