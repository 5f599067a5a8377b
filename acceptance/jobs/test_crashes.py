"""The apply after a timeout or a kill finds out from Nomad how the last one went."""

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import NO_RETRIES, env, idle, jobspec
from acceptance.support.kills import kill_provider, kill_terraform
from tools.dev_agent import Agent, wait_for
from tools.fault_proxy import HANG


class Migrations:
    """Jobs that log each run, and then exit with the code that the test gives them."""

    def __init__(self, jobs, folder):
        self.jobs, self.folder = jobs, folder

    def declare(self, key, value, **arguments):
        code = f"{self.folder}/{key}-$VALUE"
        script = (
            f"echo $VALUE >> {self.folder}/{key}; "
            f"until test -s {code}; do sleep 0.1; done; exit $(cat {code})"
        )
        parts = {"type": "batch", "script": script, "group": NO_RETRIES, "task": env(value)}
        self.jobs.declare(key, jobspec(self.jobs.id(key), **parts), run_once=True, **arguments)

    def exit(self, key, value, code=0):
        (self.folder / f"{key}-{value}").write_text(str(code))

    def finish(self, key, value, code=0):
        self.exit(key, value, code)
        wait_for(lambda: self.jobs.live(key)["Status"] == "dead", "the job's end")

    def runs(self, key):
        log = self.folder / key
        return log.read_text().split() if log.exists() else []


@pytest.fixture
def migrations(jobs, tmp_path):
    return Migrations(jobs, tmp_path)


@pytest.mark.both_clis
def test_a_first_run_that_timed_out_is_not_repeated(jobs, terraform, migrations):
    options = {
        "done": {},
        "purged": {"purge_on_destroy": True},
        "created_first": {"lifecycle": {"create_before_destroy": True}},
        "running": {},
        "failed": {},
        "random": {},
    }
    for key, arguments in options.items():
        migrations.declare(key, "one", timeouts={"create": "1s"}, **arguments)
    text = jobs.arguments["random"]["jobspec"]
    jobs.change("random", jobspec=text.replace("count = 1", "meta = { run = uuidv4() }"))
    terraform.try_apply().failed("within 1 s")
    wait_for(lambda: all(map(migrations.runs, options)), "the tasks")
    for key in ("done", "purged", "created_first", "random"):
        migrations.finish(key, "one")
    migrations.finish("failed", "one", 3)
    migrations.exit("failed", "one")
    for key in options:
        jobs.change(key, timeouts={"create": "1s" if key == "running" else "3m"})
    assert terraform.try_apply().failed("-running").errors.count("Job ") == 1
    migrations.finish("running", "one")
    assert "takes that run as its own" in jobs.apply(running=REPLACE).warnings
    assert {key: len(migrations.runs(key)) for key in options} == {
        **dict.fromkeys(options, 1),
        "failed": 2,
    }


@pytest.mark.slow
def test_a_run_outlasts_its_wait_and_the_garbage_collector(jobs, terraform, migrations):
    def collect():
        nomad.put("/v1/jobs", body={"Job": {**jobs.live("once"), "ID": bait, **untagged}})
        nomad.delete("/v1/job/{}", bait)
        wait_for(
            lambda: nomad.cli("system", "gc") and not nomad.find("/v1/job/{}", bait), "a collection"
        )

    bait, untagged = jobs.id("bait"), {"VersionTag": None, "Stop": True}
    with Agent() as nomad:  # a collection would disturb the other tests
        terraform.use(nomad)
        jobs.live = lambda key: nomad.get("/v1/job/{}", jobs.id(key))
        for value, action in (("one", REPLACE), ("two", None)):
            migrations.declare("once", value, timeouts={"create": "1s", "update": "1s"})
            terraform.try_apply().failed("within 1 s")
            migrations.finish("once", value)
            collect()
            jobs.apply(**({"once": action} if action else {}))
        assert migrations.runs("once") == ["one", "two"]

        nomad.cli("job", "stop", "-detach", jobs.id("once"))  # which copies the tag
        terraform.tear_down()
        wait_for(
            lambda: nomad.cli("system", "gc") and not nomad.find("/v1/job/{}", jobs.id("once")),
            "the destroyed job to be collected",
        )


@pytest.mark.slow
def test_a_lost_outcome_fails_the_plan_until_it_is_settled(jobs, terraform, nomad, migrations):
    def lose(value):
        for key in keys:
            migrations.declare(key, value, timeouts={"create": "1s", "update": "1s"})
        terraform.try_apply().failed("within 1 s")
        for key in keys:
            migrations.finish(key, value)
            nomad.purge_job(jobs.id(key))
        index = jobs.state("done")["modify_index"]
        terraform.try_plan().failed("is lost", f'assume_completed = "{index}"', "state rm")
        terraform.run("state", "rm", "nomad_job.again").succeeded()
        jobs.change("again", timeouts=None)
        return index

    keys = ("done", "again")
    index = lose("one")
    terraform.run("untaint", "nomad_job.done").succeeded()
    jobs.change("done", assume_completed=index)
    jobs.apply(done=UPDATE, again=CREATE)
    jobs.change("done", assume_completed=lose("two"))
    jobs.apply(done=UPDATE, again=CREATE)
    assert migrations.runs("done") == ["one", "two"]
    assert migrations.runs("again") == ["one", "one", "two", "two"]


