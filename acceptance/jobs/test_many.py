"""A state with many jobs is refreshed from one list."""

from acceptance.support import CREATE, UPDATE
from acceptance.support.jobspecs import idle
from tools.dev_agent import wait_for
from tools.fault_proxy import Answer

KEYS = [f"j{number:02}" for number in range(20)]
READ = "GET /v1/job/[^/]*"


def test_only_the_jobs_that_have_changed_are_read(jobs, terraform, proxy):
    # In a chain, the order of the refreshes is fixed.
    for before, key in zip([None, *KEYS], KEYS, strict=False):
        jobs.declare(key, idle(jobs.id(key)), depends_on=[f"nomad_job.{before}"] * bool(before))
    terraform.try_apply().succeeded()
    wait_for(lambda: all(jobs.live(key)["Status"] == "dead" for key in KEYS), "the scheduler")
    terraform.try_apply("-refresh-only").succeeded()

    terraform.use(proxy)
    jobs.plan()
    assert (len(proxy.seen("GET /v1/jobs")), len(proxy.seen(READ))) == (1, 9)

    jobs.edit("j15")
    proxy.purge_job(jobs.id("j16"))
    proxy.put("/v1/job/{}/stable", jobs.id("j17"), body={"JobID": jobs.id("j17"), "Stable": True})
    jobs.plan(j15=UPDATE, j16=CREATE)
    assert proxy.seen(f"GET /v1/job/{jobs.id('j17')}")

    refusal = proxy.inject(Answer(403, "Permission denied"), "GET /v1/jobs")
    jobs.plan(j15=UPDATE, j16=CREATE)
    assert refusal.hits
