import pytest

from acceptance.support import REPLACE, UPDATE
from acceptance.support.jobspecs import NO_RETRIES, env, idle, jobspec
from tools.dev_agent import wait_for


@pytest.fixture
def migration(jobs, tmp_path):
    """Declare a job that logs each run, and then runs a script."""

    def declare(value, script="true", **arguments):
        script = f"echo $VALUE >> {tmp_path}/runs; {script}"
        parts = {"type": "batch", "script": script, "group": NO_RETRIES, "task": env(value)}
        jobs.declare("once", jobspec(jobs.id("once"), **parts), **{"run_once": True, **arguments})

    declare.runs = lambda: (tmp_path / "runs").read_text().split()
    return declare


@pytest.mark.core
def test_it_runs_once_for_each_input(jobs, nomad, migration):
    migration("one", "sleep 1")
    jobs.create()
    assert jobs.state("once")["status"] == "dead"
    nomad.purge_job(jobs.id("once"))  # as the garbage collector does
    migration("one", "sleep 1", purge_on_destroy=True)
    jobs.change("once", jobspec=jobs.arguments["once"]["jobspec"].replace("count = 1", ""))
    jobs.apply(once=UPDATE)
    assert migration.runs() == ["one"]
    migration("two")
    jobs.apply(once=UPDATE)
    jobs.edit("once", lambda job: job.update(Stop=True, Meta={"edited": "outside"}))
    assert jobs.plan().warnings == ""
    assert migration.runs() == ["one", "two"]


def test_a_failure_gives_the_exit_code_and_is_run_again(jobs, terraform, migration, tmp_path):
    migration("one", "exit 3")
    terraform.try_apply().failed("exit code 3")
    migration("two")
    jobs.apply(once=REPLACE)
    migration("three", f"test -e {tmp_path}/mended || exit 4")
    terraform.try_apply().failed("exit code 4")
    (tmp_path / "mended").touch()
    jobs.apply(once=UPDATE)
    assert migration.runs() == ["one", "two", "three", "three"]


def test_a_run_that_outlasts_its_wait_is_not_repeated(jobs, terraform, migration, tmp_path):
    migration("one", run_once=False, detach=False)
    jobs.declare("service", idle(jobs.id("service")))
    jobs.create()
    jobs.change("service", run_once=True)
    terraform.try_plan().failed("run_once needs a batch")
    jobs.change("service", run_once=False)
    migration("one")
    jobs.apply(once=UPDATE)

    migration("two", f"until test -e {tmp_path}/go; do sleep 0.1; done", timeouts={"update": "2s"})
    terraform.try_apply().failed("did not complete within 2 s")
    jobs.plan("-out=saved", once=UPDATE)
    (tmp_path / "go").touch()
    wait_for(lambda: jobs.live("once")["Status"] == "dead", "the job to finish")
    terraform.try_apply("saved").succeeded()
    jobs.plan()
    assert migration.runs() == ["one", "two"]


def test_only_work_that_was_done_counts(jobs, terraform, nomad, tmp_path):
    """A stopped task exits with 0 here, and Nomad calls its allocation complete."""
    go, started = tmp_path / "go", tmp_path / "started"
    started.mkdir()
    script = (
        f"trap 'exit 0' TERM INT; touch {started}/$NOMAD_ALLOC_ID; "
        f"until test -e {go}; do sleep 0.1; done; echo $NOMAD_JOB_ID >> {tmp_path}/done"
    )
    retry = 'restart {\nattempts = 0\n}\nreschedule {\nattempts = 3\ndelay = "5s"\n}'
    sidecar = (
        'task "side" {\ndriver = "raw_exec"\nconfig {\ncommand = "/bin/sleep"\nargs = ["600"]\n}\n'
        'lifecycle {\nhook = "prestart"\nsidecar = true\n}\nlogs {\ndisabled = true\n}\n}'
    )
    flaky = f"test -e {tmp_path}/failed || {{ touch {tmp_path}/failed; exit 1; }}"
    for key, parts in {
        "lost": {"script": script, "count": 2, "group": NO_RETRIES},
        "replaced": {"script": script, "count": 2, "group": retry},
        "flaky": {"script": flaky, "group": retry},
        "sidecar": {"script": "true", "group": sidecar},
    }.items():
        jobs.declare(key, jobspec(jobs.id(key), type="batch", **parts), run_once=True)
    apply = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: len(list(started.iterdir())) == 4, "the tasks")
    for key in ("lost", "replaced"):
        stopped = jobs.allocations(key)[0]["ID"]
        nomad.cli("alloc", "stop", "-detach", stopped)
        wait_for(
            lambda id=stopped: nomad.get("/v1/allocation/{}", id)["ClientStatus"] == "complete",
            "the stop",
        )
    go.touch()
    run = terraform.finish(apply)
    done = (tmp_path / "done").read_text().split()
    assert done.count(jobs.id("replaced")) == 2
    # Since 1.11 a stopped batch allocation is replaced only as its reschedule block allows.
    unfinished = ["lost"] if done.count(jobs.id("lost")) < 2 else []
    assert [key for key in jobs.arguments if jobs.id(key) in run.errors] == unfinished, run.errors
    jobs.plan(**dict.fromkeys(unfinished, REPLACE))


def test_a_variable_that_becomes_write_only_does_not_run_it_again(jobs, migration):
    migration("${var.value}", hcl2={"vars": {"value": "one"}})
    jobs.change("once", jobspec='variable "value" {}' + jobs.arguments["once"]["jobspec"])
    jobs.create()
    jobs.change("once", hcl2={"vars_wo": {"value": "one"}})
    jobs.apply(once=UPDATE)
    jobs.change("once", hcl2={"vars_wo": {"value": "two"}})
    jobs.apply(once=UPDATE)
    assert migration.runs() == ["one", "two"]