@pytest.mark.slow
def test_a_run_is_lost_between_the_plan_and_the_apply(jobs, terraform, nomad, migrations):
    migrations.declare("once", "one", timeouts={"create": "1s"})
    terraform.try_apply().failed("within 1 s")
    terraform.plan("-out=saved")
    migrations.finish("once", "one")
    nomad.purge_job(jobs.id("once"))
    terraform.try_apply("saved").failed("is lost")
    migrations.declare("once", "two")
    migrations.exit("once", "two")
    jobs.apply(once=REPLACE)
    assert migrations.runs("once") == ["one", "two"]


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_replacement_that_was_asked_for_runs_it_again(jobs, terraform, migrations):
    options = {
        "plain": {},
        "kept": {"deregister_on_destroy": False},
        "created_first": {"lifecycle": {"create_before_destroy": True}},
    }
    for key, arguments in options.items():
        migrations.declare(key, "one", **arguments)
        migrations.exit(key, "one")
    jobs.create()
    replace = [f"-replace=nomad_job.{key}" for key in options]
    jobs.apply(*replace, **dict.fromkeys(options, REPLACE))
    assert [len(migrations.runs(key)) for key in options] == [2, 2, 2]
    for key in options:
        terraform.run("taint", f"nomad_job.{key}").succeeded()
    jobs.apply(**dict.fromkeys(options, REPLACE))
    assert [len(migrations.runs(key)) for key in options] == [3, 3, 3]
    assert jobs.live("created_first")["VersionTag"]["Name"] == "terraform-run-once"

    migrations.exit("created_first", "one", 3)
    terraform.try_apply(replace[-1]).failed("exit code 3", "terraform state rm")
    migrations.exit("created_first", "one")
    terraform.run("state", "rm", "nomad_job.created_first").succeeded()
    jobs.apply(created_first=CREATE)
    assert len(migrations.runs("created_first")) == 5

    migrations.declare(
        "created_first", "two", timeouts={"update": "1s"}, **options["created_first"]
    )
    terraform.try_apply().failed("within 1 s")
    migrations.finish("created_first", "two")
    jobs.apply(replace[-1], created_first=REPLACE)
    assert migrations.runs("created_first")[5:] == ["two", "two"]


@pytest.mark.slow
@pytest.mark.launched
def test_terraform_is_killed_during_a_migration(jobs, terraform, nomad, migrations):
    for value, action in (("one", CREATE), ("two", UPDATE)):
        migrations.declare("once", value)
        kill_terraform(terraform, lambda value=value: value in migrations.runs("once"))
        migrations.finish("once", value)
        # To Nomad, the same job from another token is a new version.
        token = nomad.put("/v1/acl/token", body={"Type": "management"})
        terraform.environment["NOMAD_TOKEN"] = token["SecretID"]
        jobs.apply(once=action)
    assert migrations.runs("once") == ["one", "two"]


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.both_clis
def test_the_provider_is_killed_during_a_migration(jobs, terraform, migrations):
    def declare(value):
        for key in ("good", "bad"):
            migrations.declare(key, value)
        text = idle(jobs.id("service"), task=env(value))
        jobs.declare("service", text, depends_on=["nomad_job.bad"])

    declare("one")
    for key in ("good", "bad"):
        migrations.exit(key, "one")
    jobs.create()
    declare("two")
    kill_provider(terraform, lambda: all("two" in migrations.runs(key) for key in ("good", "bad")))
    assert "private" not in terraform.instance("nomad_job.bad")
    migrations.finish("good", "two")
    migrations.finish("bad", "two", 3)
    terraform.try_apply().failed("exit code 3")
    assert jobs.task("service")["Env"] == {"VALUE": "one"}
    migrations.exit("bad", "two")
    jobs.apply(bad=UPDATE, service=UPDATE)
    assert migrations.runs("good") == ["one", "two"]
    assert migrations.runs("bad") == ["one", "two", "two", "two"]


