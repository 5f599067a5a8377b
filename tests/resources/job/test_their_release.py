"""What the state shows of somebody else's release, and what an update takes from it."""

import pytest

from nomad_provider.jobspec.source import Source
from nomad_provider.resources.job.decide import Step
from nomad_provider.resources.job.marker import THEIR_VALUE
from nomad_provider.resources.job.their_release import (
    keeps_their_text,
    with_borrowed,
    with_their_values,
)
from nomad_schemas.core import replace
from nomad_schemas.job import Hcl2
from tests.resources.job.situations import Story, job

OURS = Source("", variables={"tag": "v1"}, var_files=['zone = "a"'])


@pytest.mark.parametrize(
    ("flags", "file", "expected"),
    [
        ({"tag": "v2"}, "", {"tag": "v2"}),
        ({"key": "hush"}, "", {"tag": "v1", "key": THEIR_VALUE}),
        ({"undeclared": "hush"}, "", {"tag": "v1"}),
        ({}, 'tag = "v2"', {"tag": THEIR_VALUE}),
        ({}, 'zone = "a"', {"tag": "v1"}),
        ({}, 'zone = "hush"', {"tag": "v1", "zone": THEIR_VALUE}),
    ],
)
def test_only_the_values_of_our_own_variables_are_shown(flags, file, expected):
    theirs = Source("", variables=flags, var_files=[file])
    assert with_their_values({"tag": "v1"}, OURS, theirs, {"tag", "key", "zone"}) == expected


def test_only_the_named_values_are_borrowed():
    theirs = Source("", variables={"tag": "v2", "key": "k"}, var_files=['zone = "b"\nsize = 2'])
    merged = with_borrowed(OURS, theirs, {"key", "zone"})
    assert merged.variables == {"tag": "v1", "key": "k"}
    assert merged.var_files == ('zone = "a"', 'zone = "b"\n')


def test_an_edited_text_is_ours_even_if_it_has_a_mark():
    story = Story().remembers(unverified=True).became(job(value="two")).ignoring_jobspec()
    assert keeps_their_text(story.state, story.config, story.record)
    assert not keeps_their_text(story.state, story.respelt().config, story.record)


def released(tag, *, ignoring_jobspec=False):
    """A pipeline has deployed v2 over our v1, and the configuration gives this tag."""
    story = Story(job(value="v1"), hcl2=Hcl2(vars={"tag": "v1"})).became(job(value="v2"))
    story.record.after_their_release({"tag": "v1"})
    story.state = replace(story.state, hcl2=Hcl2(vars={"tag": "v2"}))
    story.document = job(value=tag)
    story.sets(hcl2=Hcl2(vars={"tag": tag}))
    return story.ignoring_jobspec() if ignoring_jobspec else story


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (released("v2"), Step.LEAVE),
        (released("v1"), Step.REGISTER),
        (released("v1", ignoring_jobspec=True), Step.LEAVE),
        (released("v3", ignoring_jobspec=True), Step.REGISTER),
    ],
)
def test_what_a_release_plans(story, expected):
    assert story.decision().step is expected
    assert (story.plan()[0].planned == story.state) is (expected is Step.LEAVE)
