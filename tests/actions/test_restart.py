import pytest

from nomad_provider.actions.job_restart import decide, notices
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
        "scaled down": ([STOPPED], False, None),
        "not stopped yet": ([BEFORE], True, None),
        "replaced": (REPLACED, True, ("two", 0)),
    },
)
def test_which_allocation_has_to_be_healthy(allocations, reschedule, expected):
    target = decide.Target(BEFORE, ["app"], [])
    found = decide.subject(target, allocations, reschedule=reschedule, pause=0)
    assert (found and (found[0]["ID"], found[1].restarted_after)) == expected


@pytest.mark.parametrize(
    ("status", "created", "waits"),
    [("running", 10, True), ("paused", 10, True), ("failed", 10, False), ("running", 5, False)],
)
def test_which_deployment_is_waited_for(status, created, waits):
    assert decide.is_deploying(job(), {"Status": status, "JobCreateIndex": created}) is waits


def template(text='{{ with nomadVar "a" }}{{ .b }}{{ end }}', mode="noop", **more):
    return {"Templates": [{"SourcePath": "", "EmbeddedTmpl": text, "ChangeMode": mode, **more}]}


OLD_SECRET, AT_ONCE, NO_DELAY = "an old secret", "all at once", "shutdown_delay"


@table(
    ("of_task", "arguments", "words"),
    {
        "no template": ({}, {}, None),
        "a fixed text": (template('key = {{ env "key" }} {{ .secret }}', "restart"), {}, None),
        "a variable": (template(), {}, OLD_SECRET),
        "Vault": (template('{{with secret "a"}}{{end}}', "signal"), {}, OLD_SECRET),
        "from a file": (template("", SourcePath="local/a"), {}, OLD_SECRET),
        "once": (template(mode="restart", Once=True), {}, OLD_SECRET),
        "a secret block": ({"Secrets": [{}]}, {}, OLD_SECRET),
        "rescheduled": (template(), {"reschedule": True}, None),
        "render_templates": ({**template(), "RestartPolicy": {"RenderTemplates": True}}, {}, None),
        "another task is restarted": (template(), {"tasks": ["app"]}, None),
        "the default mode": (template(mode="restart"), {}, AT_ONCE),
        "the same, rescheduled": (template(mode="restart"), {"reschedule": True}, AT_ONCE),
        "a task's delay": ({"ShutdownDelay": 5}, {}, NO_DELAY),
        "a delay that is kept": ({"ShutdownDelay": 5}, {"reschedule": True}, None),
    },
)
def test_what_a_restart_warns_of(of_task, arguments, words):
    found = notices.of_restart(service({"Name": "other", **of_task}), restart(**arguments))
    assert [words in summary for summary, _ in found] == [True] * bool(words)


def test_a_groups_delay_is_skipped_only_for_named_tasks():
    delayed = service()
    delayed["TaskGroups"][0]["ShutdownDelay"] = 5
    assert not notices.of_restart(delayed, restart())
    assert NO_DELAY in notices.of_restart(delayed, restart(tasks=["app"]))[0][0]