@pytest.mark.slow
@pytest.mark.launched
def test_the_provider_is_killed_before_its_write(jobs, terraform, proxy, migrations):
    terraform.use(proxy)
    reader = idle(jobs.id("file"), task=env('${file("motd")}'))
    terraform.write("one", "motd")
    jobs.declare("file", reader, hcl2={"allow_fs": True})
    jobs.declare("drifted", idle(jobs.id("drifted")))
    jobs.declare("given_up", idle(jobs.id("given_up")))
    migrations.declare("collected", "one")
    migrations.exit("collected", "one")
    jobs.create()

    terraform.write("two", "motd")
    jobs.edit("drifted")
    jobs.change("given_up", jobspec=idle(jobs.id("given_up"), task=env("new")))
    proxy.purge_job(jobs.id("collected"))
    migrations.declare("collected", "two")
    writes = proxy.inject(HANG, "PUT /v1/jobs", times=4)
    kill_provider(terraform, lambda: writes.hits == 4)

    jobs.change("given_up", jobspec=idle(jobs.id("given_up")))
    migrations.declare("collected", "one")
    terraform.try_apply("-refresh-only").succeeded()
    jobs.apply(file=UPDATE, drifted=UPDATE)
    assert (jobs.task("file")["Env"], jobs.live("drifted")["Meta"]) == ({"VALUE": "two"}, None)
    assert migrations.runs("collected") == ["one"]


@pytest.mark.slow
@pytest.mark.launched
def test_the_provider_is_killed_during_a_deployment_that_fails(jobs, terraform, nomad, tmp_path):
    def declare(script):
        text = jobspec(jobs.id("web"), script=script, group=NO_RETRIES)
        text = text.replace('"10ms"', '"1m"' if "exit" in script else '"10ms"')
        jobs.declare("web", text, detach=False)

    declare("exec sleep 3600")
    jobs.create()
    declare(f"touch {tmp_path}/started; sleep 3600; exit 1")
    kill_provider(terraform, (tmp_path / "started").exists)
    deployment = nomad.get("/v1/job/{}/deployment", jobs.id("web"))
    nomad.put("/v1/deployment/fail/{}", deployment["ID"], body={"DeploymentID": deployment["ID"]})
    terraform.try_apply("-refresh-only").succeeded()
    jobs.plan(web=UPDATE)
    terraform.try_apply().failed("was not deployed")


def test_the_retry_of_a_failed_takeover_leaves_the_healthy_version(jobs, terraform, nomad):
    def text(key, script):
        return jobspec(jobs.id(key), script=script, update="canary = 1", group=NO_RETRIES)

    keys = {"known": str, "unknown": late}
    for key in keys:
        nomad.run_job(text(key, "exec sleep 3600"))
    for key in keys:
        wait_for(lambda key=key: jobs.live(key)["Stable"], "the first version")
    healthy = {key: jobs.running(key) for key in keys}
    for _ in range(2):
        for key, wrap in keys.items():
            broken = text(key, "exit 1").replace('"10ms"', '"1m"')
            jobs.declare(key, wrap(broken), detach=False, timeouts={"create": "1s"})
        terraform.try_apply().failed(*map(jobs.id, keys))  # by the timeout, or by the crash
        assert all(healthy[key] <= jobs.running(key) for key in keys)
        assert not any(job["Stop"] for key in keys for job in versions(nomad, jobs.id(key)))
    for key in keys:
        jobs.declare(key, text(key, "exec sleep 3600"), detach=False)
    jobs.apply(known=REPLACE, unknown=REPLACE)
    assert all(healthy[key] <= jobs.running(key) for key in keys)


def versions(nomad, job_id):
    return nomad.get("/v1/job/{}/versions", job_id)["Versions"]


@pytest.mark.slow
def test_a_run_that_is_purged_during_the_wait_is_lost(jobs, terraform, nomad, migrations):
    migrations.declare("once", "one")
    applying = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: migrations.runs("once"), "the task")
    nomad.purge_job(jobs.id("once"))
    terraform.finish(applying).failed()
    terraform.try_plan().failed("is lost")
    terraform.run("state", "rm", "nomad_job.once").succeeded()


@pytest.mark.slow
def test_the_replacement_of_any_finished_batch_job_runs_it_again(jobs, terraform, migrations):
    first = {"lifecycle": {"create_before_destroy": True}}
    options = {"detached": first, "awaited": {**first, "detach": False}, "plain": {"detach": False}}

    def runs():
        for key in options:
            wait_for(lambda key=key: jobs.live(key)["Status"] == "dead", "the job's end")
        return [len(migrations.runs(key)) for key in options]

    for key, arguments in options.items():
        migrations.declare(key, "one")
        jobs.change(key, run_once=False, **arguments)
        migrations.exit(key, "one")
    jobs.create()
    assert runs() == [1, 1, 1]
    terraform.run("taint", "nomad_job.plain").succeeded()
    replace = ("-replace=nomad_job.detached", "-replace=nomad_job.awaited")
    jobs.apply(*replace, **dict.fromkeys(options, REPLACE))
    assert runs() == [2, 2, 2]
    assert not jobs.live("detached").get("VersionTag")
