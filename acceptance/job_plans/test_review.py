"""What a saved plan shows of a job."""

import hashlib
import json

import pytest

from acceptance.support.jobspecs import env, idle, jobspec

SCALING = "scaling {\nmin = 0\nmax = 9\n}"
UNPLACED = {"job": 'datacenters = ["none"]', "update": "max_parallel = 0"}


def task_of(rendered):
    return json.loads(rendered)["TaskGroups"][0]["Tasks"][0]


@pytest.mark.both_clis
def test_rendered_shows_a_change_by_value(jobs, terraform):
    def declare(value):
        parts = {"top": 'variable "value" {}', "task": env("${var.value}")}
        hcl2 = {"vars": {"value": value}}
        jobs.declare("web", idle(jobs.id("web"), **parts), hcl2=hcl2)
        jobs.declare(
            "auto", jobspec(jobs.id("auto"), group=SCALING, **parts, **UNPLACED), hcl2=hcl2
        )
        secret = {"vars_wo": {"value": f"hush-{value}"}}
        jobs.declare("secret", idle(jobs.id("secret"), **parts), hcl2=secret)

    declare("one")
    jobs.declare("drifts", idle(jobs.id("drifts"), task=env("ours")))
    jobs.create()
    assert jobs.state("web")["rendered"] is None
    terraform.declare("provider", "nomad", render_jobs=True)
    jobs.plan("-refresh=false")
    assert jobs.plan().warnings == ""

    declare("two")
    jobs.edit("drifts", lambda job: job["TaskGroups"][0]["Tasks"][0]["Env"].update(VALUE="theirs"))
    jobs.scale("auto", 3)
    planned = {address[10:]: change for address, change in terraform.planned().items()}
    for key, old, new in (
        ("web", "one", "two"),
        ("auto", "one", "two"),
        ("drifts", "theirs", "ours"),
    ):
        before, after = (planned[key][side]["rendered"] for side in ("before", "after"))
        assert task_of(after)["Env"] == {"VALUE": new}
        assert before.replace(f'"{old}"', f'"{new}"') == after
    unknown = {name for name, value in planned["web"]["after_unknown"].items() if value is True}
    assert unknown == {"modify_index", "stable", "status", "submit_time", "version"}

    jobs.scale("auto", 5)
    terraform.try_apply("saved").succeeded()
    assert jobs.count("auto") == 5
    assert jobs.state("web")["rendered"] == planned["web"]["after"]["rendered"]
    assert "hush" not in json.dumps([planned, terraform.stored()])

    condition = '${jsondecode(self.rendered).TaskGroups[0].Tasks[0].Env.VALUE != "latest"}'
    check = {"postcondition": [{"condition": condition, "error_message": "Pin the version."}]}
    jobs.declare("new", idle(jobs.id("new"), task=env("latest")), lifecycle=check)
    terraform.try_plan().failed("Pin the version.")
    jobs.remove("new")
    terraform.declare("provider", "nomad", render_jobs=False)
    jobs.apply()
    assert jobs.state("web")["rendered"] is None


@pytest.mark.core
@pytest.mark.both_clis
def test_files_are_read_when_the_job_is_registered(jobs, terraform):
    def declare(key, **parts):
        text = idle(jobs.id(key), **parts)
        jobs.declare(key, text, hcl2={"allow_fs": True}, depends_on=["terraform_data.writer"])

    def write_during_apply(text):
        command = f"printf {text} > motd.txt"
        provisioner = [{"local-exec": {"command": command}}]
        terraform.declare(
            "resource", "terraform_data", "writer", triggers_replace=text, provisioner=provisioner
        )

    terraform.declare("provider", "nomad", render_jobs=True)
    declare("env", task=env('${file("motd.txt")}'))
    declare("shaped", job='datacenters = [file("motd.txt")]')
    terraform.write("before", "motd.txt")
    write_during_apply("one")
    terraform.try_apply().succeeded()
    assert jobs.task("env")["Env"] == {"VALUE": "one"}
    terraform.assert_settled()

    terraform.write("edited", "motd.txt")
    write_during_apply("two")
    assert "The file motd.txt has changed" in terraform.plan("-out=saved").warnings
    terraform.run("apply", "-no-color", "saved").succeeded()
    assert (jobs.task("env")["Env"], jobs.live("shaped")["Datacenters"]) == (
        {"VALUE": "two"},
        ["two"],
    )
    assert hashlib.sha256(b'"two"').hexdigest()[:12] not in json.dumps(jobs.state("env"))
    terraform.assert_settled()


def test_an_empty_plan_says_what_is_amiss(jobs, terraform, nomad):
    def canary(value):
        return jobspec(jobs.id("canary"), update="canary = 1", task=env(value))

    jobs.declare("canary", canary("one"), detach=False)
    jobs.declare("dropped", idle(jobs.id("dropped"), task='scaling "cpu" {\nmax = 500\n}'))
    dropped = 'group "main" > task "app" > scaling "vertical_cpu"'
    assert dropped in jobs.create().warnings
    jobs.change("canary", jobspec=canary("two"))
    terraform.try_apply().succeeded()

    newer = idle(jobs.id("outgrown"), task=env("newer"))
    document = json.loads(nomad.cli("job", "run", "-output", "-", input=newer).stdout)
    source = {"Source": idle(jobs.id("outgrown")), "Format": "hcl2"}
    nomad.put("/v1/jobs", body={**document, "Submission": source})
    terraform.write(f'import {{\nto = nomad_job.outgrown\nid = "{jobs.id("outgrown")}"\n}}')
    jobs.declare("outgrown", source["Source"], lifecycle={"ignore_changes": ["jobspec"]})
    warnings = jobs.plan().warnings
    assert f'"{jobs.id("outgrown")}" may differ from its jobspec' in warnings
    assert dropped in warnings
    deployment = jobs.state("canary")["deployment_id"]
    assert f"1 of 1 canaries are healthy. Run `nomad deployment promote {deployment}`" in warnings

    nomad.cli("deployment", "promote", "-detach", deployment)
    jobs.change("dropped", jobspec=idle(jobs.id("dropped")))
    terraform.try_apply().succeeded()
    assert jobs.plan().warnings.count("Job ") == 1
