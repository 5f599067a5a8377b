"""A destroy that succeeds has removed the object, and one with nothing at stake is not refused."""

import json

import pytest

from acceptance.reference.acl.objects import RULES
from acceptance.renaming.ordering import unknown
from acceptance.support import CREATE, NO_CHANGE, REPLACE, UPDATE, Expression, late
from acceptance.support.jobspecs import env, idle, jobspec
from acceptance.support.witness import PATHS
from acceptance.volume_safety.support import (
    CONTEXT,
    CSI,
    CSI_PATH,
    HOST,
    REGISTRATION,
    claim,
    csi_arguments,
    host_arguments,
    new_disk,
)
from tools.dev_agent import Agent, wait_for
from tools.fault_proxy import Answer, Edited

JOB, POLICY, VARIABLE = (PATHS[f"nomad_{name}"] for name in ("job", "acl_policy", "variable"))
YEARLY = 'periodic {\ncron = "0 0 1 1 *"\n}'
DENIED = Answer(403, "Permission denied")


def policy(label, name, more=""):
    arguments = f"name = {json.dumps(name)}\nrules_hcl = {json.dumps(RULES)}\n{more}"
    return f'resource "nomad_acl_policy" "{label}" {{\n{arguments}\n}}\n'


def lock_and_release(nomad, path):
    variable = nomad.get(VARIABLE, path)
    body = {"Items": variable["Items"], "Lock": {"TTL": "10m"}}
    lock = nomad.put(VARIABLE, path, body=body, **{"lock-acquire": ""})["Lock"]
    nomad.put(VARIABLE, path, body={"Lock": lock}, **{"lock-release": ""})


@pytest.mark.both_clis
@pytest.mark.launched
@pytest.mark.parametrize("block", ['provider "nomad" {}', pytest.param("", marks=pytest.mark.slow)])
def test_a_test_whose_steps_plan_and_apply_the_same_objects(terraform, proxy, name, block):
    terraform.use(proxy)
    terraform.write(
        'variable "text" {}\n'
        + policy("it", name, "description = var.text")
        + f'resource "nomad_job" "it" {{\njobspec = {json.dumps(idle(name))}\n}}\n'
    )
    steps = [("a", "plan"), ("b", "plan"), ("a", "apply"), ("b", "plan"), ("c", "apply")]
    runs = (
        f'run "step_{i}" {{\ncommand = {command}\nvariables {{ text = "{text}" }}\n}}\n'
        for i, (text, command) in enumerate(steps)
    )
    terraform.write(f"{block}\n{''.join(runs)}", "steps.tftest.hcl")
    terraform.run("test", "-no-color").succeeded()
    assert (proxy.find(POLICY, name), proxy.get(JOB, name)["Stop"]) == (None, True)
    assert len(proxy.seen("DELETE .*")) == 2


@pytest.mark.slow
def test_a_job_moves_to_another_cluster_that_has_one_of_its_name(terraform, nomad, name):
    with Agent() as other:
        settings = {"address": other.address, "secret_id": other.token}
        terraform.declare("provider", "nomad", alias="other", **settings)
        terraform.declare("resource", "nomad_job", "here", jobspec=idle(name))
        terraform.try_apply().succeeded()
        other.run_job(idle(name))

        terraform.remove("resource", "nomad_job", "here")
        terraform.declare(
            "resource", "nomad_job", "there", jobspec=idle(name), provider="nomad.other"
        )
        terraform.try_apply().succeeded()
        assert (nomad.get(JOB, name)["Stop"], other.get(JOB, name)["Stop"]) == (True, False)
        terraform.try_apply("-destroy").succeeded()


def test_harmless_activity_after_the_plan(terraform, nomad, name):
    secret, periodic = f"{name}-secret", f"{name}-periodic"
    terraform.declare("resource", "nomad_job", "evaluated", jobspec=idle(name))
    scheduled = idle(periodic, type="batch", job=YEARLY)
    terraform.declare("resource", "nomad_job", "scaled", jobspec=scheduled)
    terraform.declare("resource", "nomad_variable", "plain", path=name, items={"a": "1"})
    hidden = {"items_wo": '{"a": "1"}', "items_wo_version": 1}
    terraform.declare("resource", "nomad_variable", "secret", path=secret, **hidden)
    terraform.try_apply().succeeded()

    for path in (name, secret):  # after the plan, this would look like another block's takeover
        lock_and_release(nomad, path)
    terraform.plan("-destroy", "-out=saved")
    nomad.put(f"{JOB}/evaluate", name, body={"JobID": name})
    nomad.put(f"{JOB}/scale", periodic, body={"Count": 1, "Target": {"Group": "main"}})
    terraform.run("apply", "-json", "saved").succeeded()
    assert [nomad.get(JOB, job)["Stop"] for job in (name, periodic)] == [True, True]
    assert [nomad.find(VARIABLE, path) for path in (name, secret)] == [None, None]


