"""Jobs that something else registered: imports, and the Go provider's state."""

import json
import re

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import env, idle, jobspec
from tools import ROOT

STATES = sorted((ROOT / "tests/compat/states").glob("*_nomad_job_options.json"))
DEFAULTS = {"detach": True, "deregister_on_destroy": True, "deregister_on_id_change": True}
DEFAULTS |= {"purge_on_destroy": None, "policy_override": None, "read_allocation_ids": False}
VARIABLE = {"top": 'variable "value" {}', "task": env("${var.value}")}
SCALED = {"group": "scaling {\nmin = 0\nmax = 9\n}", "job": 'datacenters = ["none"]'}


@pytest.mark.core
@pytest.mark.both_clis
def test_import(jobs, terraform, nomad):
    def register_without_source(text):
        document = nomad.cli("job", "run", "-output", "-", input=text).stdout
        nomad.put("/v1/jobs", body=json.loads(document))
        return document

    jobs.declare("vars", idle(jobs.id("vars"), **VARIABLE), hcl2={"vars": {"value": "x"}})
    nomad.run_job(idle(jobs.id("vars"), **VARIABLE), value="x")
    jobs.declare("bare", idle(jobs.id("bare")))
    register_without_source(idle(jobs.id("bare")))
    jobs.declare("json", register_without_source(idle(jobs.id("json"))), json=True)
    # Nomad shows the first version's source for a later one that came without any.
    for key in ("outgrown", "stale"):
        nomad.run_job(idle(jobs.id(key)))
        register_without_source(idle(jobs.id(key), task=env("newer")))
    jobs.declare("outgrown", idle(jobs.id("outgrown"), task=env("newer")))
    jobs.declare("stale", idle(jobs.id("stale")))
    reader = idle(jobs.id("file"), task=env(f'${{file("{terraform.folder}/motd")}}'))
    terraform.write("one", "motd")
    nomad.run_job(reader)
    jobs.declare("file", reader, hcl2={"allow_fs": True})
    terraform.write(
        "".join(
            f'import {{\n  to = nomad_job.{key}\n  id = "{jobs.id(key)}"\n}}\n'
            for key in jobs.arguments
        )
    )
    jobs.apply(stale=UPDATE)
    assert [jobs.live(key)["Version"] for key in jobs.arguments] == [0, 0, 0, 1, 2, 0]
    jobs.edit("bare")
    terraform.write("two", "motd")
    jobs.plan(bare=UPDATE, file=UPDATE)


def seed(terraform, key, job_id, path, **attributes):
    """Put one of the Go provider's states, and its configuration, under another name."""
    recorded = json.loads(path.read_text().replace("example", job_id))
    config = re.sub(r"\s+enabled = true", "", recorded["config"])  # 2.4.0 dropped hcl2.enabled
    terraform.write(config.replace(f'"nomad_job" "{job_id}"', f'"nomad_job" "{key}"'), f"{key}.tf")
    attributes = {**recorded["attributes"], **attributes}
    terraform.seed_state(f"nomad_job.{key}", attributes, private=recorded["private"])
    return attributes


@pytest.mark.core
@pytest.mark.both_clis
def test_the_go_providers_states_plan_nothing(jobs, terraform, nomad):
    assert len(STATES) == 3
    keys = [f"job{number}" for number in range(len(STATES))]
    for key, path in zip(keys, STATES, strict=True):
        stored = seed(terraform, key, jobs.id(key), path)
        variables = next((block["vars"] for block in stored["hcl2"]), {})
        nomad.run_job(stored["jobspec"], **variables)
    # Until a refresh, Terraform plans to mark `meta` and `rtarget` as sensitive.
    for change in terraform.planned("-refresh=false").values():
        assert change["before"] == change["after"]
    assert jobs.plan().warnings == ""
    terraform.declare("provider", "nomad", render_jobs=True)
    assert jobs.apply().warnings == ""
    assert {jobs.live(key)["Version"] for key in keys} == {0}
    jobs.edit(keys[0])
    jobs.plan(job0=UPDATE)


