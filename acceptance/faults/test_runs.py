"""After a fault, the state matches the cluster, or one more apply makes it so."""

import re

import pytest

from acceptance.support import CREATE, DELETE, UPDATE
from acceptance.support.jobspecs import env, idle
from nomad_provider.client.nomad import READ_SECONDS
from tools.fault_proxy import ALWAYS, HANG, LOSE_REPLY, RESET, Answer, Landed, RateLimit

JOB, POOL, VARIABLE = "nomad_job.it", "nomad_node_pool.it", "nomad_variable.it"
PAGE = "<html><head><title>Sign in</title></head><body>" + "<p>Welcome.</p>" * 500


@pytest.fixture
def declare(terraform, name):
    """Return a function that declares three objects, all named like a missing page."""

    def declare(value):
        object_id = f"{name}-404"
        terraform.declare("resource", "nomad_job", "it", jobspec=idle(object_id, task=env(value)))
        terraform.declare("resource", "nomad_node_pool", "it", name=object_id, description=value)
        terraform.declare("resource", "nomad_variable", "it", path=object_id, items={"a": value})
        return object_id

    return declare


def all_three(action):
    return dict.fromkeys((JOB, POOL, VARIABLE), action)


@pytest.mark.core
def test_an_apply_rides_out_passing_faults(terraform, proxy, declare):
    job_id = declare("first")
    passing = [Answer(429), Answer(502, PAGE), Answer(503), RESET, Answer(500, "No cluster leader")]
    writes = ("PUT /v1/jobs", "PUT /v1/node/pools", "PUT /v1/var/.*")
    faults = [proxy.inject(fault, request) for fault in passing for request in writes]
    faults += [proxy.inject(fault, "PUT /v1/jobs/parse") for fault in passing[:2]]
    assert terraform.apply(all_three(CREATE)).warnings == ""
    assert all(fault.hits for fault in faults)
    assert proxy.get("/v1/job/{}", job_id)["Version"] == 0


@pytest.mark.core
def test_a_write_whose_reply_is_lost_is_done_once(terraform, proxy, declare):
    for version, action in enumerate((CREATE, UPDATE)):
        job_id = declare(action)
        for request in ("PUT /v1/jobs", "PUT /v1/node/pools", "PUT /v1/var/.*"):
            proxy.inject(LOSE_REPLY, request)
        terraform.apply(all_three(action))
        assert proxy.get("/v1/job/{}", job_id)["Version"] == version
    assert len(proxy.seen("PUT /v1/jobs")) == 2
    for request in ("DELETE /v1/job/.*", "DELETE /v1/node/.*", "DELETE /v1/var/.*"):
        proxy.inject(LOSE_REPLY, request)
    assert terraform.destroy().actions == all_three(DELETE)
    assert proxy.get("/v1/job/{}", job_id)["Version"] == 2  # stopping makes a version too


def test_one_more_apply_settles_writes_that_landed_but_were_refused(terraform, proxy, declare):
    # The second create takes the job over, which makes a version. The second update makes none.
    for version, action in enumerate((CREATE, UPDATE), start=1):
        job_id = declare(action)
        for request in ("PUT /v1/jobs", "PUT /v1/node/pools", "PUT /v1/var/.*"):
            proxy.inject(Landed(Answer(500, PAGE)), request)
        terraform.try_apply().failed(proxy.address)
        terraform.try_apply().succeeded()
        assert proxy.get("/v1/job/{}", job_id)["Version"] == version
    terraform.assert_settled()


def test_nothing_leaves_the_state(terraform, proxy, declare):
    declare("first")
    terraform.try_apply().succeeded()

    def stored():  # without private state, where a refresh or a failed delete leaves notes
        resources = terraform.stored()["resources"]
        return [{**instance, "private": None} for r in resources for instance in r["instances"]]

    before = stored()

    def fails(*flags, cause):
        run = terraform.try_apply(*flags).failed(proxy.address, cause)
        assert len(run.errors) < 400 * len(before)
        assert stored() == before
        proxy.heal()

    for answer, cause in (
        (Answer(404, PAGE), "404 with HTML"),
        (Answer(200, PAGE), "200 with HTML"),
        (Answer(404, "404 page not found"), "page not found"),
        (Answer(200, '{"message": "ok"}'), "not from Nomad"),
    ):
        proxy.inject(answer, times=ALWAYS)
        fails("-refresh-only", cause=cause)
    proxy.inject(Answer(404, "404 page not found"), "DELETE .*", times=ALWAYS)
    fails("-destroy", cause="page not found")
    terraform.environment["NOMAD_TOKEN"] = "00000000-0000-0000-0000-000000000404"
    fails("-refresh-only", cause="Check secret_id")


@pytest.mark.slow
def test_a_hung_agent_is_waited_for_once(terraform, proxy, declare):
    declare("first")
    terraform.try_apply().succeeded()
    before = terraform.stored()["resources"]
    proxy.inject(HANG, times=ALWAYS)
    run = terraform.try_apply("-parallelism=1").failed(f"{proxy.address}: no answer within")
    waits = sorted(map(int, re.findall(r"within (\d+) s", run.errors)))
    assert [seconds >= READ_SECONDS for seconds in waits] == [False, False, True]
    assert terraform.stored()["resources"] == before


def test_an_apply_finishes_behind_a_rate_limit(terraform, proxy, name):
    for index in range(12):
        terraform.declare("resource", "nomad_job", f"n{index}", jobspec=idle(f"{name}-{index}"))
    limit = RateLimit(20)
    proxy.inject(limit, times=ALWAYS)
    assert terraform.try_apply().succeeded().warnings == ""
    assert 0 < limit.refused < len(proxy.requests) / 2
    assert len(proxy.get("/v1/jobs", prefix=name)) == 12
    proxy.heal()