@pytest.mark.slow
@pytest.mark.needs_root
def test_claims_that_come_and_go_after_the_plan(terraform, nomad, csi_root, name):
    registered = f"{name}-registered"
    terraform.declare("resource", CSI, "it", **csi_arguments(name))
    disk = {"external_id": new_disk(csi_root, registered), "context": CONTEXT}
    terraform.declare("resource", REGISTRATION, "it", **csi_arguments(registered, **disk))
    terraform.try_apply().succeeded()

    terraform.plan("-destroy", "-out=saved")
    for job in [claim(nomad, volume) for volume in (name, registered)]:
        nomad.delete(JOB, job)
    for volume in (name, registered):
        wait_for(lambda v=volume: not nomad.get(CSI_PATH, v)["WriteAllocs"], "the claim to end")
    terraform.run("apply", "-json", "saved").succeeded()
    assert [nomad.find(CSI_PATH, volume) for volume in (name, registered)] == [None, None]


@pytest.mark.slow
def test_a_hotfix_whose_evaluation_was_collected(terraform, nomad, name):
    job = terraform.resource("nomad_job", purge_on_destroy=True)
    job.apply(CREATE, jobspec=idle(name))
    job.plan(REPLACE, "-out=saved", f"-replace={job.address}")
    nomad.run_job(idle(name, task=env("hotfix")))

    def collected():
        nomad.put("/v1/system/gc")
        return not nomad.get(f"{JOB}/evaluations", name)

    wait_for(collected, "Nomad to collect the evaluations")
    run = terraform.run("apply", "-json", "saved")
    assert nomad.get(JOB, name)["TaskGroups"][0]["Tasks"][0]["Env"] == {"VALUE": "hotfix"}
    run.failed("changed after the plan")


@pytest.mark.slow
@pytest.mark.parametrize("purge", [False, True])
def test_a_child_whose_stop_fails_once(terraform, proxy, name, purge):
    terraform.use(proxy)
    job = terraform.resource("nomad_job", stop_children_on_destroy=True, purge_on_destroy=purge)
    job.apply(CREATE, jobspec=jobspec(name, type="batch", job="parameterized {}"))
    child = proxy.put(f"{JOB}/dispatch", name, body={})["DispatchedJobID"]

    proxy.inject(DENIED, "DELETE /v1/job/.*dispatch.*")
    terraform.try_apply("-destroy").failed()
    terraform.destroy()
    assert (proxy.find(JOB, child) or {"Stop": True})["Stop"]


@pytest.mark.slow
def test_a_job_that_ci_deploys_is_removed_while_the_address_is_unknown(terraform, nomad, name):
    terraform.declare("provider", "nomad", address=unknown(terraform, nomad.address))
    ignoring = {"ignore_changes": ["jobspec"]}
    terraform.declare("resource", "nomad_job", "it", jobspec=idle(name), lifecycle=ignoring)
    terraform.try_apply().succeeded()
    nomad.run_job(idle(name, task=env("deployed by CI")))

    terraform.declare("provider", "nomad", address=unknown(terraform, nomad.address))
    terraform.remove("resource", "nomad_job", "it")
    terraform.try_apply().succeeded()
    assert nomad.get(JOB, name)["Stop"]


@pytest.mark.slow
@pytest.mark.parametrize("then", ["apply", "destroy"])
def test_an_update_to_a_new_id_that_cannot_stop_the_old_job(terraform, proxy, name, then):
    terraform.use(proxy)
    job, new = terraform.resource("nomad_job"), f"{name}-new"
    job.apply(CREATE, jobspec=idle(name))
    proxy.inject(DENIED, "DELETE /v1/job/.*")
    job.apply_fails(UPDATE, "turned out to be another job", jobspec=late(idle(new)))
    job.apply_fails(UPDATE, "Permission denied", flags=["-refresh=false"])
    assert (job.state["id"], proxy.get(JOB, name)["Stop"]) == (new, False)

    if then == "apply":
        assert "The previous job will be destroyed" in job.apply(UPDATE).warnings
    else:
        terraform.destroy()
    assert [proxy.get(JOB, each)["Stop"] for each in (name, new)] == [True, then == "destroy"]


