"""What a job costs on a distant cluster, where each request is felt."""

from acceptance.support.jobspecs import env, idle

PARSE, VALIDATE = "PUT /v1/jobs/parse", "PUT /v1/validate/job"
READ, DRY_RUN, WRITE = "GET /v1/job/ID", "PUT /v1/job/ID/plan", "PUT /v1/jobs"


def test_a_plan_and_its_apply_take_nine_requests(jobs, terraform, proxy):
    def requests(value):
        jobs.declare("web", idle(jobs.id("web"), task=env(value)))
        proxy.requests.clear()
        terraform.try_apply().succeeded()
        return [f"{r.method} {r.path}".replace(jobs.id("web"), "ID") for r in proxy.requests]

    terraform.use(proxy)
    check, write = [PARSE, VALIDATE], [READ, WRITE, READ]
    # Nothing shows that the first create of an apply has been planned before.
    assert requests("one") == [*check, DRY_RUN, *check, DRY_RUN, *write]
    assert requests("two") == [READ, *check, DRY_RUN, *check, *write]
