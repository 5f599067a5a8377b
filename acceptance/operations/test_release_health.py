"""A release succeeds only if the service is healthy, whatever its deployment says."""

import pytest

from acceptance.operations import actions
from acceptance.operations.test_restart_and_promote import PROMOTE
from acceptance.operations.web import answers, await_failing_checks, await_healthy, web
from acceptance.support import CREATE, UPDATE
from acceptance.support.jobspecs import NO_RETRIES, env, jobspec
from tools.dev_agent import wait_for

pytestmark = pytest.mark.slow
FAILING = 'check "alive" of service "web" fails (HTTP status 500)'


def update_for(secret, more=""):
    """Nomad gives up soon on the version that is meant to fail, and only on that one."""
    seconds = 10 if secret == "wrong" else 120
    limits = f'healthy_deadline = "{seconds}s"\nprogress_deadline = "{seconds + 1}s"'
    return f'update {{\nmin_healthy_time = "1s"\nstagger = "1s"\n{limits}\n{more}\n}}\n'


@pytest.mark.usefixtures("needs_actions")
def test_a_failed_check_is_named_and_the_rollback_is_followed(terraform, cluster, tmp_path):
    def version(secret):
        return web("web", tmp_path, secret=secret, group=update_for(secret, "auto_revert = true"))

    job = terraform.resource("nomad_job", detach=False)
    job.apply(CREATE, jobspec=version("one"))
    run = job.apply_fails(
        UPDATE, FAILING, "version 0, which is healthy again", jobspec=version("wrong")
    )
    assert answers(cluster, "web") == ["one"]
    assert "min_healthy_time" not in run.errors
    assert "nomad alloc logs" in run.errors
    assert "rolled back" in actions.invoke(terraform, PROMOTE, job_id="web").succeeded().warnings

    (tmp_path / "broken").touch()
    unwell = "which was not healthy yet when the time ran out"
    job.apply_fails(UPDATE, unwell, jobspec=version("wrong"), timeouts={"update": "18s"})


def test_a_system_job_is_judged_on_every_node_without_a_deployment(terraform, cluster, tmp_path):
    def version(secret, more=""):
        return web("web", tmp_path, type="system", secret=secret, group=update_for(secret, more))

    job = terraform.resource("nomad_job", detach=False)
    job.apply_fails(CREATE, FAILING, jobspec=version("wrong"))
    terraform.run("untaint", job.address).succeeded()
    for secret in ("one", "two"):
        job.apply(UPDATE, jobspec=version(secret))
        assert answers(cluster, "web") == [secret, secret]
    assert job.state["deployment_id"] == ""

    job.apply_fails(UPDATE, FAILING, jobspec=version("wrong"))
    assert answers(cluster, "web") == ["two"]
    job.plan(UPDATE)
    job.apply_fails(UPDATE, "cannot be promoted", jobspec=version("three", "canary = 50"))
    job.plan(UPDATE)
    run = job.apply(UPDATE, jobspec=version("three", "auto_revert = true"))
    assert "Nomad has ignored auto_revert" in run.warnings
    assert answers(cluster, "web") == ["three", "three"]


def test_a_system_job_that_no_longer_fits_on_a_node_fails(terraform, cluster):
    cluster.run_job(jobspec("large", memory=40_000))
    await_healthy(cluster, "large", 1)
    parts = {"type": "system", "group": update_for("one", "max_parallel = 2")}
    job = terraform.resource("nomad_job", detach=False, timeouts={"update": "20s"})
    job.apply(CREATE, jobspec=jobspec("agent", **parts))
    job.apply_fails(UPDATE, "memory is exhausted", jobspec=jobspec("agent", memory=40_000, **parts))
    job.apply(UPDATE, jobspec=jobspec("agent", memory=32, **parts))


def test_a_crash_is_a_failure_whatever_the_deployment_says(terraform, cluster, tmp_path):
    """Nomad makes no deployment for the first job, and calls the second's successful."""
    crash = jobspec("crash", script="exit 7", update="max_parallel = 0", group=NO_RETRIES)
    script = f"until test -e {tmp_path}/die; do sleep 0.1; done; exit 8"
    slow = jobspec("slow", group='update {\nhealth_check = "manual"\n}')
    slow = slow[slow.index('group "main"') : slow.rindex("}")].replace('"main"', '"slow"')
    late = jobspec("late", script=script, group=NO_RETRIES, job=slow)
    for name, text in (("crash", crash), ("late", late)):
        terraform.resource("nomad_job", name).configure(jobspec=text, detach=False)
    process = terraform.start("apply", "-json", "-auto-approve")

    def half_healthy():
        found = cluster.get("/v1/job/late/deployment")
        return found and found["TaskGroups"]["main"]["HealthyAllocs"] and found["ID"]

    deployment = wait_for(half_healthy, "the first group")
    (tmp_path / "die").touch()
    wait_for(lambda: len(cluster.live_allocations("late")) == 1, "its crash")
    body = {
        "DeploymentID": deployment,
        "HealthyAllocationIDs": [cluster.live_allocations("late")[0]["ID"]],
    }
    cluster.put("/v1/deployment/allocation-health/{}", deployment, body=body)
    run = terraform.finish(process).failed("exit code 7", "exit code 8", "is successful")
    assert all(f'Job "{name}" is not healthy' in run.errors for name in ("crash", "late"))


