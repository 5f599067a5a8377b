import pytest

from nomad_provider.actions.job_restart import decide
from nomad_provider.operations.verdicts import Outcome
from nomad_schemas.operations.jobs import Restart
from tests.operations.documents import allocation, task

BEFORE = allocation("running", "Received", "Started", state="running", CreateIndex=1)
BATCH = [decide.Target(BEFORE, ["app"])]
ASKED = ("Restart Signaled", 130, "Restarting")


def later(*events, status="running", **more):
    return allocation(status, "Received", "Started", *events, **more)


@pytest.mark.parametrize(
    ("now", "outcome"),
    [
        (later(), Outcome.WAITING),
        (later(*ASKED), Outcome.WAITING),
        (later(*ASKED, "Started"), Outcome.SUCCEEDED),
        (later(*ASKED, "Started", *ASKED, "Started"), Outcome.SUCCEEDED),
        (later(*ASKED, "Started", 0, status="complete"), Outcome.SUCCEEDED),
        (later("Killing", DesiredStatus="stop"), Outcome.SUCCEEDED),
        (later(*ASKED, "Started", 1, "Restarting"), Outcome.FAILED),
        (later(*ASKED, "Driver Failure", "Restarting", "Started"), Outcome.FAILED),
        (later(*ASKED, "Started", 1, "Not Restarting", status="failed"), Outcome.FAILED),
        (later(status="lost", DesiredStatus="stop"), Outcome.FAILED),
    ],
)
def test_a_restart_in_place(now, outcome):
    assert decide.of_batch(BATCH, {"one": now}, reschedule=False).outcome is outcome


@pytest.mark.parametrize(
    ("replacement", "outcome"),
    [
        (None, Outcome.WAITING),
        (allocation("pending", ID="two"), Outcome.WAITING),
        (allocation("running", "Started", ID="two"), Outcome.SUCCEEDED),
        (allocation("pending", "Started", 1, "Restarting", ID="two"), Outcome.FAILED),
    ],
)
def test_a_reschedule(replacement, outcome):
    now = {"one": later("Killing", DesiredStatus="stop", NextAllocation="two" * bool(replacement))}
    now |= {"two": replacement} if replacement else {}
    assert decide.of_batch(BATCH, now, reschedule=True).outcome is outcome


def test_one_failure_fails_the_batch_while_another_waits():
    batch = [*BATCH, decide.Target({**BEFORE, "ID": "two"}, ["app"])]
    now = {"one": later(), "two": later(status="failed", ID="two")}
    assert decide.of_batch(batch, now, reschedule=False).outcome is Outcome.FAILED


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ({}, [("db", ["db", "log"]), ("one", ["app"])]),
        ({"groups": ["main"]}, [("one", ["app"])]),
        ({"tasks": ["log", "init"]}, [("db", ["log"])]),
    ],
)
def test_only_running_tasks_of_allocations_that_stay_are_restarted(arguments, chosen):
    states = {"init": task(), "db": task(state="running"), "log": task(state="running")}
    allocations = [
        BEFORE,
        {**BEFORE, "ID": "db", "TaskGroup": "db", "TaskStates": states},
        {**BEFORE, "ID": "stopping", "DesiredStatus": "stop"},
        {**BEFORE, "ID": "replaced", "NextAllocation": "one"},
        {**BEFORE, "ID": "lost", "ClientStatus": "lost"},
    ]
    targets = decide.targets(allocations, Restart(job_id="web", **arguments))
    assert [(target.allocation["ID"], target.tasks) for target in targets] == chosen


@pytest.mark.parametrize(
    ("update", "seconds"), [(None, 1), ({"MinHealthyTime": 10}, 1), ({"MinHealthyTime": 3e10}, 30)]
)
def test_a_batch_is_watched_for_its_min_healthy_time(update, seconds):
    other = {"Name": "other", "Update": {"MinHealthyTime": 9e10}}
    job = {"TaskGroups": [{"Name": "main", "Update": update}, other]}
    assert decide.seconds_to_hold(job, BATCH) == seconds
