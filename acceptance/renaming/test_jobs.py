"""No job is stopped while the configuration names it, or for a change that cannot be made."""

import os
import signal

import pytest

from acceptance.renaming.ordering import CREATE_FIRST, Pause, delete_first
from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.support.jobspecs import env, idle, jobspec
from tools.dev_agent import Agent, wait_for
from tools.fault_proxy import HANG

JOB = "/v1/job/{}"
STILL_MANAGED = "would be destroyed while another resource manages it"


def declare(terraform, label, text, **arguments):
    terraform.declare("resource", "nomad_job", label, jobspec=text, **arguments)


def allocations(nomad, job_id):
    """Return the allocations that are meant to run, once there are any."""

    def placed():
        return {a["ID"] for a in nomad.live_allocations(job_id) if a["DesiredStatus"] == "run"}

    return wait_for(placed, f"an allocation of {job_id}")


def assert_undisturbed(nomad, job_id, before):
    job = nomad.find(JOB, job_id)
    assert job, "the job was purged"
    assert not job["Stop"], "the job was stopped"
    assert allocations(nomad, job_id) == before, "the job was restarted"


def test_ctrl_c_in_a_replacement_under_create_before_destroy(terraform, nomad, name):
    declare(terraform, "web", jobspec(name), lifecycle=CREATE_FIRST)
    terraform.try_apply().succeeded()
    before = allocations(nomad, name)

    # The deposed object's delete waits for what depends on the job.
    pause = Pause(terraform, depends_on=["nomad_job.web"])
    applying = terraform.start("apply", "-json", "-auto-approve", "-replace=nomad_job.web")
    pause.wait_until_reached()
    os.killpg(applying.pid, signal.SIGINT)
    terraform.finish(applying)
    assert '"deposed"' in terraform.state_file.read_text()

    pause.resume()
    terraform.try_apply().failed(STILL_MANAGED, "terraform state rm", "import the job again")
    terraform.run("state", "rm", "nomad_job.web").succeeded()
    terraform.run("import", "nomad_job.web", name).succeeded()
    terraform.try_apply().succeeded()
    assert_undisturbed(nomad, name, before)
    assert '"deposed"' not in terraform.state_file.read_text()
    terraform.assert_settled()


def test_ctrl_c_while_such_a_replacement_waits(terraform, proxy, name):
    terraform.use(proxy)
    declare(terraform, "web", jobspec(name), lifecycle=CREATE_FIRST, detach=False)
    terraform.try_apply().succeeded()
    before = allocations(proxy, name)

    waiting = proxy.inject(HANG, "GET /v1/job/.*/deployments")
    applying = terraform.start("apply", "-json", "-auto-approve", "-replace=nomad_job.web")
    wait_for(lambda: waiting.hits, "the provider to wait")
    os.killpg(applying.pid, signal.SIGINT)
    terraform.finish(applying)
    terraform.try_apply().succeeded()
    assert_undisturbed(proxy, name, before)
    assert '"deposed"' not in terraform.state_file.read_text()


def test_one_of_two_resources_for_a_job_is_removed(terraform, nomad, name):
    # It must not matter which of the two has registered the job last.
    leaving = {f"{name}-a": "a_first", f"{name}-b": "b_second"}
    for job_id in leaving:
        first, second = f"{job_id[-1]}_first", f"{job_id[-1]}_second"
        declare(terraform, first, jobspec(job_id))
        declare(terraform, second, jobspec(job_id), depends_on=[f"nomad_job.{first}"])
    terraform.try_apply().succeeded()
    before = {job_id: allocations(nomad, job_id) for job_id in leaving}

    declare(terraform, "a_second", jobspec(f"{name}-a"))
    for label in leaving.values():
        terraform.remove("resource", "nomad_job", label)
    terraform.try_apply().failed(STILL_MANAGED, "terraform state rm", *leaving)
    forget = "removed {{\n from = nomad_job.{}\n lifecycle {{ destroy = false }}\n}}\n"
    terraform.write("".join(map(forget.format, leaving.values())))
    terraform.try_apply().succeeded()
    for job_id in leaving:
        assert_undisturbed(nomad, job_id, before[job_id])
    terraform.assert_settled()


def test_one_of_two_resources_for_a_job_turns_out_to_have_a_new_id(terraform, nomad, name):
    declare(terraform, "staying", jobspec(name))
    declare(terraform, "leaving", jobspec(name), depends_on=["nomad_job.staying"])
    terraform.try_apply().succeeded()
    before = allocations(nomad, name)

    declare(terraform, "leaving", late(jobspec(f"{name}-new")))
    terraform.try_apply().failed("has turned out to be another job")
    run = terraform.try_apply()
    assert_undisturbed(nomad, name, before)
    run.failed(STILL_MANAGED, "terraform state rm")
    terraform.run("state", "rm", "nomad_job.leaving").succeeded()
    terraform.try_apply().succeeded()
    assert_undisturbed(nomad, name, before)
    assert allocations(nomad, f"{name}-new")


def test_replacing_an_imported_job_that_names_its_region(terraform, name):
    text = jobspec(name, job='region = "eu"')
    with Agent(settings='region = "eu"') as europe:
        terraform.use(europe)
        try:
            europe.run_job(text)
            before = allocations(europe, name)
            declare(terraform, "web", text, lifecycle=CREATE_FIRST)
            terraform.run("import", "nomad_job.web", name).succeeded()
            run = terraform.try_apply("-replace=nomad_job.web").succeeded()
            assert_undisturbed(europe, name, before)
            assert run.actions == {"nomad_job.web": REPLACE}
            terraform.assert_settled()
        finally:
            terraform.tear_down()


