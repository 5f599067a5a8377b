import pytest

from nomad_provider.operations.health.causes import (
    of_endings,
    of_task,
    troubled_tasks,
    without_credentials,
)
from nomad_provider.operations.health.task_logs import last_lines

CRASH = {"Type": "Terminated", "ExitCode": 7, "DisplayMessage": "Exit Code: 7"}
NO_PROGRAM = {"Type": "Driver Failure", "DisplayMessage": "no such file"}
UNHEALTHY = {"Type": "Alloc Unhealthy", "DisplayMessage": "not healthy in time"}
STARTED = {"Type": "Started", "DisplayMessage": "started"}
KILLING = {"Type": "Killing", "DisplayMessage": "sent a signal"}


def told(*events):
    states = {"app": {"Events": list(events)}}
    allocation = {"ID": "0123456789", "CreateIndex": 1, "TaskGroup": "main", "TaskStates": states}
    return "\n".join(map(of_task, troubled_tasks([allocation])))


@pytest.mark.parametrize(
    ("failure", "words"), [(CRASH, "exit code 7"), (NO_PROGRAM, "no such file")]
)
def test_a_later_health_verdict_does_not_hide_the_failure(failure, words):
    assert words in told(STARTED, failure, KILLING, KILLING, UNHEALTHY)


def test_a_health_verdict_is_the_cause_when_nothing_failed():
    assert "not healthy in time" in told(STARTED, UNHEALTHY, KILLING, KILLING, KILLING)


def test_a_task_that_was_told_to_end_has_not_failed():
    assert told(STARTED, KILLING, CRASH) == ""


def test_nomads_guess_gives_way_to_a_known_cause():
    states = {"app": {"Events": [STARTED, UNHEALTHY]}}
    allocation = {"ID": "0123456789", "CreateIndex": 1, "TaskGroup": "main", "TaskStates": states}
    (task,) = troubled_tasks([allocation], unhealthy=[allocation])
    assert task.has_run
    assert "not healthy in time" not in of_task(task)


def test_a_task_that_ran_well_is_not_mentioned():
    assert told(STARTED, {**CRASH, "ExitCode": 0}) == ""


def test_an_allocation_that_was_cut_short_is_explained():
    states = {"app": {"Events": [STARTED, KILLING]}}
    stopped = {"ID": "0123456789", "ClientStatus": "complete", "TaskStates": states}
    stopped |= {"DesiredDescription": "", "ClientDescription": "out of time"}
    assert of_endings([stopped]) == ["Allocation 01234567 was ended by Nomad: out of time"]
    assert of_endings([{**stopped, "NextAllocation": "next"}]) == []


@pytest.mark.parametrize(
    ("log", "lines"),
    [
        ("", []),
        ("one\r\n\x1b[31mtwo\x1b[0m\x07\n\n", ["one", "two"]),
        ("".join(f"{n}\n" for n in range(50)), [str(n) for n in range(30, 50)]),
        ("x" * 8186 + "\nlast\n", ["last"]),
    ],
    ids=["empty", "control codes", "long", "cut in a line"],
)
def test_the_end_of_a_log_is_whole_lines_of_plain_text(log, lines):
    assert last_lines(log) == lines


@pytest.mark.parametrize(
    "text",
    [
        'failed to download artifact "https://me:hunter2@files/app.zip?token=hunter3": 404',
        'Get "https://hunter2@files/app.zip": refused, and git::ssh://me:hunter3@files/app.zip',
        'parse "https://me:hunter2/x y@z\\"hunter3@files/app.zip": invalid port ":hunter2" after',
        "s3::https://files/app.zip?aws_access_key_id=hunter2&aws_access_key_secret=hunter3",
        "git@files:app.zip?sshkey=hunter2",
        "cannot open dsn=me:hunter2@tcp(files)/app.zip",
    ],
)
def test_no_event_or_log_shows_a_urls_credentials(text):
    for shown in (told({**NO_PROGRAM, "DisplayMessage": text}), *last_lines(text)):
        assert "hunter" not in shown
        assert "app.zip" in shown


@pytest.mark.parametrize(
    "text",
    ['Get "http://10.0.0.1:80/health": refused', "no image redis:7@sha256:abc", "Is it up? No."],
)
def test_other_text_is_kept(text):
    assert without_credentials(text) == text
