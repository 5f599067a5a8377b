"""Runs the examples of the guide "Testing and CI". Each names its file in its first line."""

import re
import shutil
import subprocess

import pytest

from tools import ROOT
from tools.programs import companion

pytestmark = [pytest.mark.slow, pytest.mark.launched, pytest.mark.both_clis]

BLOCKS = re.findall(r"(?ms)^```\w+\n(.*?)^```", (ROOT / "docs/guides/testing.md").read_text())
FILES = {block.partition("\n")[0].removeprefix("# "): block for block in BLOCKS}
APPLY_POLICY = FILES["plan.policy.hcl"].replace('"plan-job"', '"plan-job", "submit-job"')


@pytest.fixture
def script(terraform, nomad, name, tmp_path):
    """Write the guide's files, and return a function that runs one of its scripts."""
    for path, text in FILES.items():
        (terraform.folder / path).parent.mkdir(exist_ok=True)
        terraform.write(text.replace('job "database"', f'job "{name}"'), path)
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "terraform").symlink_to(terraform.cli)

    def run(path, *, folder=terraform.folder, needs="", fails=False, **variables):
        if needs and not (programs / needs).exists():
            (programs / needs).symlink_to(companion(needs))
        environment = {**terraform.environment, **variables}
        environment["PATH"] = f"{programs}:{environment['PATH']}"
        result = subprocess.run(
            ["sh", "-e", path], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert bool(result.returncode) == fails, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def test_a_pipeline(script, terraform, nomad, name):
    tokens = {
        "PLAN_TOKEN": nomad.new_token(FILES["plan.policy.hcl"]),
        "APPLY_TOKEN": nomad.new_token(APPLY_POLICY),
    }
    other = terraform.sibling()
    script("plan.sh", **tokens)
    script("check.sh", needs="conftest")
    shutil.copy(terraform.folder / "tfplan", other.folder)
    shutil.copytree(terraform.folder / ".terraform/nomad", other.folder / ".terraform/nomad")
    script("apply.sh", folder=other.folder, **tokens)
    assert nomad.get("/v1/job/{}", name)["Status"] == "running"
    shutil.copy(other.state_file, terraform.state_file)

    script("plan.sh", TF_VAR_image_tag="17", **tokens)
    assert f"restarts the database of job {name}" in script("check.sh", fails=True)
    refusal = script("apply.sh", fails=True, APPLY_TOKEN=tokens["PLAN_TOKEN"])
    assert "Permission denied" in refusal

    jobspec, module = (terraform.folder / file for file in ("database.nomad.hcl", "main.tf"))
    jobspec.write_text(jobspec.read_text().replace("raw_exec", "absent"))
    script("plan.sh", **tokens)
    assert "cannot be placed" in script("check.sh", fails=True)
    waits = '"database" {\n  depends_on = [nomad_job.database]'
    module.write_text(module.read_text().replace('"database" {', waits, 1))
    script("plan.sh", **tokens)
    assert "is not known until the apply" in script("check.sh", fails=True)


def test_terraform_test(script, nomad, name):
    absent = f"unix://{nomad.folder}/absent"
    assert "1 passed, 0 failed" in script("test-mock.sh", NOMAD_ADDR=absent)
    assert nomad.find("/v1/job/{}", name) is None
    assert "2 passed, 0 failed" in script("test-cluster.sh")
    assert nomad.get("/v1/job/{}", name)["Stop"]


def test_terragrunt(script, terraform, nomad, name):
    (module := terraform.folder / "module").mkdir()
    for file in ("main.tf", "required.tf", "database.nomad.hcl"):
        shutil.copy(terraform.folder / file, module)
    script("terragrunt.sh", needs="terragrunt", TG_TF_PATH=str(terraform.cli))
    assert (terraform.folder / "live/tfplan").exists()
    assert nomad.get("/v1/job/{}", name)["Status"] == "running"
    nomad.delete("/v1/job/{}", name)
