"""Changes that make it another job."""

import pytest

from acceptance.support import CREATE, DELETE, REPLACE, UPDATE, late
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
def test_an_update_makes_the_swap_that_its_plan_could_not_see(jobs, terraform):
    for key in ("id", "type", "same"):
        jobs.declare(key, idle(jobs.id(key)))
    jobs.create()
    jobs.change("id", jobspec=late(idle(jobs.id("id2"))))
    jobs.change("type", jobspec=late(idle(jobs.id("type"), type="batch")))
    jobs.change("same", jobspec=late(idle(jobs.id("same"), job="all_at_once = false")))
    assert all(
        change["after_unknown"]["id"]
        for address, change in terraform.planned().items()
        if address.startswith("nomad_job")
    )
    jobs.apply(id=UPDATE, type=UPDATE, same=UPDATE)
    assert (jobs.live("id")["Stop"], jobs.state("id")["id"]) == (True, jobs.id("id2"))
    assert (jobs.live("type")["Type"], jobs.live("type")["Stop"]) == ("batch", False)
    assert jobs.live("same")["Version"] == 0


@pytest.mark.both_clis
def test_the_old_instance_does_not_stop_the_new_one(jobs):
    lifecycle = {"create_before_destroy": True}
    jobs.declare("early", jobspec(jobs.id("early")), lifecycle=lifecycle, detach=False)
    jobs.declare("old", idle(jobs.id("renamed")), purge_on_destroy=True, detach=False)
    jobs.create()
    running = jobs.running("early")
    jobs.remove("old")
    jobs.declare("new", idle(jobs.id("renamed"), task=env("new")))
    jobs.apply("-replace=nomad_job.early", early=REPLACE, old=DELETE, new=CREATE)
    assert jobs.running("early") == running
    assert not jobs.live("renamed")["Stop"]


@pytest.mark.parametrize("count", [1, 0])
def test_a_running_job_of_another_kind_is_never_stopped_unasked(jobs, terraform, nomad, count):
    nomad.run_job(jobspec(jobs.id("taken"), count=count))
    status = "running" if count else "dead"
    wait_for(lambda: jobs.live("taken")["Status"] == status, f"the job to be {status}")
    jobs.declare("taken", idle(jobs.id("taken"), type="batch"))
    jobs.declare("kept", idle(jobs.id("kept")), deregister_on_destroy=False)
    run = terraform.try_apply().failed("Another kind of job is running", "nomad job stop")
    assert "A service job with this ID is already running" in run.warnings
    assert not jobs.live("taken")["Stop"]

    nomad.cli("job", "stop", "-detach", jobs.id("taken"))
    jobs.change("kept", jobspec=idle(jobs.id("kept"), type="batch"))
    terraform.try_plan().failed("deregister_on_destroy = false forbids")
    jobs.change("kept", deregister_on_destroy=True)
    jobs.apply(taken=CREATE, kept=UPDATE)
    assert jobs.live("taken")["Type"] == jobs.live("kept")["Type"] == "batch"
