"""Knowing less about an allocation never makes it healthy."""

from copy import deepcopy
from datetime import UTC, datetime
from itertools import accumulate
from random import Random

import pytest

from nomad_provider.operations.health import judge
from nomad_provider.operations.health.judge import Finding, Terms
from nomad_provider.operations.health.verdicts import Outcome
from tests.operations.documents import SECOND, allocation, check, service, task

HISTORIES = 1500
#: What can happen to a task, one event a second from second 100 on.
LIVES = (
    ("Received", "Started"),
    ("Received", "Started", "Restart Signaled", 130, "Restarting", "Started"),
    ("Received", "Started", 1, "Restarting", "Started"),
)


def mostly(random, usual, *others):
    return usual if random.random() < 0.8 else random.choice(others)


def timestamp(second):
    return datetime.fromtimestamp(second, UTC).isoformat()


def some_job(random):
    job = service(
        type=mostly(random, "service", "system", "batch"),
        provider=random.choice([None, "nomad", "consul"]),
        MinHealthyTime=random.choice([1, 10, 30]) * SECOND,
    )
    (group,) = job["TaskGroups"]
    group["Migrate"]["HealthCheck"] = mostly(random, "checks", "task_states")
    for each in group["Services"] or ():
        each["Checks"].append({"Name": "ready"})
    return job


def some_terms(random):
    in_place = {"restarted_after": 101 * SECOND, "restarted_tasks": ["app"]}
    return Terms(
        block=random.choice(["Update", "Migrate"]),
        forgives_crashes=random.choice([True, False]),
        deployment_index=random.choice([0, 30]),
        ignores_consul=mostly(random, False, True),
        **mostly(random, {}, in_place),
    )


def some_look(random, life):
    """Return the servers' record of an allocation, and its client's answer."""
    state = task(*life, state=mostly(random, "running", "pending", "dead"), since=100)
    for event in state["Events"]:
        event["Time"] *= SECOND
    verdict = {
        "Healthy": mostly(random, True, False, None),
        "Timestamp": timestamp(mostly(random, 120, 102)),
        "ModifyIndex": 30,
    }
    status = mostly(random, "running", "pending", "unknown", "lost", "failed")
    record = allocation(status, TaskStates={"app": state}, DeploymentStatus=verdict)
    checks = [
        check(mostly(random, "success", "failure", "pending"), Timestamp=mostly(random, 120, 102))
        for _ in range(2)
    ]
    return {"record": record, "checks": mostly(random, checks, None)}


def silence_the_node(look):
    look["checks"] = None


def drop_a_result(look):
    look["checks"] = look["checks"] and look["checks"][1:]


def age_the_results(look):
    for result in look["checks"] or ():
        result["Timestamp"] -= 19


def drop_the_verdict(look):
    look["record"]["DeploymentStatus"] = None


def age_the_verdict(look):
    verdict = look["record"]["DeploymentStatus"]
    verdict["Timestamp"] = timestamp(datetime.fromisoformat(verdict["Timestamp"]).timestamp() - 19)


def drop_the_task_states(look):
    look["record"]["TaskStates"] = None


def disconnect_the_node(look):
    look["record"]["ClientStatus"] = "unknown"


def is_healthy(job, terms, times, looks):
    finding = Finding()
    for now, look in zip(times, looks, strict=True):
        finding = judge.judge(job, look["record"], look["checks"], terms, finding, now)
    return finding.outcome is Outcome.SUCCEEDED


@pytest.mark.parametrize(
    "weaken",
    [
        silence_the_node,
        drop_a_result,
        age_the_results,
        drop_the_verdict,
        age_the_verdict,
        drop_the_task_states,
        disconnect_the_node,
    ],
)
def test_less_or_older_evidence_never_makes_an_allocation_healthy(weaken):
    random, mattered = Random(0), 0
    for _ in range(HISTORIES):
        job, terms, life = some_job(random), some_terms(random), random.choice(LIVES)
        looks = [some_look(random, life) for _ in range(random.randint(1, 3))]
        times = list(accumulate(random.choice([1, 10, 30]) for _ in looks))
        weaker = deepcopy(looks)
        for look in random.sample(weaker, random.randint(1, len(weaker))):
            weaken(look)
        before, after = (is_healthy(job, terms, times, each) for each in (looks, weaker))
        assert before or not after, (job, terms, times, looks, weaker)
        mattered += before and not after
    assert mattered, "this evidence never decided anything"
