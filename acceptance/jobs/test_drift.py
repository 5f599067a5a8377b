import json

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.support.jobspecs import env, idle, jobspec
from tools.dev_agent import wait_for

SCALING = "scaling {\nmin = 0\nmax = 9\n}"
READ_ONLY = 'namespace "default" { policy = "read" }'
# Nothing is placed in it, so counts are free. With no deployment, Nomad allows scaling at once.
UNPLACED = {"job": 'datacenters = ["none"]', "update": "max_parallel = 0"}


def set_memory(job):
    job["TaskGroups"][0]["Tasks"][0]["Resources"]["MemoryMB"] = 99


@pytest.mark.core
def test_drift_is_planned_and_undone(jobs, terraform, nomad, proxy):
    for key in ("edited", "scaled", "reverted", "purged", "tagged"):
        jobs.declare(key, jobspec(jobs.id(key), task=env("kept"), **UNPLACED))
    nomad.run_job(jobspec(jobs.id("reverted"), task=env("older"), **UNPLACED))
    document = json.loads(
        nomad.cli("job", "run", "-output", "-", input=idle(jobs.id("json"))).stdout
    )
    jobs.declare("json", json.dumps(document), json=True)
    jobs.create()

    terraform.use(proxy)
    terraform.environment["NOMAD_TOKEN"] = nomad.new_token(READ_ONLY)
    jobs.plan()
    requests = [f"{r.method} {r.path}" for r in proxy.requests]
    assert sorted(requests) == sorted(f"GET /v1/job/{jobs.id(key)}" for key in jobs.arguments)

    jobs.edit("edited", lambda job: job["TaskGroups"][0]["Tasks"][0]["Env"].update(VALUE="hush"))
    jobs.edit("json")
    jobs.edit("tagged", lambda job: None)
    jobs.scale("scaled", 3)
    nomad.cli("job", "revert", "-detach", jobs.id("reverted"), "0")
    nomad.purge_job(jobs.id("purged"))
    actions = {
        "edited": UPDATE,
        "json": UPDATE,
        "scaled": UPDATE,
        "reverted": UPDATE,
        "purged": CREATE,
    }
    warnings = jobs.plan(**actions).warnings
    assert "changed outside Terraform" in warnings
    assert "VALUE" in warnings

    terraform.use(nomad)
    terraform.try_apply("-refresh-only").succeeded()
    assert "hush" not in terraform.state_file.read_text() + warnings
    assert json.loads(jobs.state("json")["jobspec"])["Job"] == document["Job"]
    jobs.plan("-refresh=false", **actions)
    jobs.apply(**actions)
    assert jobs.task("edited")["Env"] == jobs.task("reverted")["Env"] == {"VALUE": "kept"}
    assert (jobs.count("scaled"), jobs.live("json")["Meta"]) == (1, None)


def test_what_the_server_adds_is_not_drift(jobs, nomad):
    sidecar = (
        'network {\nmode = "bridge"\n}\nservice {\nport = "80"\nconnect {\nsidecar_service {}\n}\n}'
    )
    jobs.declare("mesh", idle(jobs.id("mesh"), group=sidecar + "\n" + SCALING, **UNPLACED))
    jobs.create()
    nomad.cli("job", "tag", "apply", "-name=golden", jobs.id("mesh"))
    jobs.scale("mesh", 1)
    jobs.plan()


def test_ignore_changes_suppresses_drift(jobs, nomad):
    ignoring = {"lifecycle": {"ignore_changes": ["jobspec"]}}
    jobs.declare("ci", idle(jobs.id("ci")), **ignoring)
    jobs.declare("rerun", jobspec(jobs.id("rerun"), **UNPLACED), rerun_if_dead=True, **ignoring)
    jobs.create()
    for key in ("ci", "rerun"):
        nomad.run_job(jobspec(jobs.id(key), task=env("from CI"), **UNPLACED))
    jobs.plan()
    nomad.delete("/v1/job/{}", jobs.id("rerun"))
    jobs.change("ci", detach=False)
    jobs.apply(ci=UPDATE, rerun=UPDATE)
    assert jobs.task("ci")["Env"] == jobs.task("rerun")["Env"] == {"VALUE": "from CI"}
    assert not jobs.live("rerun")["Stop"]
    jobs.change("ci", lifecycle={})
    jobs.plan(ci=UPDATE)