def test_an_overwritten_secret_is_reported_until_it_is_reset(terraform, nomad, name):
    variable, warning = terraform.resource("nomad_variable"), "written outside Terraform"
    variable.configure(path=name, items_wo='{"a": "1"}', items_wo_version=1)
    terraform.try_apply().succeeded()
    lock_and_release(nomad, name)
    assert warning not in variable.plan(NO_CHANGE).warnings

    nomad.put(VARIABLE, name, body={"Items": {"a": "theirs"}})
    for _ in range(2):
        assert warning in terraform.try_apply().succeeded().warnings
    variable.configure(path=name, items_wo='{"a": "1"}', items_wo_version=2)
    terraform.try_apply().succeeded()
    assert warning not in variable.plan(NO_CHANGE).warnings
    assert nomad.get(VARIABLE, name)["Items"] == {"a": "1"}


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_volume_goes_while_one_with_another_prefix_comes(terraform, nomad, csi_root, name):
    def declare(label):
        own = Expression(f'"{name}-{label}-${{terraform_data.late_{label}.id}}"')
        terraform.declare("resource", "terraform_data", f"late_{label}")
        terraform.declare("resource", CSI, label, **csi_arguments(own))
        terraform.declare("resource", HOST, label, **host_arguments(own))

    declare("a")
    terraform.try_apply().succeeded()
    for type_name in (CSI, HOST):
        terraform.remove("resource", type_name, "a")
    declare("b")
    terraform.plan("-destroy")
    terraform.try_apply().succeeded()
    for kind in ("csi", "host"):
        (volume,) = (v for v in nomad.get("/v1/volumes", type=kind) if name in v["Name"])
        assert volume["Name"].startswith(f"{name}-b-")


@pytest.mark.slow
def test_a_variable_moves_to_a_namespace_that_another_block_makes(terraform, nomad, name):
    variable = terraform.resource("nomad_variable", path=name, items={"a": "1"})
    variable.apply(CREATE)
    terraform.declare("provider", "nomad", alias="admin")
    terraform.declare("resource", "nomad_namespace", "it", name=name, provider="nomad.admin")
    variable.configure(namespace=Expression("nomad_namespace.it.name"))
    # This block cannot know that the namespace is coming, and would delete the variable first.
    terraform.try_plan().failed("The namespace does not exist", "create that first")
    terraform.try_apply("-target=nomad_namespace.it").succeeded()
    terraform.apply({variable.address: REPLACE})
    assert nomad.get(VARIABLE, name, namespace=name)["Items"] == {"a": "1"}


@pytest.mark.slow
@pytest.mark.both_clis
def test_one_of_two_resources_in_a_module_instance(terraform, nomad, name):
    def write_module(count):
        twins = policy("staying", name) + policy("twin", name, f"count = {count}")
        terraform.write(twins, "twins/main.tf")

    (terraform.folder / "twins").mkdir()
    write_module(1)
    terraform.declare("module", "twins", source="./twins", count=1)
    terraform.run("get").succeeded()
    terraform.try_apply().succeeded()
    twin = "module.twins[0].nomad_acl_policy.twin[0]"

    write_module(0)
    terraform.try_apply().failed("another resource manages it", "terraform state rm 'ADDRESS'")
    terraform.try_plan("-destroy").failed("terraform destroy -refresh=false")
    assert len(terraform.plan("-destroy", "-refresh=false").actions) == 2
    terraform.run("state", "rm", twin).succeeded()
    terraform.assert_settled()
    assert nomad.find(POLICY, name)
    terraform.destroy()


@pytest.mark.slow
def test_a_purge_waits_for_the_scheduler(terraform, proxy, name):
    terraform.use(proxy)
    terraform.declare("resource", "nomad_job", "it", jobspec=idle(name), purge_on_destroy=True)
    terraform.try_apply().succeeded()
    busy = Edited(lambda evaluations: evaluations[0].update(Status="pending"))
    proxy.inject(busy, "GET /v1/job/.*/evaluations")
    proxy.requests.clear()
    terraform.destroy()
    sent = proxy.seen("GET /v1/job/.*/evaluations|DELETE .*")
    assert [request.method for request in sent] == ["GET", "GET", "DELETE"]
