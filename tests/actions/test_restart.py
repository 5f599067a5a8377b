import pytest

from nomad_provider.actions.job_restart import decide, method
from nomad_provider.diagnostics.errors import ProviderError
from nomad_schemas.operations.jobs import Restart
from tests.operations.documents import allocation, job, service, table, task

STUB = {"CreateIndex": 1, "ModifyIndex": 5, "JobType": "service"}
BEFORE = allocation("running", "Received", "Started", state="running", **STUB)
STOPPED = {**BEFORE, "DesiredStatus": "stop"}
REPLACED = [{**STOPPED, "NextAllocation": "two"}, {**BEFORE, "ID": "two", "CreateIndex": 9}]
CRASHED = task("Started", 1, "Restarting", state="pending")
STATES = {
    "init": task("Started", 0),
    "db": task(state="running"),
    "log": task(state="running"),
    "cleanup": task("Received", state="pending"),
}
ALLOCATIONS = [
    BEFORE,
    {**BEFORE, "ID": "db", "TaskGroup": "db", "TaskStates": STATES},
    {**BEFORE, "ID": "sick", "ClientStatus": "pending", "TaskStates": {"app": CRASHED}},
    {**BEFORE, "ID": "starting", "ClientStatus": "pending", "TaskStates": None},
    {**BEFORE, "ID": "stopping", "DesiredStatus": "stop"},
    {**BEFORE, "ID": "replaced", "NextAllocation": "one"},
    {**BEFORE, "ID": "failed", "ClientStatus": "failed", "Name": "job.main[5]"},
    {**BEFORE, "ID": "failed long ago", "ClientStatus": "failed", "CreateIndex": 0},
]


def restart(**arguments):
    return Restart(job_id="web", **arguments)


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ({}, {"sick": [], "db": ["db", "log"], "one": ["app"]}),
        ({"groups": ["main"]}, {"sick": [], "one": ["app"]}),
        ({"tasks": ["log"]}, {"db": ["log"]}),
        ({"groups": ["main"], "reschedule": True}, {"sick": [], "one": ["app"], "starting": []}),
    ],
)
def test_which_allocations_are_restarted(arguments, chosen):
    targets = decide.targets(ALLOCATIONS, restart(**arguments))
    assert {target.allocation["ID"]: target.running for target in targets} == chosen


def test_only_a_failed_allocation_that_nothing_replaced_counts():
    assert [a["ID"] for a in decide.failed_allocations(ALLOCATIONS, restart())] == ["failed"]
    assert decide.failed_allocations(ALLOCATIONS, restart(tasks=["log"])) == []


def test_the_reschedule_block_says_whether_it_can_be_replaced():
    jobs = (service(), job("service"), job("system"))
    assert [decide.can_be_replaced(each, BEFORE) for each in jobs] == [True, False, True]


def test_a_named_task_has_to_run():
    config = restart(tasks=["init", "log", "cleanup", "app"])
    assert decide.tasks_that_cannot_restart(ALLOCATIONS, config) == {"init", "cleanup"}
    assert decide.tasks_that_cannot_restart(ALLOCATIONS, restart()) == set()


@table(
    ("allocations", "reschedule", "expected"),
    {
        "in place": ([BEFORE], False, ("one", 2)),
        "lost": ([{**STOPPED, "ClientStatus": "lost"}], False, ("one", 2)),
        "taken away by a drain": (REPLACED, False, ("two", 0)),
        "stopped": ([STOPPED], False, None),
        "collected": ([], False, None),
        "not stopped yet": ([BEFORE], True, None),
        "replaced": (REPLACED, True, ("two", 0)),
    },
)
def test_which_allocation_has_to_be_healthy(allocations, reschedule, expected):
    target = decide.Target(BEFORE, ["app"], [])
    found = decide.follow(decide.subject_of(target, reschedule=reschedule), allocations)
    judged = (found.allocation["ID"], found.terms.restarted_after)
    assert (None if found.is_leaving else judged) == expected


