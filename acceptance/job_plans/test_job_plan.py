"""The counts of `nomad_job_plan` and of the warning, compared with what the apply then does."""

import json
import re

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import NOWHERE, env, idle, jobspec
from tools.dev_agent import Agent, wait_for
from tools.dev_agent.second_client import second_client

NEW = {"task": env("hush")}
IN_PLACE = {"group": 'constraint {\nattribute = "${attr.kernel.name}"\noperator = "is_set"\n}'}
DONE = {"script": "true"}
HUGE = {"memory": 999_999}
SYSTEM, SYSBATCH, BATCH = ({"type": name} for name in ("system", "sysbatch", "batch"))
QUICK = 'update {\nmin_healthy_time = "10ms"\nstagger = "1s"\n}'
PERIODIC = {**BATCH, "job": 'periodic {\ncron = "0 0 1 1 *"\n}'}
CANARY = {"count": 2, "update": "canary = 1\nauto_promote = true"}
WORDS = {
    "start": "to start",
    "restart": "to restart",
    "update_in_place": "to update in place",
    "stop": "to stop",
    "canaries": "to start as canaries",
    "unplaced": "that cannot be placed",
}
#: The job before, the edit, and the counts that are not zero.
COMMON = {
    "rolling": ({"count": 2}, {**NEW, "count": 3}, {"restart": 2, "start": 1}),
    "system": ({**SYSTEM, "job": QUICK}, NEW, {"restart": 1}),
    "periodic": (PERIODIC, NEW, {}),
}
RARER = {
    "canary": (CANARY, NEW, {"restart": 2, "canaries": 1}),
    "in-place": ({"count": 2}, IN_PLACE, {"update_in_place": 2}),
    "fewer": ({"count": 3}, {**NEW, "count": 2}, {"restart": 2, "stop": 1}),
    "zero": ({}, {"count": 0}, {"stop": 1}),
    "huge": ({}, HUGE, {"unplaced": 1}),
    "batch": (BATCH, NEW, {"restart": 1}),
    "batch-done": ({**BATCH, **DONE}, NEW, {"start": 1}),
    "batch-fewer": ({**BATCH, **DONE, "count": 2}, {"count": 0}, {}),
    "system-in-place": ({**SYSTEM, "job": QUICK}, IN_PLACE, {"update_in_place": 1}),
    "system-huge": ({**SYSTEM, "job": QUICK}, HUGE, {"stop": 1, "unplaced": 1}),
    "system-nowhere": ({**SYSTEM, "job": QUICK}, {"group": NOWHERE}, {"stop": 1, "unplaced": 1}),
    "sysbatch": (SYSBATCH, NEW, {"restart": 1}),
    "sysbatch-nowhere": (SYSBATCH, {"group": NOWHERE}, {"stop": 1, "unplaced": 1}),
    "sysbatch-done": ({**SYSBATCH, **DONE}, NEW, {"start": 1}),
    "sysbatch-done-in-place": ({**SYSBATCH, **DONE}, IN_PLACE, {}),
    "other-type": ({}, BATCH, {"stop": 1, "start": 1}),
}
SECOND = 'constraint {\nattribute = "${node.unique.name}"\nvalue = "second"\n}'
ON_TWO_NODES = {
    "system": ({**SYSTEM, "job": QUICK}, NEW, {"restart": 2}),
    "sysbatch": (SYSBATCH, NEW, {"restart": 2}),
    "narrower": ({**SYSTEM, "job": QUICK}, {**NEW, "group": SECOND}, {"restart": 1, "stop": 1}),
    "wider": (
        {**SYSTEM, "job": QUICK, "group": SECOND},
        {"group": ""},
        {"update_in_place": 1, "start": 1},
    ),
}


def dry_runs(terraform):
    """Plan, and return the run and what each data source gave, as a policy tool would find it."""
    run = terraform.plan("-out=saved")
    shown = json.loads(terraform.run("show", "-json", "saved").succeeded().output)
    found = shown["prior_state"]["values"]["root_module"]["resources"]
    return run, {each["name"]: each["values"] for each in found if each["mode"] == "data"}


def counts(result):
    return {name: n for name, n in result["groups"]["main"].items() if name in WORDS and n}


