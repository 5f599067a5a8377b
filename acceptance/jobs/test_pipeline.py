"""A pipeline deploys the job with `nomad job run`, and Terraform is told to ignore that part."""

import json

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import env, idle

TOP = 'variable "tag" {}\nvariable "size" {}\nvariable "build" {\ndefault = "none"\n}'
OURS = {"tag": "v1", "size": "small"}
TAG, HCL2, JOBSPEC = ['hcl2[0].vars["tag"]'], ["hcl2"], ["jobspec"]


def text(job_id, more="", top=""):
    return idle(
        job_id, top=f"{TOP}\n{top}", task=env(f"${{var.tag}} ${{var.size}} ${{var.build}}{more}")
    )


def declare(jobs, key, ignored):
    lifecycle = {"ignore_changes": ignored}
    jobs.declare(key, text(jobs.id(key)), hcl2={"vars": OURS}, lifecycle=lifecycle)


def values(jobs):
    return {key: jobs.task(key)["Env"]["VALUE"] for key in jobs.arguments}


@pytest.mark.core
@pytest.mark.both_clis
def test_an_ignored_variable_keeps_the_pipelines_value(jobs, terraform, nomad):
    for key, ignored in {"tag": TAG, "file": TAG, "drifts": TAG, "all": HCL2, "none": []}.items():
        declare(jobs, key, ignored)
    jobs.create()
    for key in ("tag", "drifts", "none"):
        nomad.run_job(text(jobs.id(key)), tag="v2", size="small")
    nomad.run_job(text(jobs.id("all")), tag="v2", size="small", build="hush")
    terraform.write('tag = "v2"\nsize = "small"\n', "ci.vars")
    flag = f"-var-file={terraform.folder}/ci.vars"
    nomad.cli("job", "run", "-detach", flag, "-", input=text(jobs.id("file")))
    jobs.apply(none=UPDATE)
    assert "hush" not in json.dumps(terraform.stored())

    for key in ("tag", "file"):
        jobs.change(key, hcl2={"vars": OURS | {"size": "large"}})
    jobs.change("all", jobspec=text(jobs.id("all"), " edited"))
    jobs.edit("drifts")
    jobs.apply(tag=UPDATE, file=UPDATE, drifts=UPDATE, all=UPDATE)
    assert values(jobs) == {
        "tag": "v2 large none",
        "file": "v2 large none",
        "drifts": "v2 small none",
        "all": "v2 small hush edited",
        "none": "v1 small none",
    }
    assert jobs.live("drifts")["Meta"] is None
    assert "hush" not in json.dumps(terraform.stored())


@pytest.mark.both_clis
def test_an_ignored_jobspec_keeps_the_pipelines_text(jobs, terraform, nomad):
    def theirs(key):
        return text(jobs.id(key), " ${var.key} hush-text", 'variable "key" {}')

    for key, ignored in {"text": JOBSPEC, "both": JOBSPEC + TAG, "api": JOBSPEC}.items():
        declare(jobs, key, ignored)
    jobs.create()
    for key in ("text", "both"):
        nomad.run_job(theirs(key), tag="v2", size="small", build="hush-build", key="hush-key")
    job = json.loads(
        nomad.cli("job", "run", "-output", "-", input=idle(jobs.id("api"), task=env("api"))).stdout
    )
    nomad.put("/v1/jobs", body=job)
    assert jobs.plan().warnings == ""

    for size in ("large", "huge"):
        for key in ("text", "both"):
            jobs.change(key, hcl2={"vars": OURS | {"size": size}})
        planned = json.dumps(terraform.planned())
        jobs.apply(text=UPDATE, both=UPDATE)
        rest = f"{size} hush-build hush-key hush-text"
        assert values(jobs) == {"text": f"v1 {rest}", "both": f"v2 {rest}", "api": "api"}
        assert "hush" not in planned + json.dumps(terraform.stored())

    jobs.change("api", hcl2={"vars": OURS | {"size": "large"}})
    terraform.try_plan().failed("cannot be kept", "remove the ignore_changes")
    for key in ("api", "text"):
        jobs.change(key, lifecycle={})
    jobs.apply(api=UPDATE, text=UPDATE)
    assert (values(jobs)["api"], values(jobs)["text"]) == ("v1 large none", "v1 huge none")


@pytest.mark.slow
def test_releases_of_jobs_with_other_kinds_of_variables(jobs, terraform, nomad):
    defaults = 'variable "tag" {\ndefault = "v1"\n}'
    bare = idle(jobs.id("bare"), top=defaults, task=env("${var.tag}"))
    jobs.declare("bare", bare, lifecycle={"ignore_changes": HCL2})
    secret = {"vars": OURS, "vars_wo": {"build": "hush"}}
    jobs.declare("secret", text(jobs.id("secret")), hcl2=secret, lifecycle={"ignore_changes": TAG})
    declare(jobs, "stale", TAG)
    jobs.create()
    for tag in ("v2", "v3"):
        nomad.run_job(bare, tag=tag)
        nomad.run_job(text(jobs.id("secret")), tag=tag, size="small", build="hush")
        nomad.run_job(text(jobs.id("stale")), tag=tag, size="small")
        jobs.apply()
    assert "hush" not in json.dumps(terraform.stored())

    # For a version without a source, Nomad shows that of the first, whose tag is v1.
    job = jobs.live("stale") | {"Version": 0, "Meta": {"edited": "outside"}}
    nomad.put("/v1/jobs", body={"Job": job})
    jobs.change("secret", hcl2=secret | {"vars": OURS | {"size": "large"}})
    jobs.change("bare", jobspec=bare.replace("${var.tag}", "${var.tag} edited"))
    jobs.apply(bare=UPDATE, secret=UPDATE, stale=UPDATE)
    assert values(jobs) == {
        "bare": "v3 edited",
        "secret": "v3 large hush",
        "stale": "v3 small none",
    }