def test_preserved_counts_and_resources(jobs):
    def declare(value, **counts):
        for key, group in (("auto", SCALING), ("own", SCALING), ("counts", ""), ("resources", "")):
            parts = {"count": counts.get(key, 1), "group": group, "task": env(value), **UNPLACED}
            flags = {f"preserve_{key}": True} if not group else {}
            jobs.declare(key, jobspec(jobs.id(key), **parts), **flags)

    declare("one")
    jobs.create()
    for key in ("auto", "own", "counts"):
        jobs.scale(key, 4)
    jobs.edit("resources", set_memory)
    jobs.plan()

    declare("two", own=2)
    jobs.apply(**dict.fromkeys(jobs.arguments, UPDATE))
    assert [jobs.count(key) for key in ("auto", "own", "counts")] == [4, 2, 4]
    assert jobs.task("resources")["Resources"]["MemoryMB"] == 99
    assert jobs.task("auto")["Env"] == {"VALUE": "two"}

    jobs.change("counts", preserve_counts=False)
    jobs.change("resources", preserve_resources=False)
    jobs.apply(counts=UPDATE, resources=UPDATE)
    assert (jobs.count("counts"), jobs.task("resources")["Resources"]["MemoryMB"]) == (1, 16)


@pytest.mark.core
def test_a_stopped_job_stays_stopped_unless_rerun_if_dead(jobs, nomad):
    jobs.declare("stays", jobspec(jobs.id("stays"), group=SCALING, **UNPLACED))
    jobs.declare("reruns", jobspec(jobs.id("reruns")), rerun_if_dead=True, detach=False)
    jobs.declare("zero", idle(jobs.id("zero")), rerun_if_dead=True)
    jobs.create()
    for key in ("stays", "reruns"):
        nomad.delete("/v1/job/{}", jobs.id(key))
    wait_for(lambda: jobs.live("reruns")["Status"] == "dead", "the job to die")
    run = jobs.apply(reruns=UPDATE)
    assert f'Job "{jobs.id("stays")}" was stopped outside Terraform' in run.warnings
    assert jobs.live("stays")["Stop"]
    assert jobs.running("reruns")


def test_rerun_if_dead_runs_a_finished_batch_job_again(jobs, terraform):
    jobs.declare(
        "batch", jobspec(jobs.id("batch"), type="batch", script="true"), rerun_if_dead=True
    )
    for runs in (1, 2):
        terraform.try_apply().succeeded()
        wait_for(lambda: jobs.live("batch")["Status"] == "dead", "the job to finish")
        assert [a["ClientStatus"] for a in jobs.allocations("batch")] == ["complete"] * runs


def test_an_edit_after_the_plan_is_not_overwritten(jobs, terraform, nomad):
    def declare(value):
        for key in ("edited", "stopped", "auto"):
            jobs.declare(key, jobspec(jobs.id(key), group=SCALING, task=env(value), **UNPLACED))

    declare("one")
    jobs.create()
    declare("two")
    terraform.plan("-out=saved")
    jobs.edit("edited")
    nomad.delete("/v1/job/{}", jobs.id("stopped"))
    jobs.scale("auto", 5)
    terraform.try_apply("saved").failed(
        *(f'"{jobs.id(key)}" was changed after the plan' for key in ("edited", "stopped"))
    )
    assert jobs.live("edited")["Meta"] == {"edited": "outside"}
    assert jobs.live("stopped")["Stop"]
    assert (jobs.count("auto"), jobs.task("auto")["Env"]) == (5, {"VALUE": "two"})
    jobs.apply(edited=UPDATE, stopped=UPDATE)


def test_the_good_jobspec_after_an_auto_revert_restarts_nothing(jobs, terraform, proxy):
    def text(script):
        return jobspec(jobs.id("web"), script=script, update="auto_revert = true")

    jobs.declare("web", text("exec sleep 3600"), detach=False)
    jobs.create()
    broken = text("exit 1").replace('"10ms"', '"1m"')  # or it may be healthy before its exit shows
    jobs.change("web", jobspec=broken, timeouts={"update": "1s"})
    terraform.try_apply().failed("within 1 s")
    proxy.cli("deployment", "fail", "-detach", jobs.state("web")["deployment_id"])
    assert jobs.live("web")["Version"] == 2

    jobs.change("web", jobspec=text("exec sleep 3600"), timeouts=None)
    assert "outside Terraform" not in jobs.apply(web=UPDATE).warnings
    assert jobs.live("web")["Version"] == 2
    assert jobs.state("web")["jobspec"] == text("exec sleep 3600")
    assert jobs.state("web")["deployment_status"] == "successful"


def test_a_job_is_purged_between_the_plan_of_its_update_and_the_apply(jobs, terraform, nomad):
    for key in ("gone", "back"):
        jobs.declare(key, jobspec(jobs.id(key), **UNPLACED))
    jobs.declare("awaited", idle(jobs.id("awaited"), type="batch"))
    jobs.create()
    for key in ("gone", "back"):
        jobs.change(key, jobspec=jobspec(jobs.id(key), task=env("new"), **UNPLACED))
    jobs.change("awaited", run_once=True)
    jobs.plan("-out=saved", gone=UPDATE, back=UPDATE, awaited=UPDATE)
    for key in jobs.arguments:
        nomad.purge_job(jobs.id(key))
    nomad.run_job(jobspec(jobs.id("back"), **UNPLACED))
    assert terraform.try_apply("saved").failed().errors.count("was purged after the plan") == 3
    jobs.apply(gone=CREATE, back=UPDATE, awaited=CREATE)
