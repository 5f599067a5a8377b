"""What is remembered of a job, and what is registered over it."""

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.support.recent import Recent
from nomad_schemas.job import Job
from tests.resources.job.situations import AUTOSCALED, Story, job, wanted

SCALED = job(2, group=AUTOSCALED)


@pytest.mark.parametrize(
    ("since", "expected"),
    [
        (lambda story: story, False),
        (lambda story: story.became(job(7, group=AUTOSCALED)), False),
        (lambda story: story.became(job(2, value="two", group=AUTOSCALED)), True),
        (Story.stopped, True),
    ],
)
def test_what_counts_as_an_edit_between_plan_and_apply(since, expected):
    planned = Story(SCALED)
    assert planned.record.edited_since_refresh(since(Story(SCALED)).live, planned.state) is expected


def test_a_rebuilt_cluster_may_reuse_an_index():
    planned, other = Story(), Story(job(value="two")).live
    assert planned.record.edited_since_refresh({**other, "SubmitTime": 99}, planned.state)


@pytest.mark.parametrize("value", ["one", "edited outside"])
def test_our_own_stop_neither_makes_nor_hides_drift(value):
    story = Story(SCALED).became(job(2, value=value, group=AUTOSCALED))
    off = job(2, value=value, group={"Scaling": {**AUTOSCALED["Scaling"], "Enabled": False}})
    story.record.after_stop(Story(off).stopped().live, story.config)
    assert story.record.has_drifted(story.config) is (value != "one")


@pytest.mark.parametrize(
    ("now", "arguments", "count", "memory"),
    [
        (SCALED, {}, 7, 16),
        (job(3, group=AUTOSCALED), {}, 3, 16),
        (job(None, group=AUTOSCALED), {}, 7, 16),
        (job(2, group={"Scaling": {"Min": 0, "Max": 5}}), {}, 5, 16),
        (job(2), {}, 2, 16),
        (job(3), {"preserve_counts": True}, 7, 16),
        (job(3), {"preserve_resources": True}, 3, 99),
    ],
)
def test_what_an_update_keeps_of_the_live_job(now, arguments, count, memory):
    story = Story(SCALED, **arguments).became(job(7, 99, group=AUTOSCALED))
    (group,) = wanted(now).over(story.live, story.record.counts, story.config)["TaskGroups"]
    assert (group["Count"], group["Tasks"][0]["Resources"]["MemoryMB"]) == (count, memory)


@pytest.mark.parametrize(("own", "argument"), [("one", "two"), ("*", None)])
def test_a_namespace_that_cannot_be_meant(own, argument):
    with pytest.raises(ProviderError, match="namespace"):
        wanted(job(Namespace=own), Job(jobspec="text", namespace=argument))


def test_the_provider_blocks_region_beats_the_jobs():
    assert wanted(job(Region="west")).region == "west"
    assert wanted(job(Region="west"), fixed_region=True).region == ""
    assert wanted(job(Region="global"), region="east").region == "east"


def test_only_the_latest_answers_are_kept():
    recent = Recent(2)
    for key in "abac":
        recent.put(key, key.upper())
    assert [recent.get(key) for key in "abc"] == ["A", None, "C"]


def test_the_record_stores_no_default():
    stored = vars(Story().edited(job(value="two")).applied().record)
    assert all(stored.values())
