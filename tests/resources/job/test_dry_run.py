"""Nomad's figures, as each type of job and each version gives them, and what they mean."""

import pytest

from nomad_provider.resources.job.dry_run import Effects, all_at_once, may_hold_back, of_group
from nomad_provider.resources.job.explain import in_words

KEYS = ("Ignore", "Place", "Stop", "InPlaceUpdate", "DestructiveUpdate", "Canary")


def plan(failed=0, **numbers):
    return {
        "Annotations": {"DesiredTGUpdates": {"g": dict.fromkeys(KEYS, 0) | numbers}},
        "FailedTGAllocs": {"g": {"CoalescedFailures": failed - 1}} if failed else None,
    }


def since_1_11(failed=0, **numbers):
    return plan(failed, RescheduleNow=0, **numbers)


@pytest.mark.parametrize(
    ("job_type", "figures", "running", "expected"),
    [
        ("service", plan(Place=1, DestructiveUpdate=2), 2, Effects(start=1, restart=2)),
        ("service", plan(2, Place=3), 0, Effects(start=1, unplaced=2)),
        ("service", plan(1, DestructiveUpdate=2), 2, Effects(restart=1, unplaced=1)),
        ("service", plan(Place=1, Stop=1, InPlaceUpdate=1), 1, Effects(1, update_in_place=1)),
        ("batch", plan(Stop=2), 0, Effects()),
        ("system", since_1_11(Place=1, DestructiveUpdate=1), 1, Effects(restart=1)),
        ("system", since_1_11(Place=3, InPlaceUpdate=2), 2, Effects(1, update_in_place=2)),
        ("system", since_1_11(Place=2, Ignore=2), 2, Effects()),
        ("system", since_1_11(Place=1, DestructiveUpdate=2), 2, Effects(restart=1, stop=1)),
        ("system", since_1_11(1, DestructiveUpdate=1), 1, Effects(stop=1, unplaced=1)),
        ("system", plan(Place=1, DestructiveUpdate=1), 1, Effects(start=1, restart=1)),
        ("system", plan(Place=2**64 - 1, DestructiveUpdate=2), 2, Effects(restart=1, stop=1)),
        ("sysbatch", since_1_11(DestructiveUpdate=2), 1, Effects(start=1, restart=1)),
        ("sysbatch", since_1_11(InPlaceUpdate=1), 0, Effects()),
    ],
)
def test_what_the_figures_mean(job_type, figures, running, expected):
    assert of_group(job_type, "g", figures, figures, running) == expected
    assert of_group(job_type, "other", figures, figures, 0) == Effects()


def test_canaries_come_from_the_first_step_and_need_room_of_their_own():
    whole = plan(DestructiveUpdate=3)
    effects = of_group("service", "g", plan(Canary=1, Ignore=3), whole, 3)
    assert in_words(effects) == "1 to start as canaries, 3 to restart on promotion"
    crowded = of_group("service", "g", plan(1, Canary=1, Ignore=3), whole, 3)
    assert crowded == Effects(restart=3, unplaced=1)


@pytest.mark.parametrize(
    ("job_type", "figures", "more"),
    [
        ("service", plan(Place=1, Ignore=2), True),
        ("service", plan(Canary=1), True),
        ("service", plan(DestructiveUpdate=1), False),
        ("system", plan(DestructiveUpdate=2), True),
        ("batch", plan(Ignore=2), False),
    ],
)
def test_when_a_second_dry_run_is_needed(job_type, figures, more):
    assert may_hold_back(job_type, figures) == more


def test_the_second_dry_run_lifts_every_limit():
    job = all_at_once({"TaskGroups": [{"Update": {"Canary": 2, "AutoRevert": True}}, {}]})
    first, second = (group["Update"] for group in job["TaskGroups"])
    assert job["Update"] == second == {"MaxParallel": 0, "Canary": 0, "AutoPromote": False}
    assert first == {**second, "AutoRevert": True}


def test_a_first_step_that_meets_only_a_ruled_out_node_leaves_nothing_unplaced():
    first_step, whole = (since_1_11(failed, Place=1, DestructiveUpdate=2) for failed in (1, 0))
    assert of_group("system", "g", first_step, whole, 2) == Effects(restart=1, stop=1)
