import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import env, idle, jobspec

SCALED = {"group": "scaling {\nmin = 0\nmax = 9\n}", "job": 'datacenters = ["none"]'}


@pytest.mark.core
def test_stopped(jobs, terraform, nomad):
    def stops():
        return {key: jobs.live(key)["Stop"] for key in jobs.arguments}

    def set_all(stopped):
        for key in jobs.arguments:
            jobs.change(key, stopped=stopped)

    jobs.declare("web", jobspec(jobs.id("web")), detach=False, rerun_if_dead=True)
    jobs.declare("scaled", jobspec(jobs.id("scaled"), **SCALED))
    jobs.declare("ci", idle(jobs.id("ci")), lifecycle={"ignore_changes": ["jobspec"]})
    jobs.declare("born", jobspec(jobs.id("born")), stopped=True, detach=False)
    jobs.create()
    assert (jobs.live("born")["Stop"], jobs.allocations("born")) == (True, [])
    nomad.run_job(idle(jobs.id("ci"), task=env("from CI")))
    set_all(True)
    jobs.apply(web=UPDATE, scaled=UPDATE, ci=UPDATE)
    assert all(stops().values())
    assert (jobs.running("web"), jobs.state("web")["status"]) == (set(), "dead")

    # To the provider, a purge is the same as a collection, and it spares the other tests' jobs.
    nomad.purge_job(jobs.id("born"))
    nomad.run_job(jobspec(jobs.id("scaled"), **SCALED))
    jobs.change("web", jobspec=jobspec(jobs.id("web"), task=env("edited")))
    assert "outside Terraform:" not in jobs.apply(web=UPDATE, scaled=UPDATE).warnings
    assert nomad.find("/v1/job/{}", jobs.id("born")) is None
    assert jobs.live("scaled")["Stop"]
    assert (jobs.live("web")["Stop"], jobs.task("web")["Env"]) == (True, {"VALUE": "edited"})

    set_all(False)
    jobs.apply(**dict.fromkeys(jobs.arguments, UPDATE))
    assert not any(stops().values())
    assert jobs.running("born")
    assert jobs.task("ci")["Env"] == {"VALUE": "from CI"}
    assert jobs.live("scaled")["TaskGroups"][0]["Scaling"]["Enabled"]
    jobs.edit("scaled", lambda job: job["TaskGroups"][0]["Scaling"].update(Enabled=False))
    jobs.apply(scaled=UPDATE)
    assert jobs.live("scaled")["TaskGroups"][0]["Scaling"]["Enabled"]
    nomad.cli("job", "stop", "-detach", jobs.id("scaled"))
    jobs.apply(scaled=UPDATE)
    assert not any(stops().values())