@pytest.mark.usefixtures("needs_actions")
def test_a_canary_is_promoted_only_while_its_check_passes(terraform, cluster, tmp_path):
    cluster.run_job(web("web", tmp_path, secret="one"))
    await_healthy(cluster, "web", 1)
    cluster.run_job(web("web", tmp_path, secret="two", update="canary = 1"))

    def canaries():
        return cluster.get("/v1/job/web/deployment")["TaskGroups"]["main"]

    wait_for(lambda: canaries()["DesiredCanaries"] and canaries()["HealthyAllocs"], "the canary")
    (tmp_path / "broken").touch()
    await_failing_checks(cluster, "web")
    actions.invoke(terraform, PROMOTE, job_id="web", timeout="3s").failed(FAILING)
    assert not canaries()["Promoted"]
    (tmp_path / "broken").unlink()
    actions.invoke(terraform, PROMOTE, job_id="web").succeeded()
    wait_for(lambda: answers(cluster, "web") == ["two"], "the old version to go")


@pytest.mark.usefixtures("needs_actions")
def test_a_promotion_says_that_it_has_not_seen_consuls_checks(terraform, cluster, tmp_path):
    def version(secret):
        return web("web", tmp_path, provider="consul", secret=secret, update="canary = 1")

    job = terraform.resource("nomad_job", detach=False, promote_canaries=True)
    job.apply(CREATE, jobspec=version("one"))
    assert "Consul" not in job.apply(UPDATE, jobspec=version("two")).warnings
    job.apply(UPDATE, jobspec=version("three"), promote_canaries=False)
    (tmp_path / "broken").touch()
    wait_for(lambda: set(cluster.consul_statuses("web")) == {"critical"}, "the checks to fail")
    assert "Consul" in actions.invoke(terraform, PROMOTE, job_id="web").succeeded().warnings


@pytest.mark.usefixtures("needs_actions")
def test_a_canary_that_consuls_check_has_restarted_is_not_promoted(terraform, cluster, tmp_path):
    def version(secret):
        parts = {"check": 'check_restart {\nlimit = 1\ngrace = "4s"\n}', "update": "canary = 1"}
        retries = 'restart {\nattempts = 9\ndelay = "1s"\n}'
        return web("web", tmp_path, provider="consul", secret=secret, group=retries, **parts)

    def restarts():
        canary = next(a for a in cluster.live_allocations("web") if a["JobVersion"])
        return canary["TaskStates"]["app"]["Restarts"]

    job = terraform.resource("nomad_job", detach=False)
    job.apply(CREATE, jobspec=version("one"))
    job.apply(UPDATE, jobspec=version("two"))
    before = restarts()  # a slow start may have cost it one
    (tmp_path / "broken").touch()
    wait_for(lambda: restarts() > before, "check_restart")
    actions.invoke(terraform, PROMOTE, job_id="web", timeout="30s").failed("check_restart")
    assert not cluster.get("/v1/job/web/deployment")["TaskGroups"]["main"]["Promoted"]


@pytest.mark.usefixtures("needs_actions")
def test_auto_promote_beside_a_manual_group_is_promoted(terraform, cluster):
    def text(value):
        one = jobspec("shop", update="canary = 1", task=env(value))
        manual = one[one.index('group "main"') : one.rindex("}")]
        auto = manual.replace('"main" {', '"auto" {\nupdate {\nauto_promote = true\n}')
        return one.replace(manual, manual + auto)

    job = terraform.resource("nomad_job", detach=False)
    job.apply(CREATE, jobspec=text("one"))
    assert 'Nomad ignores auto_promote in "auto"' in job.apply(UPDATE, jobspec=text("two")).warnings
    run = actions.invoke(terraform, PROMOTE, job_id="shop", groups=["main"]).succeeded()
    assert 'Nomad does not promote "auto" by itself' in run.warnings
    actions.invoke(terraform, PROMOTE, job_id="shop").succeeded()
    assert cluster.get("/v1/job/shop/deployment")["Status"] == "successful"


def test_a_group_that_a_deployment_leaves_out_gets_no_verdict(terraform, cluster, tmp_path):
    other = jobspec("web")
    other = other[other.index('group "main"') : other.rindex("}")].replace('"main"', '"other"')
    at_once = "update {\nmax_parallel = 0\n}"
    text = web("web", tmp_path, provider="consul", group=at_once, job=other)
    run = terraform.resource("nomad_job").apply(CREATE, jobspec=text, detach=False)
    assert "Consul checks" in run.warnings