def check(jobs, terraform, agent, cases):
    def declare(key, parts):
        text = jobspec(jobs.id(key), **parts)
        jobs.declare(key, text)
        terraform.declare("data", "nomad_job_plan", key, jobspec=text)

    def allocations(key):
        return {a["ID"]: a for a in agent.get("/v1/job/{}/allocations", jobs.id(key))}

    def has_settled(key):
        end = "complete" if cases[key][0].get("script") else "running"
        statuses = [a["ClientStatus"] for a in allocations(key).values()]
        deployment = agent.get("/v1/job/{}/deployment", jobs.id(key)) or {"Status": "successful"}
        expected = [end] * counts(first[key]).get("start", 0)
        return statuses == expected and deployment["Status"] == "successful"

    for key, (parts, _, _) in cases.items():
        declare(key, parts)
    _, first = dry_runs(terraform)
    assert {result["change"] for result in first.values()} == {"create"}
    assert agent.find("/v1/job/{}", jobs.id("system")) is None
    terraform.try_apply("saved").succeeded()
    wait_for(lambda: all(map(has_settled, cases)), "the allocations that the plan counted")

    before = {key: allocations(key) for key in cases}
    for key, (parts, edit, _) in cases.items():
        declare(key, parts | edit)
    run, results = dry_runs(terraform)
    assert {key: counts(results[key]) for key in cases} == {k: c[2] for k, c in cases.items()}
    for key, (_, _, expected) in cases.items():
        if expected.keys() & {"restart", "stop", "canaries"}:
            told = run.warnings.split(f'ob "{jobs.id(key)}":')[1].split('ob "')[0]
            said = {name for name, n in expected.items() if f"{n} {WORDS[name]}" in told}
            assert said == set(expected) or "purged" in told, told
        assert bool(results[key]["groups"]["main"]["unplaced_reason"]) == ("unplaced" in expected)
        assert not re.search("hush|plan9", json.dumps(results[key]["groups"]) + run.warnings)
    terraform.try_apply("saved").succeeded()
    if "narrower" in cases:  # Nomad stalls if it begins with the node that the job leaves
        agent.cli("job", "eval", "-detach", jobs.id("narrower"))

    def what_happened(key):
        now, old = allocations(key), before[key]
        ran = {id for id, a in old.items() if a["ClientStatus"] == "running"}
        runs = {id for id in ran if id in now and now[id]["DesiredStatus"] == "run"}
        updated = [id for id in runs if now[id]["JobVersion"] != old[id]["JobVersion"]]
        return len(now.keys() - old.keys()), len(ran - runs), len(updated)

    for key in cases:
        group = results[key]["groups"]["main"]
        new, ended = group["start"] + group["restart"], group["stop"] + group["restart"]
        expected = new, ended, group["update_in_place"]
        wait_for(lambda k=key, e=expected: what_happened(k) == e, f"{key} to do as planned")
    return results


@pytest.mark.core
def test_the_counts_are_what_the_apply_does(jobs, terraform, nomad):
    results = check(jobs, terraform, nomad, COMMON)
    assert (results["rolling"]["change"], results["rolling"]["fields"]) == (
        "update",
        ['group "main" > Count', 'group "main" > task "app" > Env > VALUE'],
    )


@pytest.mark.slow
def test_the_counts_of_every_type_of_job(jobs, terraform, nomad):
    check(jobs, terraform, nomad, RARER)


@pytest.mark.slow
def test_the_counts_on_two_nodes(jobs, terraform, nomad):
    with Agent() as agent, second_client(agent):
        terraform.use(agent)
        check(jobs, terraform, agent, ON_TWO_NODES)
        terraform.tear_down()
    terraform.use(nomad)


@pytest.mark.slow
@pytest.mark.both_clis
def test_it_sees_no_change_where_the_resource_sees_none(jobs, terraform, nomad, namespace):
    def declare(key, text, **arguments):
        jobs.declare(key, text, **arguments)
        terraform.declare("data", "nomad_job_plan", key, jobspec=text, **arguments)

    def scaled(count):
        parts = {"group": "scaling {\nmin = 0\nmax = 9\n}", "job": 'datacenters = ["none"]'}
        return jobspec(jobs.id("scaled"), count=count, update="max_parallel = 0", **parts)

    def changes(results):
        return {key: result["fields"] for key, result in results.items() if result["fields"]}

    uses = {"top": 'variable "v" {}', "task": env("${var.v}")}
    declare("vars", idle(jobs.id("vars"), **uses), hcl2={"vars": {"v": "one"}})
    declare("scaled", scaled(1))
    terraform.write('variable "secret" { default = "hush-hush" }')
    secret = {"vars_wo": {"v": "hush-hush"}}
    declare("secret", idle(jobs.id("secret"), top=uses["top"], task=uses["task"]), hcl2=secret)
    terraform.write("one", "motd")
    parts = {"count": 2, "update": "max_parallel = 3", "task": env('${file("motd")}')}
    reader = jobspec(jobs.id("file"), **parts)
    declare("file", reader, namespace=namespace, hcl2={"allow_fs": True})
    document = nomad.cli("job", "run", "-output", "-", input=idle(jobs.id("json"))).stdout
    declare("json", document, json=True)
    jobs.create()
    assert "hush" not in json.dumps(terraform.stored())
    jobs.scale("scaled", 4)
    run, results = dry_runs(terraform)
    assert (run.actions, changes(results)) == ({}, {})
    assert {result["change"] for result in results.values()} == {"none"}
    assert results["file"]["namespace"] == namespace
    assert "max parallel" in results["file"]["warnings"][0]

    declare("vars", idle(jobs.id("vars"), **uses), hcl2={"vars": {"v": "two"}})
    declare("scaled", scaled(2))
    terraform.write("two", "motd")
    run, results = dry_runs(terraform)
    assert run.actions == jobs.addressed(dict.fromkeys(changes(results), UPDATE))
    assert changes(results).keys() == {"vars", "scaled", "file"}

    terraform.declare("data", "nomad_job_plan", "early", jobspec=idle("a"), namespace="absent")
    terraform.try_plan().failed("nonexistent namespace", "depends_on")
    terraform.remove("data", "nomad_job_plan", "early")
    terraform.environment["NOMAD_TOKEN"] = nomad.new_token('namespace "*" { policy = "read" }')
    terraform.try_plan().failed("plan-job")
    terraform.use(nomad)


@pytest.mark.example("data-sources/nomad_job_plan")
def test_a_restart_of_the_database_needs_approval(example):
    terraform = example()
    file = terraform.folder / "database.nomad.hcl"
    file.write_text(file.read_text().replace("3600", "7200"))
    terraform.try_plan().failed("This change restarts the database.")
    assert terraform.plan("-var=approved=true").actions == {"nomad_job.database": UPDATE}
