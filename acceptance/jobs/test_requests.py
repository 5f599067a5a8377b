"""What a job costs on a distant cluster, where each request is felt."""

from collections import Counter

from acceptance.support.jobspecs import env, idle

PARSE, VALIDATE = "PUT /v1/jobs/parse", "PUT /v1/validate/job"
READ, DRY_RUN, WRITE = "GET /v1/job/ID", "PUT /v1/job/ID/plan", "PUT /v1/jobs"


def test_the_requests_of_each_command(jobs, terraform, proxy):
    def requests(value, *flags):
        jobs.declare("web", idle(jobs.id("web"), task=env(value)))
        proxy.requests.clear()
        terraform.try_apply(*flags).succeeded()
        return Counter(f"{r.method} {r.path}".replace(jobs.id("web"), "ID") for r in proxy.requests)

    terraform.use(proxy)
    # The plan and the apply are two processes, and each parses. A dry run validates too.
    assert requests("one") == {PARSE: 2, DRY_RUN: 2, READ: 3, WRITE: 1}
    assert requests("one") == {READ: 1}
    update = {PARSE: 2, VALIDATE: 1, DRY_RUN: 1, READ: 3, WRITE: 1}
    assert requests("two") == update | {f"{READ}/allocations": 1}
    assert requests("two", "-destroy") == {READ: 3, "DELETE /v1/job/ID": 1}


def test_a_later_job_of_an_apply_is_not_validated_again(jobs, terraform, proxy):
    terraform.use(proxy)
    for value, validations in (("one", 0), ("two", 1)):
        jobs.declare("first", idle(jobs.id("first"), task=env(value)))
        jobs.declare("next", idle(jobs.id("next"), task=env(value)), depends_on=["nomad_job.first"])
        proxy.requests.clear()
        terraform.try_apply().succeeded()
        assert len(proxy.seen(VALIDATE)) == validations
