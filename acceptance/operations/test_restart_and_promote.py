import pytest

from acceptance.operations import actions
from acceptance.operations.web import answers, reading_the_secret, web
from acceptance.support import UPDATE
from acceptance.support.jobspecs import NO_RETRIES, QUICK_UPDATE, env, jobspec
from tools.dev_agent import wait_for

RESTART, PROMOTE = "nomad_job_restart", "nomad_job_promote"
pytestmark = pytest.mark.usefixtures("needs_actions")


def running(cluster, job_id):
    """Return how often the task of each running allocation has been restarted."""
    return {
        allocation["ID"]: allocation["TaskStates"]["app"]["Restarts"]
        for allocation in cluster.get("/v1/job/{}/allocations", job_id)
        if allocation["ClientStatus"] == "running" and allocation["DesiredStatus"] == "run"
    }


@pytest.mark.example("actions/nomad_job_restart")
def test_a_changed_secret_restarts_its_job(example, terraform, cluster, tmp_path):
    text = web("api", tmp_path, count=3, task=reading_the_secret("nomad/jobs/api", env=True))
    terraform.resource("nomad_job").configure(
        jobspec=text, detach=False, depends_on=["nomad_variable.api"]
    )
    example(password="first")
    terraform.environment["TF_VAR_password"] = "second"
    run = terraform.apply({"nomad_variable.api": UPDATE})
    assert (answers(cluster, "api"), run.warnings) == (["second"] * 3, "")
    assert all(f"({n} of 3)" in actions.progress(run) for n in (2, 3))
    assert cluster.get("/v1/job/api")["Version"] == 0


def test_a_missing_job_is_a_warning_at_plan_and_an_error_at_apply(terraform):
    run = actions.invoke(terraform, RESTART, job_id="missing").failed("The job does not exist")
    assert "The job does not exist" in run.warnings


@pytest.mark.core
def test_a_restart_reschedules_and_stops_at_the_first_failure(terraform, cluster, tmp_path):
    fragile = f"test -e {tmp_path}/broken && exit 9; exec sleep 3600"
    cluster.run_job(jobspec("fragile", count=2, script=fragile, group=NO_RETRIES))
    cluster.run_job(jobspec("service", count=2))
    cluster.run_job(jobspec("system", type="system", job=f"update {{\n{QUICK_UPDATE}\n}}"))
    names = ("fragile", "service", "system")
    wait_for(lambda: all(len(running(cluster, name)) == 2 for name in names), "the tasks")
    before = {name: running(cluster, name) for name in names}
    (tmp_path / "broken").touch()
    actions.trigger(
        terraform,
        actions.declare(terraform, RESTART, "fragile", job_id="fragile", tasks=["app"]),
        *(
            actions.declare(terraform, RESTART, name, job_id=name, reschedule=True, batch_size=2)
            for name in names[1:]
        ),
    )
    run = terraform.try_apply().failed("exit code 9", "1 of 2 allocations were left alone")
    assert list(running(cluster, "fragile").values()) == [0]
    for name in names[1:]:
        assert f'Job "{name}" runs again.' in actions.progress(run), run.errors
        assert len(running(cluster, name).keys() - before[name]) == 2


@pytest.mark.example("actions/nomad_job_promote")
def test_canaries_are_promoted_by_group_or_all(example, terraform, cluster):
    def text(value):
        one = jobspec("shop", update="canary = 1", task=env(value))
        group = one[one.index('group "main"') : one.rindex("}")]
        return one.replace(group, group + group.replace('"main"', '"other"'))

    def promoted():
        groups = cluster.get("/v1/job/shop/deployment")["TaskGroups"]
        return [name for name, group in groups.items() if group["Promoted"]]

    job, invoke_all = terraform.resource("nomad_job"), "-invoke=action.nomad_job_promote.shop"
    job.configure(jobspec=text("one"), detach=False)
    example()
    assert "nothing to promote" in actions.progress(terraform.try_apply(invoke_all).succeeded())

    job.apply(UPDATE, jobspec=text("two"))
    run = actions.invoke(terraform, PROMOTE, job_id="shop", groups=["main"]).succeeded()
    assert 'The canaries of "other" still await promotion.' in actions.progress(run)
    assert promoted() == ["main"]
    terraform.try_apply(invoke_all).succeeded()
    assert cluster.get("/v1/job/shop/deployment")["Status"] == "successful"
    terraform.assert_settled()


def test_a_canary_that_was_healthy_and_has_died_fails_with_its_cause(terraform, cluster, tmp_path):
    cluster.run_job(jobspec("shop"))
    wait_for(lambda: cluster.get("/v1/job/shop")["Stable"], "the first version")
    script = f"until test -e {tmp_path}/die; do sleep 0.1; done; exit 7"
    cluster.run_job(jobspec("shop", update="canary = 1", script=script, group=NO_RETRIES))

    def is_healthy():
        deployment = cluster.get("/v1/job/shop/deployment")
        return deployment["JobVersion"] and deployment["TaskGroups"]["main"]["HealthyAllocs"]

    wait_for(is_healthy, "the canary")
    (tmp_path / "die").touch()
    wait_for(lambda: len(cluster.live_allocations("shop")) == 1, "its end")
    actions.invoke(terraform, PROMOTE, job_id="shop").failed("no longer healthy", "exit code 7")
