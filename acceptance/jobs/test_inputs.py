"""Variables, files and the namespace argument."""

import json

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, Expression, late
from acceptance.support.jobspecs import env, idle, jobspec
from tools.dev_agent import wait_for

VARIABLES = 'variable "text" {\ntype = string\n}\nvariable "zones" {\ntype = list(string)\n}'
CLAIM = """
volume "data" {
  type            = "csi"
  source          = "SOURCE"
  access_mode     = "single-node-writer"
  attachment_mode = "file-system"
}"""
AWKWARD = 'a "quote", a \\, ${braces} and a\nnew line'


@pytest.mark.core
@pytest.mark.both_clis
def test_variables_and_files(jobs, terraform):
    parts = {"top": VARIABLES, "job": "datacenters = var.zones", "task": env("${var.text}")}
    variables = {"text": AWKWARD, "zones": '["a", "b"]'}
    jobs.declare("vars", idle(jobs.id("vars"), **parts), hcl2={"vars": variables})
    reader = idle(jobs.id("file"), group='meta = { motd = file("motd.txt") }')
    jobs.declare("file", reader, hcl2={"allow_fs": True})
    terraform.write("one", "motd.txt")
    jobs.create()
    assert jobs.task("vars")["Env"] == {"VALUE": AWKWARD}
    assert jobs.live("vars")["Datacenters"] == ["a", "b"]

    terraform.write("two", "motd.txt")
    jobs.change("vars", hcl2={"vars": {**variables, "text": late("later")}})
    jobs.apply(vars=UPDATE, file=UPDATE)
    assert jobs.task("vars")["Env"] == {"VALUE": "later"}
    assert jobs.live("file")["TaskGroups"][0]["Meta"] == {"motd": "two"}

    jobs.change("vars", hcl2={"vars": {**variables, "text": late("later")}})
    jobs.apply(vars=UPDATE)
    assert jobs.live("vars")["Version"] == 1


@pytest.mark.both_clis
def test_bad_jobspecs_fail_the_plan(jobs):
    jobs.declare("syntax", 'job "a" {\n  type = \n}')
    jobs.declare("undeclared", idle("a"), hcl2={"vars": {"colour": "red"}})
    jobs.declare("fs", idle("a", task=env('${file("x")}')))
    jobs.declare("json", '{"Job": {\n"ID": }}', json=True)
    jobs.declare("namespace", idle("a", job='namespace = "one"'), namespace="two")
    jobs.declare("wildcard", idle("a", job='namespace = "*"'))
    jobs.declare("invalid", idle("a", job="priority = 1000"))
    jobs.declare("unreadable", idle("a/plan"))
    jobs.declare("service", idle("a"), run_once=True)
    scaling = "scaling {\nmin = 1\nmax = 1\n}"
    jobs.declare("system", idle("a", type="system", group=scaling))
    jobs.terraform.try_plan().failed(
        ":2,10",
        "colour",
        "allow_fs",
        "line 2",
        'namespace is "two", but the jobspec says "one"',
        'namespace cannot be "*"',
        "priority must be between",
        "not read or stop it",
        "run_once needs a batch",
        "system job cannot have scaling",
    )


def test_one_jobspec_serves_several_namespaces(jobs, terraform, nomad, name):
    """The namespace and the pool are made in the same run, which is no refusal."""
    text = idle(name, job=f'node_pool = "{name}"')
    terraform.declare("resource", "nomad_namespace", "new", name=name)
    terraform.declare("resource", "nomad_node_pool", "new", name=name)
    after_pool = {"depends_on": ["nomad_node_pool.new"], "purge_on_destroy": True}
    jobs.declare("here", text, **after_pool)
    jobs.declare("there", text, namespace=Expression("nomad_namespace.new.name"), **after_pool)
    created = ["nomad_namespace.new", "nomad_node_pool.new", "nomad_job.here", "nomad_job.there"]
    terraform.apply(dict.fromkeys(created, CREATE))
    assert nomad.get("/v1/job/{}", name, namespace=name)["NodePool"] == name
    assert (jobs.state("here")["namespace"], jobs.state("there")["namespace"]) == ("default", name)
    terraform.resource("nomad_job", "there").verify_import(f"{name}@{name}", UPDATE)

    jobs.change("here", namespace="default")
    jobs.change("there", namespace=None)
    jobs.plan(there=REPLACE)


def test_write_only_variables_stay_out_of_state_plan_and_submission(jobs, terraform, nomad):
    terraform.write('variable "secret" {\n  ephemeral = true\n}')
    parts = {
        "top": 'variable "secret" {}\nvariable "plain" {}',
        "job": 'constraint {\nattribute = "${meta.x}"\noperator = "!="\nvalue = var.secret\n}',
        "group": "meta = { secret = var.secret }",
        "task": "meta = { secret = var.secret }\n" + env("${var.secret}"),
    }
    hcl2 = {"vars": {"plain": "shown"}, "vars_wo": {"secret": Expression("var.secret")}}
    jobs.declare("pinned", idle(jobs.id("pinned"), **parts), hcl2={**hcl2, "vars_wo_version": 1})
    jobs.declare("counted", idle(jobs.id("counted"), **parts), hcl2=hcl2)
    terraform.environment["TF_VAR_secret"] = "hush-one"
    jobs.create()
    assert jobs.task("pinned")["Env"] == {"VALUE": "hush-one"}
    state = jobs.state("pinned")
    assert (state["constraints"], state["task_groups"][0]["meta"]) == (None, None)

    terraform.environment["TF_VAR_secret"] = "hush-two"
    jobs.plan(counted=UPDATE)
    jobs.change("pinned", hcl2={**hcl2, "vars_wo_version": 2})
    planned = terraform.planned()
    assert planned["nomad_job.pinned"]["after_unknown"]["task_groups"] is True
    run = jobs.apply(pinned=UPDATE, counted=UPDATE)
    assert jobs.task("pinned")["Env"] == jobs.task("counted")["Env"] == {"VALUE": "hush-two"}
    submission = nomad.get("/v1/job/{}/submission", jobs.id("pinned"), version=1)
    assert submission["VariableFlags"] == {"plain": "shown"}

    jobs.edit("pinned")
    restored = jobs.apply(pinned=UPDATE)
    imported = terraform.resource("nomad_job", "pinned").verify_import(jobs.id("pinned"), UPDATE)
    seen = [json.dumps([planned, submission, imported, terraform.stored()]), run.output]
    assert "hush" not in "".join(seen) + restored.output