def test_go_state_that_no_longer_tells_the_whole_story(jobs, terraform, nomad):
    def adopt(key, stored_text, live_text, *, current=False):
        nomad.run_job(live_text)
        index = str(jobs.live(key)["JobModifyIndex"]) if current else "1"
        stored = {"jobspec": stored_text, "modify_index": index, "hcl2": [], "timeouts": None}
        seed(terraform, key, jobs.id(key), STATES[0], **stored, **DEFAULTS)
        (terraform.folder / f"{key}.tf").unlink()
        jobs.declare(key, stored_text)

    def hcl1(key):
        return idle(jobs.id(key), job='meta { "quoted.key" = "only HCL1 allows" }')

    def hcl2(key):
        return idle(jobs.id(key), job='meta = { "quoted.key" = "only HCL1 allows" }')

    def scaled(count):
        return jobspec(jobs.id("scaled"), count=count, **SCALED)

    adopt("hcl1", hcl1("hcl1"), hcl2("hcl1"))
    adopt("ported", hcl1("ported"), hcl2("ported"))
    adopt("edited", idle(jobs.id("edited")), idle(jobs.id("edited"), task=env("outside")))
    # An apply of the Go provider has stored the index of an edit that it did not notice.
    adopt("unseen", idle(jobs.id("unseen")), idle(jobs.id("unseen"), task=env("x")), current=True)
    adopt("scaled", scaled(1), scaled(5), current=True)
    jobs.change("ported", jobspec=hcl2("ported"))
    jobs.plan(edited=UPDATE, unseen=UPDATE)
    jobs.change("scaled", jobspec=scaled(2))
    jobs.apply(edited=UPDATE, unseen=UPDATE, scaled=UPDATE)
    assert (jobs.task("edited")["Env"], jobs.count("scaled")) == (None, 2)


@pytest.mark.both_clis
def test_variable_files_survive_an_import(jobs, terraform, nomad):
    def text(key):
        names = ("tag", "size", "sum")
        top = "".join(f'variable "{name}" {{\ndefault = "unset"\n}}\n' for name in names)
        return idle(jobs.id(key), top=top, task=env("${var.tag} ${var.size} ${var.sum}"))

    files = ['tag = "base"\nsize = "small"\nsum = "0"\n', 'tag = "prod"\n']
    hcl2 = {"var_files": files, "vars": {"sum": "1+1 is 100%"}}
    jobs.declare("ours", text("ours"), hcl2=hcl2)
    terraform.write(files[1], "prod.vars")
    flag = f"-var-file={terraform.folder}/prod.vars"
    nomad.cli("job", "run", "-detach", flag, "-", input=text("theirs"))
    terraform.try_apply().succeeded()
    terraform.write(f'import {{\nto = nomad_job.theirs\nid = "{jobs.id("theirs")}"\n}}')
    assert jobs.task("ours")["Env"] == {"VALUE": "prod small 1+1 is 100%"}
    terraform.try_plan("-generate-config-out=generated.tf")

    generated = (terraform.folder / "generated.tf").read_text()
    generated = re.sub("vars_wo_version += 1", 'var_files = [file("prod.vars")]', generated)
    terraform.write(generated.replace("sleep 3600", "sleep 60"), "generated.tf")
    resaved = ["\ufeff# All\r\n" + files[0].replace("\n", "\r\n"), files[1]]
    jobs.change("ours", hcl2={**hcl2, "var_files": resaved})
    jobs.apply(theirs=UPDATE)
    assert (jobs.live("theirs")["Version"], jobs.task("theirs")["Env"]) == (
        1,
        {"VALUE": "prod unset unset"},
    )
    (imported,) = terraform.resource("nomad_job", "ours").verify_import(jobs.id("ours"))["hcl2"]
    assert hcl2.items() <= imported.items()

    jobs.change("ours", hcl2={"var_files": ["prod.vars"]})
    terraform.try_plan().failed("file(")
