"""What the author of a job kept out of its jobspec reaches neither Git nor a plan."""

import re
import stat
import subprocess

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import SECRET, VARIABLE, post
from acceptance.adopting.test_query import block
from acceptance.support.jobspecs import env, idle


@pytest.mark.both_clis
def test_neither_git_nor_the_plan_gets_a_value(nomad, namespace, export, adopt, tmp_path):
    def run_job(job_id, *flags, parts=VARIABLE):
        text = idle(job_id, job=f'namespace = "{namespace}"', **parts)
        nomad.cli("job", "run", "-detach", *flags, "-", input=text)

    def git(*arguments):
        command = ["git", "-C", terraform.folder, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def tasks():
        jobs = (nomad.get("/v1/job/{}", job_id, namespace=namespace) for job_id in job_ids)
        return [(job["Version"], job["TaskGroups"]) for job in jobs]

    terraform, apply_imports = adopt
    (file := tmp_path / "prod.vars").write_text(f'value = "{SECRET}"')
    in_meta = VARIABLE | {"group": "meta { value = var.value }"}
    run_job("flagged", f"-var=value={SECRET}", parts=in_meta)
    for job_id in ("scaled", "edited"):
        run_job(job_id, f"-var=value={SECRET}")
    run_job("fragile", f"-var=value={SECRET}+1")
    run_job("filed", f"-var-file={file}")
    run_job("reading", parts={"task": env(f'${{file("{file}")}}')})
    run_job("plain")
    scaling = {"Count": 1, "Target": {"Group": "main"}}
    nomad.put("/v1/job/scaled/scale", namespace=namespace, body=scaling)
    post(nomad, nomad.get("/v1/job/edited", namespace=namespace) | {"Priority": 60})
    nomad.put("/v1/var/db", namespace=namespace, body={"Items": {"password": SECRET}})
    job_ids = [job["ID"] for job in nomad.get("/v1/jobs", namespace=namespace)]
    before = tasks()

    options = ("--source=hashicorp/nomad", "--with-variables", "--namespace", namespace)
    summary = export(nomad, "module", *options)
    git("init")
    git("add", ".")
    assert SECRET not in summary + git("diff", "--cached")
    assert 'job "flagged"' in git("diff", "--cached")
    written = reading.files(terraform.folder, "*.tf", "jobs/*", "private/*")
    holders = [name for name, text in written.items() if SECRET in text]
    assert [stat.S_IMODE((terraform.folder / n).stat().st_mode) for n in holders] == [0o600] * 7

    terraform.run("fmt", "-check", "-diff").succeeded()
    assert len(apply_imports()) == 9
    (terraform.folder / "imports.tf").unlink()
    terraform.assert_settled()
    assert SECRET not in terraform.run("plan", "-destroy", "-no-color").succeeded().output
    assert tasks() == before
    nomad.delete("/v1/var/db", namespace=namespace)


def test_generated_configuration_has_no_value_and_deploys_no_default(nomad, namespace, terraform):
    (file := terraform.folder / "prod.vars").write_text(f'value = "{SECRET}"')
    flags = dict.fromkeys(("scaled", "edited"), f"-var=value={SECRET}")
    for job_id, flag in (flags | {"filed": f"-var-file={file}"}).items():
        text = idle(job_id, job=f'namespace = "{namespace}"', **VARIABLE)
        nomad.cli("job", "run", "-detach", flag, "-", input=text)
    scaling = {"Count": 1, "Target": {"Group": "main"}}
    nomad.put("/v1/job/scaled/scale", namespace=namespace, body=scaling)
    post(nomad, nomad.get("/v1/job/edited", namespace=namespace) | {"Priority": 60})
    generated = terraform.folder / "generated.tf"
    generate = ("-json", "-generate-config-out=generated.tf")

    terraform.write(block("nomad_job", "all", namespace=f'"{namespace}"'), "all.tfquery.hcl")
    run = terraform.run("query", *generate).succeeded()
    assert SECRET not in run.output + generated.read_text()
    assert "Fill in hcl2.vars_wo" in run.warnings
    assert "Fill in jobspec" in run.warnings

    for job_id, lacks in (("edited", "jobspec"), ("filed", "vars_wo"), ("scaled", "vars_wo")):
        generated.unlink()
        terraform.write(f'import {{\nto = nomad_job.a\nid = "{job_id}@{namespace}"\n}}')
        run = terraform.run("plan", *generate).failed(lacks)
        assert SECRET not in run.output + generated.read_text()
        terraform.try_plan().failed(lacks)
    values = f'vars = {{ value = "{SECRET}" }}'
    generated.write_text(re.sub("vars_wo_version .*", values, generated.read_text()))
    assert terraform.planned()["nomad_job.a"]["actions"] == ["no-op"]
