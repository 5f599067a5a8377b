"""What a job costs on a distant cluster, where each request is felt."""

from acceptance.support import WHICH_CLUSTER
from acceptance.support.jobspecs import env, idle

PARSE, VALIDATE = "PUT /v1/jobs/parse", "PUT /v1/validate/job"
READ, DRY_RUN, WRITE = "GET /v1/job/ID", "PUT /v1/job/ID/plan", "PUT /v1/jobs"


def test_a_plan_and_its_apply_take_at_most_ten_requests_for_a_job(jobs, terraform, proxy):
    def requests(value):
        jobs.declare("web", idle(jobs.id("web"), task=env(value)))
        proxy.requests.clear()
        terraform.try_apply().succeeded()
        seen = [f"{r.method} {r.path}".replace(jobs.id("web"), "ID") for r in proxy.requests]
        assert [each for each in seen if each in WHICH_CLUSTER] == WHICH_CLUSTER * 2
        return [each for each in seen if each not in WHICH_CLUSTER]

    terraform.use(proxy)
    check, write = [PARSE, VALIDATE], [READ, WRITE, READ]
    # Nothing shows that the first create of an apply has been planned before.
    assert requests("one") == [*check, DRY_RUN, *check, DRY_RUN, *write]
    assert requests("two") == [READ, *check, DRY_RUN, f"{READ}/allocations", *check, *write]
