import pytest

from nomad_provider.operations.health import judge
from nomad_provider.operations.health.judge import Finding, Terms
from nomad_provider.operations.health.verdicts import Outcome
from tests.operations.documents import SECOND, allocation, check, service, table, task

WAITING, HEALTHY, FAILED = Outcome.WAITING, Outcome.SUCCEEDED, Outcome.FAILED
PLAIN, CHECKED, CONSUL = service(), service(provider="nomad"), service(provider="consul")
SLOW = service(MinHealthyTime=30 * SECOND)
DEPLOYED, MOVED = Terms(), Terms(block="Migrate")
RESTARTED = Terms(forgives_crashes=False, restarted_after=2, restarted_tasks=["app"])
ASKED = ("Restart Signaled", 130, "Restarting")
FAILING = check("failure", StatusCode=500, Output="password=hunter2")


def running(*events, status="running", state="running", **more):
    return allocation(status, "Received", "Started", *events, state=state, **more)


def found(healthy, at="1970-01-01T02:00:01.123456789+02:00", index=30):
    return {"DeploymentStatus": {"Healthy": healthy, "Timestamp": at, "ModifyIndex": index}}


def after(seconds, job, subject, checks=(), terms=DEPLOYED):
    """Return the finding of a second look, between which nothing has changed."""
    first = judge.judge(job, subject, checks, terms, Finding(), 1000)
    return judge.judge(job, subject, checks, terms, first, 1000 + seconds)


@table(
    ("seconds", "job", "terms", "outcome"),
    {
        "too soon": (9, PLAIN, DEPLOYED, WAITING),
        "min_healthy_time": (10, PLAIN, DEPLOYED, HEALTHY),
        "the migrate block's, too soon": (19, PLAIN, MOVED, WAITING),
        "the migrate block's": (20, PLAIN, MOVED, HEALTHY),
        "with a pause, too soon": (14, PLAIN, Terms(extra_seconds=5), WAITING),
        "a pause beyond the deadline": (110, PLAIN, Terms(extra_seconds=100), HEALTHY),
        "never less than a second": (0.5, service(MinHealthyTime=1), DEPLOYED, WAITING),
    },
)
def test_how_long_tasks_have_to_run(seconds, job, terms, outcome):
    assert after(seconds, job, running(), terms=terms).outcome is outcome


def test_a_crash_between_two_looks_starts_the_time_anew():
    first = judge.judge(PLAIN, running(), [], DEPLOYED, Finding(), 0)
    again = running(1, "Restarting", "Started")
    assert judge.judge(PLAIN, again, [], DEPLOYED, first, 11).outcome is WAITING


@table(
    ("job", "checks", "cause"),
    {
        "passing": (CHECKED, [check()], ""),
        "failing": (
            CHECKED,
            [check(), FAILING],
            'check "alive" of service "web" fails (HTTP status 500)',
        ),
        "refused": (CHECKED, [check("failure", Output="nomad: refused")], "fails (refused)"),
        "pending": (CHECKED, [check("pending")], "has not run since the task started"),
        "from before the start": (
            CHECKED,
            [check(Timestamp=0)],
            "has not run since the task started",
        ),
        "no results yet": (CHECKED, [], "its checks have not run yet"),
        "on_update = ignore": (CHECKED, [{**FAILING, "Mode": "readiness"}], ""),
        "task_states": (service(provider="nomad", HealthCheck="task_states"), [FAILING], ""),
        "manual": (service(provider="nomad", HealthCheck="manual"), [FAILING], ""),
        "Consul's, not reported yet": (CONSUL, [], "its Consul checks pass"),
        "a silent node": (CHECKED, None, "its node does not answer"),
        "a silent node, and no checks": (PLAIN, None, "its node does not answer"),
    },
)
def test_checks(job, checks, cause):
    assert after(30, job, running(), checks).outcome is (WAITING if cause else HEALTHY)
    late = after(61, job, running(), checks)
    assert late.outcome is (FAILED if cause else HEALTHY)
    assert late.cause.endswith(cause)


