"""What the guide says about jobs, and what both providers have to do alike."""

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, Expression, late
from acceptance.support.jobspecs import NO_RETRIES, NOWHERE, env, idle, jobspec
from acceptance.switching.peer.trials import APPLY_FAILS, NOTHING, PLAN_FAILS, both_give, gives
from tools.dev_agent import wait_for

JOB = "nomad_job"
VARIABLES = 'variable "tag" { default = "" }\nvariable "size" { default = "" }'


def released(name, text="${var.tag} ${var.size}"):
    return idle(name, top=VARIABLES, task=env(text))


def given(**variables):
    return {"vars": {"tag": "one", "size": "small"} | variables}


def task_of(nomad, name):
    return nomad.get("/v1/job/{}", name)["TaskGroups"][0]["Tasks"][0]


def edit_through_the_api(nomad, name):
    nomad.put("/v1/jobs", body={"Job": nomad.get("/v1/job/{}", name) | {"Priority": 51}})


@gives(go="one large", ours="two large")
def test_a_pipeline_deploys_an_ignored_variable(trial, nomad, name, expected):
    ignoring = {"ignore_changes": ['hcl2[0].vars["tag"]']}
    trial.set(JOB, jobspec=released(name), hcl2=given(), lifecycle=ignoring).apply()
    nomad.run_job(released(name), tag="two", size="small")
    assert trial.plan() == NOTHING
    trial.set(JOB, hcl2=given(size="large")).apply()
    assert task_of(nomad, name)["Env"]["VALUE"] == expected


@both_give(NOTHING)
def test_a_pipeline_deploys_while_all_variables_are_ignored(trial, nomad, name, expected):
    ignoring = {"ignore_changes": ["hcl2"]}
    trial.set(JOB, jobspec=released(name), hcl2=given(), lifecycle=ignoring).apply()
    nomad.run_job(released(name), tag="two", size="small")
    assert trial.plan() == expected


@both_give("newer large")
def test_a_pipeline_deploys_an_ignored_jobspec(trial, nomad, name, expected):
    ignoring = {"ignore_changes": ["jobspec"]}
    trial.set(JOB, jobspec=released(name), hcl2=given(), lifecycle=ignoring).apply()
    nomad.run_job(released(name, "newer ${var.size}"), tag="one", size="small")
    assert trial.plan() == NOTHING
    trial.set(JOB, hcl2=given(size="large")).apply()
    assert task_of(nomad, name)["Env"]["VALUE"] == expected


@gives(go=NOTHING, ours=UPDATE)
def test_an_edit_outside(trial, nomad, name, expected):
    trial.set(JOB, jobspec=idle(name)).apply()
    edit_through_the_api(nomad, name)
    assert trial.plan() == expected


@pytest.mark.parametrize("provider", ["go"])
def test_the_switch_finds_an_edit_that_go_has_refreshed_over(trial, nomad, name):
    trial.set(JOB, jobspec=idle(name)).apply()
    edit_through_the_api(nomad, name)
    assert trial.attempt() == NOTHING
    trial.run_with("ours")
    assert trial.attempt() == UPDATE
    assert nomad.get("/v1/job/{}", name)["Priority"] == 50


@gives(go=0, ours=2)
def test_an_update_of_an_autoscaled_job(trial, nomad, name, expected):
    parts = {"group": "scaling {\nmin = 0\nmax = 3\n}", "job": 'datacenters = ["none"]'}
    trial.set(JOB, jobspec=idle(name, **parts)).apply()
    nomad.put("/v1/job/{}/scale", name, body={"Count": 2, "Target": {"Group": "main"}})
    trial.set(JOB, jobspec=idle(name, task=env("edited"), **parts)).apply()
    assert nomad.get("/v1/job/{}", name)["TaskGroups"][0]["Count"] == expected


@both_give(CREATE)
def test_for_each_on_the_count_of_a_new_autoscaled_job(trial, name, expected):
    trial.set(JOB, jobspec=idle(name, group="scaling {\nmin = 0\nmax = 3\n}"))
    counts = Expression("toset([for g in nomad_job.this.task_groups : tostring(g.count)])")
    assert trial.set("terraform_data", for_each=counts).plan() == expected


@both_give({"jobspec": [], "variables": []})
def test_the_name_stays_known_beside_unknown_values(trial, name, expected):
    def unknown_among(*names):
        unknown = trial.terraform.planned()["nomad_job.this"]["after_unknown"]
        return [each for each in names if unknown.get(each)]

    trial.set(JOB, jobspec=released(name), hcl2=given()).apply()
    trial.set(JOB, hcl2=given(tag=late("two")))
    seen = {"variables": unknown_among("id", "name", "namespace")}
    trial.set(JOB, jobspec=late(released(name, "other")))
    assert seen | {"jobspec": unknown_among("id")} == expected


@both_give(UPDATE)
def test_a_random_value(trial, name, expected):
    trial.set(JOB, jobspec=idle(name, task=env("${uuidv4()}"))).apply()
    assert trial.plan() == expected


