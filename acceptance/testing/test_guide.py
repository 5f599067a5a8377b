"""Runs examples/pipeline, which the guide "Modules and pipelines" shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from acceptance.support.programs import pinned
from tools import ROOT
from tools.dev_agent import Agent
from tools.programs import companion, program

EXAMPLE = ROOT / "examples/pipeline"
WORKFLOW = EXAMPLE / ".github/workflows/nomad.yml"
PLAN_POLICY = (EXAMPLE / "plan.policy.hcl").read_text()
APPLY_POLICY = PLAN_POLICY.replace('"plan-job"', '"plan-job", "submit-job"')
CHECK = (EXAMPLE / "policy/jobs.rego").read_text().splitlines()[0].removeprefix("# ")


def test_the_guide_shows_the_examples_files():
    guide = (ROOT / "docs/guides/testing.md").read_text()
    shown = dict(re.findall(r"(?ms)^`(\S+)`:\n\n```\w+\n(.*?)^```", guide))
    assert len(shown) == guide.count("```") // 2 > 0
    assert shown == {path: (EXAMPLE / path).read_text() for path in shown}


def test_the_workflow_passes_actionlint():
    command = [pinned("actionlint"), "-shellcheck", pinned("shellcheck"), WORKFLOW]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Runner:
    """Runs a workflow's jobs as GitHub would: each in a fresh checkout, with only the artifacts."""

    def __init__(self, user, agent, cli_name):
        self.folder, self.checkouts = user.folder, 0
        self.repository = shutil.copytree(EXAMPLE, user.folder / "repository")
        backend = f'terraform {{\nbackend "local" {{ path = "{user.folder}/state" }}\n}}\n'
        (self.repository / "backend.tf").write_text(backend)
        (programs := user.folder / "bin").mkdir()
        (programs / "terraform").symlink_to(program(cli_name))
        for name in ("conftest", "terragrunt"):
            (programs / name).symlink_to(companion(name))
        self.values = {
            "vars.NOMAD_ADDR": agent.address,
            "vars.NOMAD_PROVIDER": str(ROOT),
            "secrets.PLAN_TOKEN": agent.new_token(PLAN_POLICY),
            "secrets.APPLY_TOKEN": agent.new_token(APPLY_POLICY),
        }
        self.environment = user.environment | {
            # pip keeps its own settings and its way to the packages, and takes the tested versions.
            "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
            "HTTPS_PROXY": os.environ.get("HTTPS_PROXY", ""),
            "PIP_CONSTRAINT": str(ROOT / "requirements/runtime.txt"),
            "PATH": f"{programs}:{user.environment['PATH']}",
            "RUNNER_TEMP": str(user.folder / "temporary"),
            "NOMAD_ADDR": agent.address,
            "NOMAD_TOKEN": agent.token,
        }

    def shell(self, command, *, fails=False, **variables):
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.checkout,
            env=self.environment | variables,
            capture_output=True,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def check_out(self):
        self.checkouts += 1
        self.checkout = shutil.copytree(self.repository, self.folder / str(self.checkouts))

    def run_job(self, name, **variables):
        workflow = yaml.safe_load(WORKFLOW.read_text())
        for step in workflow["jobs"][name]["steps"]:
            action = step.get("uses", "").partition("@")[0]
            if action == "actions/checkout":
                self.check_out()
            elif action == "actions/upload-artifact":
                self.artifact = self.checkout / step["with"]["path"]
            elif action == "actions/download-artifact":
                shutil.copy(self.artifact, self.checkout)
            elif "run" in step:
                given = (workflow["env"] | step.get("env", {})).items()
                own = {key: self.values[value.strip("${ }")] for key, value in given}
                self.shell(step["run"], **{"NOMAD_TOKEN": "", **own, **variables})

    def edit(self, path, old, new):
        for folder in (self.repository, self.checkout):
            (folder / path).write_text((folder / path).read_text().replace(old, new, 1))


@pytest.mark.slow
@pytest.mark.both_clis
def test_the_pipeline_and_its_checks(user, cli_name):
    with Agent() as nomad:

        def environment_of(job_id):
            return nomad.get("/v1/job/{}", job_id)["TaskGroups"][0]["Tasks"][0]["Env"]

        runner = Runner(user, nomad, cli_name)
        runner.run_job("plan")
        runner.shell(CHECK)
        absent = f"unix://{nomad.folder}/absent"
        mocked = runner.shell("terraform test -filter=tests/mock.tftest.hcl", NOMAD_ADDR=absent)
        assert "1 passed, 0 failed" in mocked
        assert nomad.get("/v1/jobs") == []
        as_planner = {"NOMAD_TOKEN": runner.values["secrets.PLAN_TOKEN"]}
        assert "Permission denied" in runner.shell(
            "terraform apply -auto-approve", fails=True, **as_planner
        )
        runner.run_job("plan")
        runner.run_job("apply")
        assert environment_of("web") == {"RELEASE": "1"}
        assert environment_of("database") == {"MODE": "primary"}
        runner.shell("terraform plan -detailed-exitcode")

        def refusal():
            return runner.shell(f"terraform plan -out=tfplan && {CHECK}", fails=True, **as_planner)

        runner.edit("main.tf", "primary", "replica")
        assert "restarts the database" in refusal()
        runner.edit("modules/service/service.nomad.hcl", "raw_exec", "absent")
        assert "cannot be placed" in refusal()
        runner.edit(
            "modules/service/review.tf", "  jobspec", "depends_on = [nomad_job.this]\njobspec"
        )
        assert "is not known until the apply" in refusal()

        runner.shell("terraform destroy -auto-approve")
        for name in ("main.tf", "modules/service/service.nomad.hcl", "modules/service/review.tf"):
            shutil.copy(EXAMPLE / name, runner.checkout / name)
        tested = runner.shell("terraform test -filter=tests/cluster.tftest.hcl")
        assert "2 passed, 0 failed" in tested
        assert nomad.get("/v1/job/web")["Stop"]

        runner.shell(
            'cd live; terragrunt plan -out="$PWD/tfplan"; terragrunt apply "$PWD/tfplan"',
            TG_TF_PATH=str(program(cli_name)),
        )
        assert environment_of("worker") == {"QUEUE": "mail"}