def test_an_unknown_jobspec_turns_out_to_need_a_missing_pool(terraform, nomad, name):
    moved, retyped, pool = f"{name}-moved", f"{name}-retyped", f'node_pool = "{name}"'
    declare(terraform, "moved", jobspec(moved))
    declare(terraform, "retyped", jobspec(retyped))
    terraform.try_apply().succeeded()
    before = {job_id: allocations(nomad, job_id) for job_id in (moved, retyped)}

    declare(terraform, "moved", late(idle(f"{moved}-2", job=pool)))
    declare(terraform, "retyped", late(idle(retyped, type="batch", job=pool)))
    run = terraform.try_apply()
    for job_id, running in before.items():
        assert_undisturbed(nomad, job_id, running)
    run.failed("node pool")

    nomad.put("/v1/node/pools", body={"Name": name})
    terraform.apply({"nomad_job.moved": REPLACE, "nomad_job.retyped": REPLACE})
    assert nomad.get(JOB, moved)["Stop"]
    assert nomad.get(JOB, f"{moved}-2")["NodePool"] == nomad.get(JOB, retyped)["NodePool"] == name


def test_a_known_jobspec_needs_a_missing_pool(terraform, nomad, name):
    job, elsewhere = terraform.resource("nomad_job"), idle(f"{name}-2", job=f'node_pool = "{name}"')
    job.configure(jobspec=idle(name))
    terraform.try_apply().succeeded()
    job.plan_fails("node pool", "depend on the resource", jobspec=elsewhere)
    assert not nomad.get(JOB, name)["Stop"]

    terraform.declare("resource", "nomad_node_pool", "it", name=name)
    job.configure(jobspec=elsewhere, depends_on=["nomad_node_pool.it"], purge_on_destroy=True)
    terraform.apply({job.address: REPLACE, "nomad_node_pool.it": CREATE})


def test_a_saved_destroy_stops_a_scaled_job_and_spares_an_edited_one(terraform, nomad, name):
    scaled, edited = f"{name}-scaled", f"{name}-edited"
    declare(terraform, "scaled", idle(scaled, type="batch"))
    declare(terraform, "edited", idle(edited))
    terraform.try_apply().succeeded()
    terraform.plan("-destroy", "-out=saved")
    nomad.put(f"{JOB}/scale", scaled, body={"Count": 1, "Target": {"Group": "main"}})
    nomad.run_job(idle(edited, task=env("hotfix")))
    run = terraform.run("apply", "-json", "saved")
    assert (nomad.get(JOB, scaled)["Stop"], nomad.get(JOB, edited)["Stop"]) == (True, False)
    run.failed("changed after the plan", f'"{edited}" in namespace', "terraform state rm")
    assert terraform.instance("nomad_job.edited")


def test_a_saved_change_of_type_after_a_hotfix(terraform, nomad, name):
    job = terraform.resource("nomad_job")
    job.configure(jobspec=idle(name))
    terraform.try_apply().succeeded()
    job.plan(REPLACE, "-out=saved", jobspec=idle(name, type="batch"))

    nomad.run_job(idle(name, task=env("hotfix")))
    hotfix = nomad.get(JOB, name)
    run = terraform.run("apply", "-json", "saved")
    assert nomad.get(JOB, name)["JobModifyIndex"] == hotfix["JobModifyIndex"], "the hotfix is gone"
    run.failed("was changed after the plan was made", "plan again")

    job.apply(REPLACE)
    assert nomad.get(JOB, name)["Type"] == "batch"


def advance_index(nomad, target):
    """Write until the cluster's index is at least this."""
    index = 0
    while index < target:
        index = nomad.put("/v1/var/filler", body={"Items": {"after": str(index)}})["ModifyIndex"]


def test_a_rebuilt_cluster_has_another_job_at_the_same_index(terraform, nomad, name):
    job = terraform.resource("nomad_job")
    stranger = nomad.put("/v1/jobs/parse", body={"JobHCL": idle(name, task=env("theirs"))})
    with Agent() as rebuilt:
        # Nomad writes by itself too, and may take the very index that is needed.
        index = 0
        for attempt in range(3):
            advance_index(nomad, index + 100)
            job.configure(jobspec=idle(name, task=env(attempt)))
            terraform.try_apply().succeeded()
            index = nomad.get(JOB, name)["JobModifyIndex"]
            advance_index(rebuilt, index - 1)
            if rebuilt.put("/v1/jobs", body={"Job": stranger})["JobModifyIndex"] == index:
                break
            rebuilt.purge_job(name)
        assert rebuilt.get(JOB, name)["JobModifyIndex"] == index

        terraform.use(rebuilt)
        try:
            job.apply(UPDATE)
            (task,) = rebuilt.get(JOB, name)["TaskGroups"][0]["Tasks"]
            assert task["Env"] == {"VALUE": str(attempt)}
        finally:
            terraform.use(nomad)


@pytest.mark.slow
def test_a_rename_while_a_variable_of_the_job_is_unknown(terraform, nomad, name):
    text = jobspec(name, top='variable "value" {}', task=env("${var.value}"))

    def declare_as(label):
        variables = {"vars": {"value": late("same")}}
        declare(terraform, label, text, hcl2=variables, depends_on=delete_first(terraform))
        return terraform.try_apply()

    declare_as("old").succeeded()
    before = allocations(nomad, name)
    terraform.remove("resource", "nomad_job", "old")
    declare_as("new").failed("would be destroyed and created again")
    assert_undisturbed(nomad, name, before)