@gives(go=APPLY_FAILS, ours=REPLACE)
def test_a_change_of_type(trial, name, expected):
    trial.set(JOB, jobspec=idle(name)).apply()
    assert trial.set(JOB, jobspec=idle(name, type="batch")).attempt() == expected


@gives(go=CREATE, ours=APPLY_FAILS)
def test_waiting_for_a_batch_job_that_cannot_be_placed(trial, name, expected):
    text = jobspec(name, type="batch", job=NOWHERE)
    assert (
        trial.set(JOB, jobspec=text, detach=False, timeouts={"create": "20s"}).attempt() == expected
    )


@gives(go=NOTHING, ours=UPDATE)
def test_the_plan_after_a_failed_deployment(trial, name, expected):
    trial.set(JOB, jobspec=idle(name), detach=False).apply()
    broken = jobspec(name, script="exit 1", group=NO_RETRIES, update="auto_revert = false")
    broken = broken.replace('"10ms"', '"5s"')
    assert trial.set(JOB, jobspec=broken, timeouts={"update": "10s"}).attempt() == APPLY_FAILS
    assert trial.plan() == expected


@gives(go="a\r\n", ours="a\n")
def test_a_heredoc_with_crlf(trial, nomad, name, expected):
    text = idle(name, task='template {\ndestination = "local/a"\ndata = <<EOT\na\nEOT\n}')
    trial.set(JOB, jobspec=text.replace("\n", "\r\n")).apply()
    assert task_of(nomad, name)["Templates"][0]["EmbeddedTmpl"] == expected


@gives(go=CREATE, ours=PLAN_FAILS)
def test_an_output_of_a_whole_job(trial, name, expected):
    trial.terraform.write('output "job" { value = nomad_job.this }')
    assert trial.set(JOB, jobspec=idle(name)).attempt() == expected


@gives(go=UPDATE, ours=f"{REPLACE} and {UPDATE}")
def test_a_replacement_that_the_version_triggers(trial, name, expected):
    trial.set("terraform_data", lifecycle={"replace_triggered_by": ["nomad_job.this.version"]})
    trial.set(JOB, jobspec=idle(name)).apply()
    assert trial.set(JOB, jobspec=idle(name, task=env("edited"))).attempt() == expected


@gives(go=UPDATE, ours=PLAN_FAILS)
def test_an_ignored_jobspec_whose_source_is_stale(trial, nomad, name, expected):
    ignoring = {"ignore_changes": ["jobspec"]}
    trial.set(JOB, jobspec=released(name), hcl2=given(), lifecycle=ignoring).apply()
    edit_through_the_api(nomad, name)
    assert trial.set(JOB, hcl2=given(size="large")).attempt() == expected


@gives(go=50, ours=51)
def test_an_edit_between_the_plan_and_the_apply_of_variables(trial, nomad, name, expected):
    trial.set(JOB, jobspec=released(name), hcl2=given()).apply()
    trial.set(JOB, hcl2=given(size="large")).terraform.plan("-out=saved")
    edit_through_the_api(nomad, name)
    trial.attempt("saved")
    assert nomad.get("/v1/job/{}", name)["Priority"] == expected


@gives(go=CREATE, ours=APPLY_FAILS)
def test_a_missing_csi_volume(trial, name, expected):
    modes = 'access_mode = "single-node-writer"\nattachment_mode = "file-system"'
    volume = f'volume "data" {{\ntype = "csi"\nsource = "missing"\n{modes}\n}}'
    assert trial.set(JOB, jobspec=jobspec(name, group=volume)).attempt() == expected


@gives(go=1, ours=0)
def test_the_allocations_that_outlast_a_destroy(trial, nomad, name, expected):
    text = jobspec(name, task='shutdown_delay = "15s"')
    trial.set(JOB, jobspec=text, detach=False).apply().terraform.destroy()
    assert len(nomad.live_allocations(name)) == expected


@gives(go=APPLY_FAILS, ours=UPDATE)
def test_canaries_that_wait_for_promotion(trial, name, expected):
    trial.set(JOB, jobspec=jobspec(name, update="canary = 1"), detach=False).apply()
    edited = jobspec(name, update="canary = 1", task=env("edited"))
    assert trial.set(JOB, jobspec=edited, timeouts={"update": "20s"}).attempt() == expected


@gives(go=1, ours=2)
def test_the_runs_of_a_batch_job_under_rerun_if_dead(trial, nomad, name, expected):
    def wait_until_dead():
        wait_for(lambda: nomad.get("/v1/job/{}", name)["Status"] == "dead", "the job's end")

    text = jobspec(name, type="batch", script="true")
    trial.set(JOB, jobspec=text, detach=False, rerun_if_dead=True).apply()
    wait_until_dead()
    assert trial.attempt() == UPDATE
    wait_until_dead()
    assert len(nomad.get("/v1/job/{}/allocations", name)) == expected


@gives(go=0, ours=1)
def test_the_version_after_a_create_finds_an_identical_job(trial, nomad, name, expected):
    nomad.run_job(idle(name))
    trial.set(JOB, jobspec=idle(name)).apply()
    assert nomad.get("/v1/job/{}", name)["Version"] == expected