@table(
    ("job", "subject", "checks", "terms", "outcome"),
    {
        "healthy": (CONSUL, running(**found(True)), [], DEPLOYED, HEALTHY),
        "on a silent node": (CONSUL, running(**found(True)), None, DEPLOYED, WAITING),
        "by a shorter time": (SLOW, running(**found(True)), [], DEPLOYED, WAITING),
        "in the deployment": (
            SLOW,
            running(**found(True)),
            [],
            Terms(deployment_index=30),
            HEALTHY,
        ),
        "after it": (SLOW, running(**found(True)), [], Terms(deployment_index=29), WAITING),
        "before the last start": (
            PLAIN,
            running(**found(True, "1970-01-01T00:00:00Z")),
            [],
            DEPLOYED,
            WAITING,
        ),
        "before a restart": (
            PLAIN,
            running(*ASKED, "Started", **found(True)),
            [],
            RESTARTED,
            WAITING,
        ),
        "and a check fails now": (CHECKED, running(**found(True)), [FAILING], DEPLOYED, WAITING),
        "and a task is down now": (
            PLAIN,
            running(1, state="pending", **found(True)),
            [],
            DEPLOYED,
            WAITING,
        ),
    },
)
def test_nomads_verdict_spares_the_wait_only_while_it_holds(job, subject, checks, terms, outcome):
    assert after(0, job, subject, checks, terms).outcome is outcome


def test_an_allocation_that_nomad_gave_up_on_may_have_recovered():
    assert after(10, CHECKED, running(**found(False)), [check()]).outcome is HEALTHY


def without_migrate_checks():
    job = service(provider="consul")
    job["TaskGroups"][0]["Migrate"]["HealthCheck"] = "task_states"
    return job


def judged_before(*events):
    subject = running(**found(True, "1970-01-01T00:00:01Z"))
    subject["TaskStates"]["app"]["Events"] += task(*events, since=2 * SECOND)["Events"]
    return subject


@table(
    ("job", "subject", "terms", "outcome"),
    {
        "a restart in place": (
            CONSUL,
            running(*ASKED, "Started", **found(True)),
            RESTARTED,
            FAILED,
        ),
        "a system job": (service(type="system", provider="consul"), running(), DEPLOYED, WAITING),
        "a batch job": (service(type="batch", provider="consul"), running(), DEPLOYED, HEALTHY),
        "left out by the caller": (CONSUL, running(), Terms(ignores_consul=True), HEALTHY),
        "given up on": (CONSUL, running(**found(False)), Terms(forgives_crashes=False), FAILED),
        "not looked at": (without_migrate_checks(), running(**found(True)), DEPLOYED, FAILED),
        "looked at in the deployment": (
            without_migrate_checks(),
            running(**found(True)),
            Terms(deployment_index=30),
            HEALTHY,
        ),
        "a crash since": (CONSUL, judged_before(1, "Restarting", "Started"), DEPLOYED, FAILED),
        "a template's restart since": (CONSUL, judged_before(*ASKED, "Started"), DEPLOYED, HEALTHY),
    },
)
def test_consuls_checks_need_nomads_verdict(job, subject, terms, outcome):
    assert after(10, job, subject, terms=terms).outcome is outcome


def test_a_stopped_allocation_is_explained_by_its_last_failing_check():
    first = judge.judge(CHECKED, running(), [FAILING], RESTARTED, Finding(), 0)
    ended = judge.judge(CHECKED, running(status="failed"), None, RESTARTED, first, 1)
    assert "HTTP status 500" in ended.cause


def test_results_that_a_rollback_has_dropped_leave_the_failing_check_as_the_cause():
    """The client drops them before the servers hear that the allocation has stopped."""
    first = judge.judge(CHECKED, running(), [FAILING], DEPLOYED, Finding(), 0)
    assert judge.judge(CHECKED, running(), [], DEPLOYED, first, 1).cause == first.cause


