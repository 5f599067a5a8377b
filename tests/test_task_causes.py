import pytest

from nomad_provider.resources.job.causes import of_tasks

CRASH = {"Type": "Terminated", "ExitCode": 7, "DisplayMessage": "Exit Code: 7"}
NO_PROGRAM = {"Type": "Driver Failure", "DisplayMessage": "no such file"}
UNHEALTHY = {"Type": "Alloc Unhealthy", "DisplayMessage": "not healthy in time"}
STARTED = {"Type": "Started", "DisplayMessage": "started"}
KILLING = {"Type": "Killing", "DisplayMessage": "sent a signal"}


def told(*events):
    states = {"app": {"Events": list(events)}}
    allocation = {"ID": "0123456789", "CreateIndex": 1, "TaskGroup": "main", "TaskStates": states}
    return "\n".join(of_tasks([allocation]))


@pytest.mark.parametrize(
    ("failure", "words"), [(CRASH, "exit code 7"), (NO_PROGRAM, "no such file")]
)
def test_a_later_health_verdict_does_not_hide_the_failure(failure, words):
    assert words in told(STARTED, failure, KILLING, KILLING, UNHEALTHY)


def test_a_health_verdict_is_the_cause_when_nothing_failed():
    assert "not healthy in time" in told(STARTED, UNHEALTHY, KILLING, KILLING, KILLING)


def test_a_task_that_ran_well_is_not_mentioned():
    assert told(STARTED, {**CRASH, "ExitCode": 0}) == ""