@pytest.mark.parametrize(
    ("status", "created", "waits"),
    [("running", 10, True), ("paused", 10, True), ("failed", 10, False), ("running", 5, False)],
)
def test_which_deployment_is_waited_for(status, created, waits):
    assert decide.is_deploying(job(), {"Status": status, "JobCreateIndex": created}) is waits


def template(text='{{ with nomadVar "a" }}{{ .b }}{{ end }}', mode="noop", **more):
    usual = {"SourcePath": "", "LeftDelim": "{{", "RightDelim": "}}"}
    return {"Templates": [{**usual, "EmbeddedTmpl": text, "ChangeMode": mode, **more}]}


IN_PLACE, REPLACED_ALL, REFUSED = "in place", "rescheduled", "refused"
CONSUL = {"Services": [{"Provider": "consul", "Checks": [{"Name": "alive"}]}]}
PRESTART = {"Lifecycle": {"Hook": "prestart", "Sidecar": False}}


def method_for(job, **arguments):
    try:
        reschedules = method.reschedules(job, job["TaskGroups"], restart(**arguments))
    except ProviderError:
        return REFUSED
    return REPLACED_ALL if reschedules else IN_PLACE


@table(
    ("of_task", "arguments", "expected"),
    {
        "no template": ({}, {}, IN_PLACE),
        "asked for": ({}, {"reschedule": True}, REPLACED_ALL),
        "a fixed text": (template('key = {{ env "a-key" }} {{ .secret }}'), {}, IN_PLACE),
        "a variable": (template(), {}, REPLACED_ALL),
        "Vault": (template('{{with secret "a"}}{{end}}', "signal"), {}, REPLACED_ALL),
        "at the end of a pipeline": (template('{{"a"|key}}'), {}, REPLACED_ALL),
        "other delimiters": (
            template('[[ key "a" ]]', LeftDelim="[[", RightDelim="]]"),
            {},
            REPLACED_ALL,
        ),
        "from a file": (template("", SourcePath="local/a"), {}, REPLACED_ALL),
        "once": (template(mode="restart", Once=True), {}, REPLACED_ALL),
        "a secret block": ({"Secrets": [{}]}, {}, REPLACED_ALL),
        "accepted": (template(), {"reschedule": False}, IN_PLACE),
        "rendered again": (
            {**template(), "RestartPolicy": {"RenderTemplates": True}},
            {},
            IN_PLACE,
        ),
        "another task is restarted": (template(), {"tasks": ["app"]}, IN_PLACE),
        "this task alone": (template(), {"tasks": ["other"]}, REFUSED),
        "a task's delay": ({"ShutdownDelay": 5}, {}, REPLACED_ALL),
        "a prestart task": (PRESTART, {}, REPLACED_ALL),
        "Consul's checks": (CONSUL, {}, REPLACED_ALL),
        "Consul's checks in place": (CONSUL, {"reschedule": False}, REFUSED),
        "another task's Consul checks": (CONSUL, {"tasks": ["app"]}, IN_PLACE),
    },
)
def test_how_a_job_is_restarted(of_task, arguments, expected):
    assert method_for(service({"Name": "other", **of_task}), **arguments) == expected


def test_a_groups_delay_is_skipped_only_for_named_tasks():
    delayed = service()
    delayed["TaskGroups"][0]["ShutdownDelay"] = 5
    assert (method_for(delayed), method_for(delayed, tasks=["app"])) == (IN_PLACE, REFUSED)


def test_consuls_checks_have_to_count_in_the_migrate_block_or_not_at_all():
    unseen, ignored = (service(provider="consul", HealthCheck=h) for h in ("checks", "task_states"))
    unseen["TaskGroups"][0]["Migrate"]["HealthCheck"] = "task_states"
    assert (method_for(unseen), method_for(ignored)) == (REFUSED, IN_PLACE)


def test_a_template_that_restarts_every_task_at_once_is_named():
    groups = service({"Name": "other", **template(mode="restart")})["TaskGroups"]
    (warning,) = method.warnings(groups, restart())
    assert '"other"' in warning.detail
