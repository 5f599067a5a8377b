"""The examples of the guides to jobs and to their plans, run as they are written."""

import re

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import env, idle, jobspec
from tools import ROOT
from tools.dev_agent import wait_for


def examples(guide):
    text = (ROOT / "docs/guides" / guide).read_text()
    return "".join(re.findall(r"```terraform\n(.*?)```", text, re.DOTALL))


def variables(*names):
    return "".join(f'variable "{name}" {{}}\n' for name in names)


@pytest.mark.slow
def test_running_jobs(jobs, terraform, nomad):
    tagged = {"top": variables("tag", "memory"), "task": env("${var.tag} ${var.memory}")}
    for key, text in {
        "web": idle(jobs.id("web"), **tagged),
        "migrate": jobspec(jobs.id("migrate"), type="batch", script="true", task=env("${tag}")),
        "api": idle(jobs.id("api"), task=env("${tag}")),
        "shop": idle(jobs.id("shop"), **tagged),
    }.items():
        terraform.write(text, f"{key}.nomad.hcl")
    terraform.write('memory = "64"', "prod.vars")
    terraform.write(variables("tag", "memory") + examples("jobs.md"))
    terraform.environment |= {"TF_VAR_tag": "v1", "TF_VAR_memory": "32"}
    terraform.try_apply().succeeded()
    nomad.run_job(idle(jobs.id("shop"), **tagged), tag="v2", memory="32")
    jobs.plan()
    terraform.environment["TF_VAR_memory"] = "48"
    jobs.apply(shop=UPDATE)
    assert [jobs.task(key)["Env"]["VALUE"] for key in ("web", "api", "shop")] == [
        "v1 64",
        "v1",
        "v2 48",
    ]


@pytest.mark.slow
def test_reviewing_job_plans(jobs, terraform):
    def write(memory, image):
        terraform.write(jobspec(jobs.id("web"), memory=memory), "web.nomad.hcl")
        terraform.write(idle(jobs.id("api"), task=env(image)), "api.nomad.hcl")

    write(32, "app:1")
    proxy = idle(jobs.id("proxy"), top=variables("config"), task=env("${var.config}"))
    terraform.write(proxy, "proxy.nomad.hcl")
    terraform.write("reviewed", "nginx.conf")
    terraform.write('variable "approved" { default = false }\n' + examples("job-plans.md"))
    terraform.plan("-out=saved")
    terraform.write("edited since", "nginx.conf")
    terraform.try_apply("saved")  # Terraform 1.15 refuses the edited file
    terraform.write("reviewed", "nginx.conf")
    terraform.try_apply().succeeded()
    assert jobs.live("proxy")["Version"] == 0
    assert jobs.task("proxy")["Env"] == {"VALUE": "reviewed"}

    wait_for(lambda: jobs.running("web"), "the task")
    write(16, "app:latest")
    terraform.try_plan().failed("This change restarts the web servers.", "Pin the image.")