@pytest.mark.launched  # the zip has its own copy of the grammar
def test_only_a_new_job_is_planned_without_a_cluster(jobs, terraform, nomad):
    jobs.declare("web", idle(jobs.id("web")))
    terraform.environment["NOMAD_ADDR"] = f"unix://{nomad.folder}/absent"
    assert "The job was not checked" in jobs.plan(web=CREATE).warnings

    jobs.declare("braces", 'job "x" { grup {{{')
    secret = {"vars_wo": {"a": "hush-hush"}}
    jobs.declare("comma", 'variable "a" {\ndefault = ["hush-hush" 1]\n}\njob "x" {}', hcl2=secret)
    errors = ("line 1, column 18", "line 2, column 24")
    assert "hush" not in terraform.try_plan().failed(*errors).errors
    terraform.declare("provider", "nomad", address=late(nomad.address))
    terraform.try_plan().failed(*errors)
    terraform.remove("provider", "nomad")


def test_jobs_share_a_variable_file(jobs, terraform, nomad):
    def declare(shared):
        for key in ("web", "db"):
            text = idle(jobs.id(key), top=f'variable "{key}" {{}}', task=env(f"${{var.{key}}}"))
            hcl2 = {"var_files": [shared, '{"other": 1}'], "vars": {"more": "2"}, "strict": False}
            jobs.declare(key, text, hcl2=hcl2)

    declare('web = "one"\ndb = "private"')
    jobs.create()
    assert jobs.task("web")["Env"] == {"VALUE": "one"}
    stored = nomad.get("/v1/job/{}/submission", jobs.id("web"), version=0)
    assert (stored["Variables"].strip(), stored["VariableFlags"] or {}) == ('web = "one"', {})
    declare('web = "one"\ndb = "changed"')
    jobs.plan(db=UPDATE)


@pytest.mark.slow
def test_a_job_is_not_registered_before_its_csi_volume(jobs, terraform, proxy, csi_root, name):
    terraform.use(proxy)
    jobs.declare("web", jobspec(jobs.id("web"), group=CLAIM.replace("SOURCE", name)))
    terraform.try_apply().failed(f'has no CSI volume "{name}"', "depends_on")
    assert proxy.seen("PUT /v1/jobs") == []

    proxy.requests.clear()
    applying = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: len(proxy.seen(f"GET /v1/volume/csi/{name}")) > 1, "the provider to wait")
    modes = {"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}
    volume = {"ID": name, "Name": name, "PluginID": "hostpath", "RequestedCapabilities": [modes]}
    proxy.put("/v1/volume/csi/{}/create", name, body={"Volumes": [volume]})
    terraform.finish(applying).succeeded()
    wait_for(lambda: jobs.allocations("web"), "the job to be placed")
    terraform.assert_settled()


@pytest.mark.both_clis
def test_another_spelling_beside_a_value_that_becomes_sensitive_or_unknown(jobs, terraform):
    """The plan during apply is the same call for both, and has to agree with each first plan."""

    def declare(key, value, job="", file='other = "x"'):
        top = 'variable "value" {}\nvariable "other" {}'
        text = idle(jobs.id(key), top=top, job=job, task=env("${var.value}"))
        jobs.declare(key, text, hcl2={"vars": {"value": value}, "var_files": [file]})

    values = {"marked": Expression('sensitive("one")'), "same": late("one"), "other": late("two")}
    for key in (*values, "edited"):
        declare(key, "one")
    jobs.create()
    for key, value in values.items():
        declare(key, value, "all_at_once = false", 'other="x"')
    declare("edited", late("one"), "priority = 60")
    assert "priority = 60" in terraform.planned()["nomad_job.edited"]["after"]["jobspec"]
    terraform.try_apply().succeeded()
    assert [jobs.live(key)["Version"] for key in jobs.arguments] == [0, 0, 1, 1]
    assert jobs.task("other")["Env"] == {"VALUE": "two"}
    terraform.assert_settled()


def test_another_spelling_while_the_provider_block_is_unknown(jobs, terraform, nomad):
    for key in ("respelt", "edited"):
        jobs.declare(key, idle(jobs.id(key)))
    jobs.create()
    jobs.change("respelt", jobspec=idle(jobs.id("respelt"), job="all_at_once = false"))
    jobs.change("edited", jobspec=idle(jobs.id("edited"), job="priority = 60"))
    terraform.declare("provider", "nomad", address=late(nomad.address))
    terraform.try_apply().succeeded()
    assert [jobs.live(key)["Version"] for key in ("respelt", "edited")] == [0, 1]
    terraform.assert_settled()
