"""The ways in which a job's variables could reach a plan, a message or a file."""

import json

import pytest

from acceptance.support import CREATE, UPDATE, Expression
from acceptance.support.jobspecs import NO_RETRIES, env, idle, jobspec
from tools.dev_agent import Agent

SECRET = {"vars_wo": {"value": "hush-hush"}}
EVERYWHERE = {
    "top": 'variable "value" {}',
    "job": 'constraint {\nattribute = "${meta.x}"\noperator = "!="\nvalue = var.value\n}',
    "group": "meta = { a = var.value }",
    "task": "meta = { a = var.value }\n" + env("${var.value}"),
}


def revert(nomad, job_id):
    nomad.put("/v1/job/{}/revert", job_id, body={"JobID": job_id, "JobVersion": 0})


@pytest.mark.slow
@pytest.mark.parametrize("renders", [True, False])
def test_a_revert_to_a_version_with_secrets_shows_none(jobs, terraform, nomad, renders):
    terraform.declare("provider", "nomad", render_jobs=renders)
    for key in ("edited", "replaced"):
        jobs.declare(key, idle(jobs.id(key), **EVERYWHERE), hcl2=SECRET)
    jobs.create()
    for key in jobs.arguments:
        jobs.change(key, hcl2={"vars": {"value": "plain"}})
    terraform.try_apply("-replace=nomad_job.replaced").succeeded()
    for key in jobs.arguments:
        revert(nomad, jobs.id(key))
    jobs.edit("edited")
    assert jobs.task("replaced")["Env"] == {"VALUE": "hush-hush"}

    assert "hush" not in json.dumps(terraform.planned())
    terraform.try_apply("-refresh-only").succeeded()
    assert "hush" not in json.dumps(terraform.stored())
    jobs.apply(edited=UPDATE, replaced=UPDATE)
    assert jobs.state("edited")["task_groups"][0]["meta"] == {"a": "plain"}
    assert ("plain" in (jobs.state("edited")["rendered"] or "")) == renders


@pytest.mark.slow
def test_a_large_job_keeps_its_note(jobs, terraform):
    padding = "#" * 1_100_000 + "\n"
    jobs.declare("large", padding + idle(jobs.id("large"), **EVERYWHERE), hcl2=SECRET)
    assert jobs.create().warnings == ""
    imported = terraform.resource("nomad_job", "large").verify_import(jobs.id("large"), UPDATE)
    assert imported["hcl2"][0]["vars_wo_version"] == 0
    assert "hush" not in json.dumps(imported)


@pytest.mark.slow
def test_a_server_that_keeps_no_source_is_warned_of(jobs, terraform, nomad):
    with Agent(settings='server { job_max_source_size = "0" }') as agent:
        terraform.use(agent)
        jobs.declare("web", idle(jobs.id("web"), **EVERYWHERE), hcl2=SECRET)
        assert "would write its secrets to a file" in jobs.create().warnings
        terraform.tear_down()
    terraform.use(nomad)


@pytest.mark.slow
def test_a_dispatch_does_not_quote_its_parents_secret(jobs, terraform):
    parts = {"top": 'variable "value" {}', "job": "parameterized {}", "group": NO_RETRIES}
    text = jobspec(jobs.id("parent"), type="batch", **parts).replace("/bin/sh", "/${var.value}")
    jobs.declare("parent", text, hcl2=SECRET)
    parent = Expression("nomad_job.parent.id")
    terraform.declare("resource", "nomad_job_dispatch", "child", job_id=parent)
    run = terraform.try_apply().failed("Driver Failure", "/(sensitive)")
    assert "hush" not in run.errors


def test_a_sensitive_variable_stays_out_of_the_plan_that_sets_it(jobs, terraform):
    terraform.write('variable "value" {\nsensitive = true\ndefault = "hush-hush"\n}')
    variables = {"value": Expression("var.value")}
    jobs.declare("web", idle(jobs.id("web"), **EVERYWHERE), hcl2={"vars": variables})
    shown = terraform.run("plan", "-no-color").succeeded().output
    assert "raw_exec" in shown
    assert "hush" not in shown


def test_a_value_that_becomes_write_only_leaves_nomads_source(jobs, terraform, nomad):
    def text(key, **parts):
        return idle(jobs.id(key), top='variable "value" {}\nvariable "other" {}', **parts)

    shown, other = {"value": "hush-hush"}, {"other": "1"}
    parts = {"task": env("${var.value}")}
    jobs.declare("moved", text("moved", **parts), hcl2={"vars": shown | other})
    pinned = {"vars_wo_version": 1}
    jobs.declare("more", text("more", **parts), hcl2={"vars": shown, "vars_wo": other, **pinned})
    jobs.create()
    jobs.change("moved", hcl2={"vars": other, **SECRET})
    jobs.change("more", hcl2={"vars_wo": shown | other, **pinned})
    for key, kind in (("service", "service"), ("batch", "batch")):
        nomad.run_job(text(key, type=kind, **parts), **shown, **other)
        jobs.declare(key, text(key, type=kind, **parts), hcl2={"vars": other, **SECRET})
    run = jobs.apply(moved=UPDATE, more=UPDATE, service=CREATE, batch=CREATE)
    assert "write-only" not in run.warnings
    for key in jobs.arguments:
        source = nomad.get("/v1/job/{}/submission", jobs.id(key), version=jobs.live(key)["Version"])
        assert "hush" not in json.dumps(source), key