def by_check_restart():
    subject = running(*ASKED, "Started", *ASKED, "Started")
    subject["TaskStates"]["app"]["Events"][6]["RestartReason"] = 'healthcheck: check "alive"'
    return subject


def test_a_check_that_meets_the_killed_task_leaves_the_services_reply_as_the_cause():
    """check_restart ends the task before the servers hear of it, and the check goes on."""
    refused = check("failure", Output="nomad: connection refused")
    started = running(*ASKED, "Started")
    found = judge.judge(CHECKED, started, [FAILING], RESTARTED, Finding(), 0)
    found = judge.judge(CHECKED, started, [refused], RESTARTED, found, 1)
    ended = judge.judge(CHECKED, by_check_restart(), [refused], RESTARTED, found, 2)
    assert (ended.outcome, "HTTP status 500" in ended.cause) == (FAILED, True)


@table(
    ("subject", "outcome"),
    {
        "not signalled yet": (running(), WAITING),
        "stopping": (running(*ASKED, state="pending"), WAITING),
        "started": (running(*ASKED, "Started"), HEALTHY),
        "again, for a template": (running(*ASKED, "Started", *ASKED, "Started"), HEALTHY),
        "again, by check_restart": (by_check_restart(), FAILED),
        "crashed": (running(*ASKED, "Started", 1, "Restarting"), FAILED),
        "the driver failed": (running(*ASKED, "Driver Failure", "Restarting", "Started"), FAILED),
        "failed": (running(*ASKED, "Started", 1, status="failed"), FAILED),
        "lost": (running(status="lost"), FAILED),
        "disconnected": (running(*ASKED, "Started", status="unknown"), WAITING),
    },
)
def test_a_restart_in_place(subject, outcome):
    assert after(10, PLAIN, subject, terms=RESTARTED).outcome is outcome


def helper(hook, sidecar=False):
    return {"Name": "helper", "Lifecycle": {"Hook": hook, "Sidecar": sidecar}}


@table(
    ("other", "state", "outcome"),
    {
        "a prestart task has ended": (helper("prestart"), task(0), HEALTHY),
        "a poststart task has failed": (helper("poststart"), {**task(1), "Failed": True}, WAITING),
        "a sidecar has ended": (helper("prestart", sidecar=True), task(0), WAITING),
        "a poststop task waits": (helper("poststop"), task(state="pending"), HEALTHY),
        "a second main task waits": ({"Name": "helper"}, task(state="pending"), WAITING),
    },
)
def test_which_tasks_have_to_run(other, state, outcome):
    subject = running()
    subject["TaskStates"]["helper"] = state
    assert after(10, service(other), subject).outcome is outcome


@table(
    ("job", "subject", "outcome"),
    {
        "to be rescheduled": (PLAIN, running(1, status="failed"), WAITING),
        "out of tries": (
            PLAIN,
            running(1, status="failed", RescheduleTracker={"Events": [{}]}),
            FAILED,
        ),
        "batch work is done": (service(type="batch"), running(0, status="complete"), HEALTHY),
        "batch work was killed": (
            service(type="batch"),
            running("Killing", status="complete"),
            FAILED,
        ),
    },
)
def test_an_allocation_that_has_ended(job, subject, outcome):
    assert after(0, job, subject).outcome is outcome


@pytest.mark.parametrize(("last_event", "outcome"), [("Received", WAITING), ("Task Setup", FAILED)])
def test_copying_a_disk_does_not_count_towards_the_deadline(last_event, outcome):
    assert after(600, PLAIN, allocation("pending", last_event, state="pending")).outcome is outcome


@table(
    ("subject", "checks", "was_unhealthy"),
    {
        "healthy": (running(**found(True)), [check()], False),
        "still starting": (running(), [FAILING], False),
        "never healthy": (running(**found(False)), None, True),
        "its check fails now": (running(**found(True)), [FAILING], True),
        "between two crashes": (running(1, status="pending", **found(True)), None, True),
    },
)
def test_what_was_unhealthy_before_a_drain(subject, checks, was_unhealthy):
    assert judge.was_unhealthy(subject, checks) is was_unhealthy
