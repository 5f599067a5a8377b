import json

import pytest

from acceptance.support import CREATE, NO_CHANGE, UPDATE, Expression, late
from acceptance.support.jobspecs import env, idle, jobspec
from acceptance.support.witness import unmatched_keys
from nomad_schemas.job import Job, JobLookup
from tools.dev_agent import wait_for

PERIODIC = 'periodic {\ncron = "0 0 1 1 *"\nprohibit_overlap = true\n}'
CONSTRAINT = 'constraint {\nattribute = "${attr.kernel.name}"\nvalue = "linux"\n}'


@pytest.mark.core
@pytest.mark.both_clis
@pytest.mark.covers("nomad_job", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    job = terraform.resource("nomad_job")
    job.apply(CREATE, jobspec=jobspec(name, task=env("one")), detach=False)
    (first,) = nomad.live_allocations(name)
    assert (first["ClientStatus"], job.state["deployment_status"]) == ("running", "successful")
    job.apply(UPDATE, jobspec=jobspec(name))
    live = nomad.get("/v1/job/{}", name)
    assert (live["Version"], live["TaskGroups"][0]["Tasks"][0]["Env"]) == (1, None)
    # The update was not waited for, so its deployment may have ended since.
    assert job.verify_import(name, except_for=("stable", "status"))["jobspec"] == jobspec(name)
    nomad.purge_job(name)
    job.verify_gone()


@pytest.mark.both_clis
def test_layout_and_flags_register_nothing(jobs):
    hcl = idle(jobs.id("hcl"), job='priority = 60\ndatacenters = ["dc1"]')
    document = {"ID": jobs.id("json"), "TaskGroups": [{"Name": "main", "Count": 0, "Tasks": [{
        "Name": "app", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}  # fmt: skip
    jobs.declare("hcl", hcl)
    jobs.declare("json", json.dumps({"Job": document}), json=True)
    jobs.create()

    reordered = idle(jobs.id("hcl"), job='datacenters=["dc1"] // here\n/* high */ priority = 60')
    jobs.change(
        "hcl", jobspec="\ufeff# Web\n" + reordered.replace("  ", "\t").replace("\n", "\r\n")
    )
    jobs.change("json", jobspec=json.dumps(document, indent=4, sort_keys=True))
    assert jobs.plan().warnings == ""

    flags = {"detach": False, "purge_on_destroy": True, "preserve_counts": True}
    jobs.change("hcl", **flags, timeouts={"update": "1m"})
    jobs.change("json", read_allocation_ids=True, rerun_if_dead=late(False))
    jobs.apply(hcl=UPDATE, json=UPDATE)
    assert (jobs.live("hcl")["Version"], jobs.live("json")["Version"]) == (0, 0)
    assert jobs.state("hcl")["jobspec"] == hcl


def test_outputs(jobs, terraform, nomad):
    parts = {"job": f'name = "Web"\npriority = 60\n{CONSTRAINT}', "group": 'meta = { a = "1" }'}
    jobs.declare("web", jobspec(jobs.id("web"), **parts), detach=False, read_allocation_ids=True)
    jobs.declare("cron", idle(jobs.id("cron"), type="batch", job=PERIODIC), detach=False)
    planned = terraform.planned()["nomad_job.web"]["after"]
    terraform.declare("data", "nomad_job", "web", job_id=Expression("nomad_job.web.id"))
    jobs.create()
    state, live = jobs.state("web"), jobs.live("web")
    known_at_plan = {
        "name": jobs.id("web"),
        "namespace": "default",
        "type": "service",
        "priority": 60,
        "datacenters": ["*"],
        "constraints": [{"ltarget": "${attr.kernel.name}", "operand": "=", "rtarget": "linux"}],
        "task_groups": state["task_groups"],
    }
    assert known_at_plan.items() <= planned.items()
    assert known_at_plan.items() <= state.items()
    (group,) = state["task_groups"]
    assert (group["meta"], group["update_strategy"][0]["healthy_deadline"]) == ({"a": "1"}, "2m0s")
    assert state["allocation_ids"] == list(jobs.running("web"))
    assert state["modify_index"] == str(live["JobModifyIndex"])
    assert state["submit_time"] == str(live["SubmitTime"])
    (periodic,) = jobs.state("cron")["periodic_config"]
    assert (periodic["spec"], periodic["timezone"]) == ("0 0 1 1 *", "UTC")
    assert jobs.state("cron")["deployment_id"] == ""

    read = terraform.state("data.nomad_job.web")
    assert (read["name"], read["job_modify_index"]) == ("Web", live["JobModifyIndex"])
    assert (read["constraints"], read["task_groups"]) == (state["constraints"], [group])
    assert unmatched_keys(Job, live) == unmatched_keys(JobLookup, jobs.live("cron")) == []


@pytest.mark.both_clis
def test_many_volumes_and_a_late_jobspec_stay_consistent(jobs):
    names = ["zeta", "alpha", "mid", "beta", "omega", "gamma"]
    volumes = "".join(f'volume "{n}" {{\ntype = "host"\nsource = "{n}"\n}}\n' for n in names)
    mounts = "".join(f'volume_mount {{\nvolume = "{n}"\ndestination = "/{n}"\n}}\n' for n in names)
    for action, value in ((CREATE, "one"), (UPDATE, "two"), (UPDATE, "three")):
        for key, wrap in (("known", str), ("late", late)):
            jobs.declare(key, wrap(idle(jobs.id(key), group=volumes, task=mounts + env(value))))
        jobs.apply(known=action, late=action)
    for key in ("known", "late"):
        (group,) = jobs.state(key)["task_groups"]
        assert [volume["name"] for volume in group["volumes"]] == sorted(names)
        assert [mount["volume"] for mount in group["task"][0]["volume_mounts"]] == names


def test_what_nomad_adds_or_randomises_is_not_promised(jobs, terraform):
    sidecar = (
        'network {\nmode = "bridge"\n}\nservice {\nport = "80"\nconnect {\nsidecar_service {}\n}\n}'
    )
    jobs.declare("mesh", idle(jobs.id("mesh"), group=sidecar))
    jobs.declare("random", idle(jobs.id("random"), group="meta = { run = uuidv4() }"))
    for version in (0, 1):
        assert terraform.try_apply().succeeded().warnings == ""
        assert (jobs.live("mesh")["Version"], jobs.live("random")["Version"]) == (0, version)
    assert len(jobs.state("mesh")["task_groups"][0]["task"]) == 2


def test_the_count_of_an_autoscaled_group_is_known(jobs, terraform):
    def declare(value):
        parts = {"group": "scaling {\nmin = 2\nmax = 9\n}", "job": 'datacenters = ["none"]'}
        text = jobspec(jobs.id("web"), count=2, update="max_parallel = 0", task=env(value), **parts)
        jobs.declare("web", text)

    each = Expression("toset([for n in range(nomad_job.web.task_groups[0].count) : tostring(n)])")
    terraform.declare("resource", "terraform_data", "each", for_each=each)
    declare("one")
    terraform.try_apply().succeeded()
    declare("two")
    terraform.plan("-out=saved")
    jobs.scale("web", 3)
    assert terraform.try_apply("saved").succeeded().warnings == ""
    assert (jobs.count("web"), jobs.task("web")["Env"]) == (3, {"VALUE": "two"})


def test_a_purge_comes_after_the_tasks_have_ended(jobs, terraform, nomad, tmp_path):
    slow = f"trap 'until test -e {tmp_path}/go; do sleep 0.1; done; exit' TERM INT; "
    script = f"{slow}while sleep 0.1; do touch {tmp_path}/started; done"
    text = jobspec(jobs.id("web"), script=script, task='kill_timeout = "30s"')
    jobs.declare("web", text, detach=False, purge_on_destroy=True, timeouts={"delete": "1s"})
    jobs.create()
    wait_for((tmp_path / "started").exists, "the task")
    terraform.try_apply("-destroy").failed("its tasks have not ended")
    assert jobs.live("web")["Stop"]
    (tmp_path / "go").touch()
    wait_for(lambda: not jobs.running("web"), "the task's end")
    terraform.try_apply("-destroy").succeeded()
    assert nomad.find("/v1/job/{}", jobs.id("web")) is None


def test_an_id_stays_text(terraform, nomad, name):
    job_id = f"{name}/ü?a=b#c%2F+@404"
    job = terraform.resource("nomad_job", jobspec=idle(job_id.replace("%", "\\u0025")))
    job.apply(CREATE)
    assert nomad.get("/v1/job/{}", job_id)["ID"] == job.state["id"] == job_id
    job.verify_import(f"{job_id}@default", NO_CHANGE)


@pytest.mark.example("resources/nomad_job")
def test_example(example, nomad):
    example()
    assert [a["ClientStatus"] for a in nomad.live_allocations("greeter")] == ["running"]


@pytest.mark.example("data-sources/nomad_job")
def test_data_source_example(example, nomad):
    nomad.run_job(idle("api"))
    assert example().outputs == {"counts": {"main": 0}}
    nomad.purge_job("api")
