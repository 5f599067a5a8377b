"""What a plan says once Terraform has stored a job's state without its private state."""

from types import SimpleNamespace

import pytest

from nomad_provider.resources.job import marker, reading
from nomad_provider.resources.job.decide import Step, may_be_the_wanted_run
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.core import replace
from nomad_schemas.job import Hcl2
from tests.resources.job.situations import Story, completed, failed_update, job, wanted

TWO, BATCH, SECOND_BATCH = job(value="two"), job(Type="batch"), job(value="two", Type="batch")


def killed(story, *, wanting=None, written=False):
    """The provider dies in an update to another job, before or after Nomad has stored that."""
    stored, story.record = wanted(story.document), JobRecord()
    if wanting:
        story.edited(wanting)
    if written:
        story._store(story.document)

    story.record.after_loss(story.state, "")
    cache = SimpleNamespace(nomad=story.nomad, parse_stored=lambda *_: stored)
    reading.recover(cache, story.live, story.state, story.record)
    return story._refresh()


def marked_as_failed():
    story = failed_update()
    story.state = replace(story.state, jobspec=marker.marked("", marker.UNCONFIRMED, is_json=False))
    return story


# fmt: off
ROWS = {
    "nothing was wrong": (killed(Story()), Step.LEAVE),
    "before the write": (killed(Story(), wanting=TWO), Step.REGISTER),
    "after the write": (killed(Story(), wanting=TWO, written=True), Step.REGISTER),
    "after the write, with the old jobspec back":
        (killed(Story(), wanting=TWO, written=True).edited(job()), Step.REGISTER),
    "after the write, with secrets":
        (killed(Story(hcl2=Hcl2(vars_wo_version=1)), written=True), Step.REGISTER),
    "before drift was undone": (killed(Story().became(TWO)), Step.REGISTER),
    "before a failed update was repeated": (killed(marked_as_failed()), Step.REGISTER),
    "after a failed update was repeated": (killed(failed_update(), written=True), Step.REGISTER),
    "a completed migration": (killed(completed()).respelt(), Step.LEAVE),
    "a collected migration": (killed(completed().collected()).respelt(), Step.LEAVE),
    "a migration under way": (killed(Story(BATCH, run_once=True)), Step.REGISTER),
    "the next migration": (killed(completed(), wanting=SECOND_BATCH, written=True), Step.REGISTER),
}
# fmt: on


@pytest.mark.parametrize(("story", "expected"), ROWS.values(), ids=ROWS)
def test_what_was_left_to_do_stays_in_the_plan(story, expected):
    assert story.decision().step is expected


def test_the_new_record_salts_the_digests_of_a_job_with_secrets():
    assert killed(Story(hcl2=Hcl2(vars_wo_version=1))).record.salt


@pytest.mark.parametrize("is_json", [False, True])
def test_a_mark_can_be_read(is_json):
    text = '{"ID": "web"}'
    assert marker.mark_in(marker.marked(text, marker.DRIFTED, is_json=is_json)) == marker.DRIFTED
    assert marker.mark_in(text) == ""


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (Story(BATCH, run_once=True), True),
        (Story(BATCH, run_once=True).stopped(), False),
        (Story(BATCH), False),
        (completed(), False),
        (completed().became(SECOND_BATCH), True),
    ],
)
def test_which_version_may_be_the_run_of_an_apply_that_did_not_finish(story, expected):
    assert may_be_the_wanted_run(story.live, story.record, story.config) is expected
