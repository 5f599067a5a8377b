"""Changes that make it another job."""

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import env, idle, jobspec
from tools.dev_agent import wait_for

PERIODIC = 'periodic {\ncron = "0 0 1 1 *"\n}'
KINDS = {
    "type": ({}, {"type": "batch"}),
    "periodic": ({"type": "batch"}, {"type": "batch", "job": PERIODIC}),
    "parameterized": ({"type": "batch", "job": "parameterized {}"}, {"type": "batch"}),
}


@pytest.mark.core
@pytest.mark.both_clis
def test_what_replaces(jobs, nomad, namespace):
    for key in ("id", "kept", "namespace"):
        jobs.declare(key, idle(jobs.id(key)), deregister_on_id_change=key != "kept")
    for key, (before, _) in KINDS.items():
        jobs.declare(key, jobspec(jobs.id(key), count=int(key == "type"), **before))
    jobs.create()

    jobs.change("id", jobspec=idle(jobs.id("id2")))
    jobs.change("kept", jobspec=idle(jobs.id("kept2")))
    jobs.change("namespace", jobspec=idle(jobs.id("namespace"), job=f'namespace = "{namespace}"'))
    for key, (_, after) in KINDS.items():
        jobs.change(key, jobspec=idle(jobs.id(key), **after))
    run = jobs.apply(kept=UPDATE, id=REPLACE, namespace=REPLACE, **dict.fromkeys(KINDS, REPLACE))
    assert "cannot turn a service job into a batch job" in run.warnings
    stopped = {key: jobs.live(key)["Stop"] for key in ("id", "id2", "kept", "kept2", "namespace")}
    assert stopped == {"id": True, "id2": False, "kept": False, "kept2": False, "namespace": True}
    assert jobs.state("kept")["id"] == jobs.id("kept2")
    assert not nomad.get("/v1/job/{}", jobs.id("namespace"), namespace=namespace)["Stop"]
    assert jobs.live("type")["Type"] == "batch"
    assert not nomad.live_allocations(jobs.id("type"))
    assert jobs.live("periodic")["Periodic"]
    assert not jobs.live("parameterized")["ParameterizedJob"]


@pytest.mark.both_clis
def test_an_unknown_jobspec_keeps_its_name_or_fails_before_any_change(jobs, terraform):
    variable = {"top": 'variable "value" {}', "task": env("${var.value}")}
    for key in ("id", "always", "type", "same"):
        jobs.declare(key, idle(jobs.id(key)))
    jobs.declare("vars", idle(jobs.id("vars"), **variable), hcl2={"vars": {"value": "one"}})
    jobs.create()
    jobs.change("id", jobspec=late(idle(jobs.id("id2"))))
    jobs.change("always", jobspec=late(idle(jobs.id("always2"))))
    jobs.change("type", jobspec=late(idle(jobs.id("type"), type="batch")))
    jobs.change("same", jobspec=late(idle(jobs.id("same"), job="all_at_once = false")))
    jobs.change("vars", hcl2={"vars": {"value": late("two")}})
    planned = terraform.planned()
    for key in jobs.arguments:
        after = planned[f"nomad_job.{key}"]["after"]
        assert (after["id"], after["name"], after["namespace"]) == (*[jobs.id(key)] * 2, "default")

    run = terraform.try_apply().failed("has turned out to be another job", "Nothing was changed")
    assert run.errors.count("Apply again") == 2
    assert [(jobs.live(key)["Version"], jobs.live(key)["Stop"]) for key in ("id", "always")] == [
        (0, False)
    ] * 2
    assert (jobs.live("type")["Type"], jobs.live("type")["Stop"]) == ("batch", False)
    assert (jobs.live("same")["Version"], jobs.task("vars")["Env"]) == (0, {"VALUE": "two"})

    jobs.change("id", jobspec=idle(jobs.id("id2")))
    jobs.change("always", jobspec=late(idle(jobs.id("always2"), task=env("still unknown"))))
    terraform.try_apply().succeeded()
    for key in ("id", "always"):
        assert (jobs.live(key)["Stop"], jobs.state(key)["id"]) == (True, jobs.id(f"{key}2"))
    terraform.assert_settled()


@pytest.mark.both_clis
def test_the_old_instance_does_not_stop_the_new_one(jobs):
    lifecycle = {"create_before_destroy": True}
    jobs.declare("early", jobspec(jobs.id("early")), lifecycle=lifecycle, detach=False)
    jobs.create()
    running = jobs.running("early")
    jobs.apply("-replace=nomad_job.early", early=REPLACE)
    assert jobs.running("early") == running
    # The takeover's repeated datacenter shows nowhere.
    assert (jobs.live("early")["Version"], jobs.state("early")["datacenters"]) == (1, ["*"])
    jobs.terraform.resource("nomad_job", "early").verify_import(jobs.id("early"), UPDATE)


@pytest.mark.parametrize("count", [1, 0])
def test_a_running_job_of_another_kind_is_never_stopped_unasked(jobs, terraform, nomad, count):
    nomad.run_job(jobspec(jobs.id("taken"), count=count))
    status = "running" if count else "dead"
    wait_for(lambda: jobs.live("taken")["Status"] == status, f"the job to be {status}")
    jobs.declare("taken", idle(jobs.id("taken"), type="batch"))
    jobs.declare("kept", idle(jobs.id("kept")), deregister_on_destroy=False)
    run = terraform.try_apply().failed("Another kind of job is running", "nomad job stop")
    assert "A job of another kind is running" in run.warnings
    assert not jobs.live("taken")["Stop"]

    nomad.cli("job", "stop", "-detach", jobs.id("taken"))
    jobs.change("kept", jobspec=idle(jobs.id("kept"), type="batch"))
    terraform.try_plan().failed("deregister_on_destroy = false forbids")
    jobs.change("kept", deregister_on_destroy=True)
    jobs.apply(taken=CREATE, kept=UPDATE)
    assert jobs.live("taken")["Type"] == jobs.live("kept")["Type"] == "batch"
