"""The apply after a timeout or a kill finds out from Nomad how the last one went."""

import shutil

import pytest

from acceptance.support import CREATE, DELETE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import NO_RETRIES, env, idle, jobspec
from acceptance.support.kills import kill_provider, kill_terraform
from tools.dev_agent import wait_for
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
    }
    for key, arguments in options.items():
        migrations.declare(key, "one", timeouts={"create": "1s"}, **arguments)
    terraform.try_apply().failed("did not complete within 1 s")
    wait_for(lambda: all(map(migrations.runs, options)), "the tasks")
    for key in ("done", "purged", "created_first"):
        migrations.finish(key, "one")
    migrations.finish("failed", "one", 3)
    migrations.exit("failed", "one")
    for key in options:
        jobs.change(key, timeouts={"create": "1s" if key == "running" else "3m"})
    assert terraform.try_apply().failed("-running").errors.count("Job ") == 1
    migrations.finish("running", "one")
    assert "was not run again" in jobs.apply(running=REPLACE).warnings
    assert {key: len(migrations.runs(key)) for key in options} == {
        **dict.fromkeys(options, 1),
        "failed": 2,
    }


@pytest.mark.slow
def test_a_run_that_was_collected_unseen_is_warned_of(jobs, terraform, nomad, migrations):
    migrations.declare("once", "one", timeouts={"create": "1s"})
    terraform.try_apply().failed("did not complete")
    migrations.finish("once", "one")
    nomad.delete("/v1/job/{}", jobs.id("once"), purge=True)
    assert "It may have completed" in jobs.plan(once=CREATE).warnings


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
    jobs.apply(*(f"-replace=nomad_job.{key}" for key in options), **dict.fromkeys(options, REPLACE))
    assert [len(migrations.runs(key)) for key in options] == [2, 2, 2]
    for key in ("plain", "kept"):
        terraform.run("taint", f"nomad_job.{key}").succeeded()
    jobs.apply(plain=REPLACE, kept=REPLACE)
    assert [len(migrations.runs(key)) for key in options] == [3, 3, 2]


def rename(jobs, key, **arguments):
    terraform = jobs.terraform
    terraform.remove("resource", "nomad_job", key)
    terraform.declare("resource", "nomad_job", f"new_{key}", **jobs.arguments[key] | arguments)


@pytest.mark.slow
@pytest.mark.both_clis
@pytest.mark.parametrize("with_folder", [True, False])
def test_a_rename_does_not_run_it_again(jobs, terraform, migrations, with_folder):
    options = {"plain": {}, "purged": {"purge_on_destroy": True}, "unknown": {}}
    for key, arguments in options.items():
        migrations.declare(key, "one", **arguments)
        migrations.exit(key, "one")
    jobs.create()
    for key in ("plain", "purged"):
        rename(jobs, key)
    rename(jobs, "unknown", jobspec=late(jobs.arguments["unknown"]["jobspec"]))
    terraform.plan("-out=saved")
    if not with_folder:
        shutil.rmtree(terraform.folder / ".terraform/nomad")
    terraform.try_apply("-parallelism=1", "saved").succeeded()
    terraform.assert_settled()
    assert [migrations.runs(key) for key in options] == [["one"]] * 3

    for key in options:
        migrations.exit(key, "two")
        text = jobs.arguments[key]["jobspec"].replace('"one"', '"two"')
        terraform.declare("resource", "nomad_job", f"new_{key}", jobspec=text, run_once=True)
    jobs.apply(**{f"new_{key}": UPDATE for key in options})
    assert [migrations.runs(key) for key in options] == [["one", "two"]] * 3


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_renamed_one_is_collected_after_the_plan(jobs, terraform, nomad, migrations):
    keys = ("same", "next", "replaced")
    for key in keys:
        migrations.declare(key, "one")
        migrations.exit(key, "one")
    jobs.create()
    rename(jobs, "same")
    rename(jobs, "next", jobspec=jobs.arguments["next"]["jobspec"].replace('"one"', '"two"'))
    migrations.exit("next", "two")
    terraform.plan("-out=saved", "-replace=nomad_job.replaced")
    for key in keys:
        nomad.delete("/v1/job/{}", jobs.id(key), purge=True)
    terraform.try_apply("saved").succeeded()
    assert [migrations.runs(key) for key in keys] == [["one"], ["one", "two"], ["one", "one"]]
    terraform.assert_settled()


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_collected_one_is_renamed_only_with_moved(jobs, terraform, nomad, migrations):
    for key in ("same", "next"):
        migrations.declare(key, "one")
        migrations.exit(key, "one")
    jobs.create()
    for key in ("same", "next"):
        nomad.delete("/v1/job/{}", jobs.id(key), purge=True)
    rename(jobs, "same", jobspec=f"# Another comment\n{jobs.arguments['same']['jobspec']}")
    rename(jobs, "next", jobspec=jobs.arguments["next"]["jobspec"].replace('"one"', '"two"'))
    migrations.exit("next", "two")
    refused = terraform.try_plan().failed("would run a second time", "`moved` block")
    assert jobs.id("next") not in refused.errors
    terraform.write("moved {\nfrom = nomad_job.same\nto = nomad_job.new_same\n}")
    jobs.apply(next=DELETE, new_next=CREATE)
    assert [migrations.runs(key) for key in ("same", "next")] == [["one"], ["one", "two"]]


@pytest.mark.slow
def test_a_tainted_one_that_was_seen_to_complete_may_be_collected(
    jobs, terraform, nomad, migrations
):
    migrations.declare("once", "one", timeouts={"create": "1s"})
    terraform.try_apply().failed("did not complete")
    migrations.finish("once", "one")
    terraform.try_apply("-refresh-only").succeeded()
    nomad.delete("/v1/job/{}", jobs.id("once"), purge=True)
    jobs.apply(once=REPLACE)
    assert migrations.runs("once") == ["one"]
    jobs.change("once", timeouts={"create": "3m"})
    jobs.apply("-replace=nomad_job.once", once=REPLACE)
    assert migrations.runs("once") == ["one", "one"]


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
    proxy.delete("/v1/job/{}", jobs.id("collected"), purge=True)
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
