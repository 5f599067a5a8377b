"""One row for each row of the tables in the guide to jobs."""

import pytest

from nomad_provider.resources.job import marker, refusals
from nomad_provider.resources.job.decide import (
    Step,
    Way,
    keeps_id,
    must_run_again,
    way_for,
)
from nomad_schemas.core import UNKNOWN
from nomad_schemas.job import Hcl2, Job
from tests.resources.job.situations import (
    AUTOSCALED,
    PERIODIC,
    Story,
    completed,
    failed_update,
    job,
)

LEAVE, FOLLOW, RESTART, STOP = Step.LEAVE, Step.FOLLOW, Step.RESTART, Step.STOP
REGISTER, SWAP, REPLACE = Step.REGISTER, Step.SWAP, Step.REPLACE
DEFER, REFUSE = Step.DEFER, Step.REFUSE
TWO, BATCH, RENAMED = job(value="two"), job(Type="batch"), job(ID="api")


def table(rows):
    return pytest.mark.parametrize(("story", "expected"), rows.values(), ids=rows)


def gives(story, document):
    """The same text gives another job, as when a variable or a file has changed."""
    story.document = document
    return story


def secrets(version):
    return Hcl2(vars_wo_version=version)


# fmt: off
@table({
    "nothing": (Story(), LEAVE),
    "nothing, without a cluster": (Story().given(can_ask=False), LEAVE),
    "layout": (Story().respelt(), LEAVE),
    "the job": (Story().edited(TWO), REGISTER),
    "a variable": (gives(Story(), TWO).sets(hcl2=Hcl2(vars={"a": "b"})), REGISTER),
    "a variable file": (gives(Story(), TWO).sets(hcl2=Hcl2(var_files=["a = 1"])), REGISTER),
    "an unused variable": (Story().sets(hcl2=Hcl2(vars={"a": "b"})), LEAVE),
    "a file": (gives(Story(), TWO).given(files_changed=True), REGISTER),
    "a file, to no effect": (Story().given(files_changed=True), LEAVE),
    "the secrets' version": (Story(hcl2=secrets(1)).sets(hcl2=secrets(2)), REGISTER),
    "a flag": (Story().sets(detach=False), LEAVE),
    "the ID": (Story().edited(RENAMED), REPLACE),
    "the namespace": (Story().sets(namespace="other"), REPLACE),
    "the namespace argument, removed": (Story(namespace="other").sets(namespace=None), REPLACE),
    "the namespace, spelt out": (Story().sets(namespace="default"), LEAVE),
    "the region": (Story().edited(job(Region="west")), REPLACE),
    "the ID, leaving the old job": (Story(deregister_on_id_change=False).edited(RENAMED), SWAP),
    "the ID, unrefreshed": (Story().edited(RENAMED).unrefreshed(), SWAP),
    "the ID, to a job that may not fit": (Story().edited(RENAMED).given(may_not_fit=True), SWAP),
    "the type": (Story().edited(BATCH), REPLACE),
    "to periodic": (Story(BATCH).edited(job(**PERIODIC)), REPLACE),
    "from parameterized": (Story({**BATCH, "ParameterizedJob": {}}).edited(BATCH), REPLACE),
    "the type, unrefreshed": (Story().edited(BATCH).unrefreshed(), REGISTER),
    "the type, never to be stopped": (Story(deregister_on_destroy=False).edited(BATCH), REFUSE),
    "the type, stopped": (Story(deregister_on_destroy=False).stopped().edited(BATCH), REGISTER),
    "to what Nomad refuses": (Story().edited(TWO).given(objections=["No."]), REFUSE),
    "to a pool to come": (Story().edited(TWO).given(objections=[refusals.NO_NODE_POOL]), REGISTER),
    "to an endpoint's name": (Story().edited(job(ID="web/plan")), REFUSE),
    "to a scaled system job": (Story().edited(job(group=AUTOSCALED, Type="system")), REFUSE),
    "an unknown jobspec": (Story().sets(jobspec=UNKNOWN), DEFER),
    "the job, without a cluster": (Story().edited(TWO).given(can_ask=False), DEFER),
    "layout, in the Go provider's state": (Story().remembers(inputs=None).respelt(), LEAVE),
    "the job, in the Go provider's state": (Story().remembers(inputs=None).edited(TWO), REGISTER),
    "read_allocation_ids": (Story().sets(read_allocation_ids=True), FOLLOW),
})
def test_what_counts_as_a_change(story, expected):
    assert story.decision().step is expected


@table({
    "edited": (Story().became(TWO), REGISTER),
    "scaled": (Story().became(job(count=4)), REGISTER),
    "resized": (Story().became(job(memory=99)), REGISTER),
    "edited and put back": (Story().became(TWO).became(job()), LEAVE),
    "tagged": (Story().became(job(VersionTag={"Name": "golden"})), LEAVE),
    "autoscaled": (Story(job(group=AUTOSCALED)).became(job(4, group=AUTOSCALED)), LEAVE),
    "scaled, preserved": (Story(preserve_counts=True).became(job(count=4)), LEAVE),
    "resized, preserved": (Story(preserve_resources=True).became(job(memory=99)), LEAVE),
    "scaled, no longer preserved":
        (Story(preserve_counts=True).became(job(count=4)).sets(preserve_counts=False), REGISTER),
    "untouched, no longer preserved":
        (Story(preserve_resources=True).sets(preserve_resources=False), LEAVE),
    "edited, ignored": (Story().became(TWO).ignoring_jobspec(), LEAVE),
    "stopped": (Story().stopped(), LEAVE),
    "edited and stopped": (Story().became(TWO).stopped(), LEAVE),
    "stopped, then the jobspec changes": (Story().stopped().edited(TWO), REGISTER),
    "stopped, rerun": (Story(rerun_if_dead=True).stopped(), REGISTER),
    "stopped, rerun, ignored":
        (Story(rerun_if_dead=True).became(TWO).stopped().ignoring_jobspec(), RESTART),
    "finished, rerun": (Story(BATCH, rerun_if_dead=True).reports(Status="dead"), REGISTER),
    "all counts zero, rerun": (Story(job(0), rerun_if_dead=True).reports(Status="dead"), LEAVE),
    "imported, and the same": (Story().remembers(unverified=True, inputs=None), LEAVE),
    "imported, and not": (Story().remembers(unverified=True, inputs=None).edited(TWO), REGISTER),
})
def test_drift(story, expected):
    assert story.decision().step is expected


@table({
    "true, running": (Story().sets(stopped=True), STOP),
    "true, started outside": (Story(stopped=True).became(job()), STOP),
    "true, stopped": (Story(stopped=True), LEAVE),
    "true, stopped outside before": (Story().stopped().sets(stopped=True), LEAVE),
    "true, collected": (Story(stopped=True).collected(), LEAVE),
    "true, with an edit": (Story(stopped=True).edited(TWO), REGISTER),
    "true, with other layout": (Story().respelt().sets(stopped=True), STOP),
    "true, ignored": (Story().became(TWO).ignoring_jobspec().sets(stopped=True), STOP),
    "true beats rerun_if_dead": (Story(stopped=True, rerun_if_dead=True).stopped(), LEAVE),
    "false, running": (Story().sets(stopped=False), LEAVE),
    "false, stopped": (Story(stopped=False).stopped(), REGISTER),
    "false, after true": (Story(stopped=True).sets(stopped=False), REGISTER),
    "false, collected": (Story(stopped=True).collected().sets(stopped=False), REGISTER),
    "false, finished": (Story(BATCH, stopped=False).reports(Status="dead"), LEAVE),
    "false, a completed migration": (completed(stopped=False).stopped(), LEAVE),
    "false, ignored":
        (Story(stopped=True).became(TWO).stopped().ignoring_jobspec().sets(stopped=False), RESTART),
    "false, ignored and collected": (
        Story(stopped=True).became(TWO).collected().ignoring_jobspec().sets(stopped=False),
        REGISTER,
    ),
    "unset, after true": (Story(stopped=True).sets(stopped=None), LEAVE),
    "unset, collected": (Story(stopped=True).collected().sets(stopped=None), REGISTER),
})
def test_stopped(story, expected):
    assert story.decision().step is expected


@table({
    "failed": (failed_update(), REGISTER),
    "failed, good jobspec": (failed_update().edited(job()), REGISTER),
    "reverted": (failed_update().became(job()), REGISTER),
    "reverted, good jobspec": (failed_update().became(job()).edited(job()), FOLLOW),
    "reverted, detached": (Story().edited(TWO).applied().became(job()).edited(job()), FOLLOW),
    "reverted twice, good jobspec":
        (failed_update().became(job()).edited(TWO).applied().became(job()).edited(job()), FOLLOW),
    "reverted, third jobspec": (failed_update().became(job()).edited(TWO), REGISTER),
    "reverted and edited": (failed_update().became(job(Priority=51)).edited(job()), REGISTER),
    "reverted and stopped": (failed_update().became(job()).stopped().edited(job()), REGISTER),
    "reverted, with secrets":
        (failed_update(hcl2=secrets(1)).became(job()).edited(job()), REGISTER),
    "completed": (completed(), LEAVE),
    "completed and collected": (completed().collected(), LEAVE),
    "completed, other inputs": (completed().collected().edited(job(2, Type="batch")), REGISTER),
    "run_once, turned on": (Story(BATCH).sets(run_once=True), FOLLOW),
    "run_once, for a service": (Story().sets(run_once=True), REFUSE),
    "promote_canaries, during a deployment":
        (Story(deployment_status="running").sets(promote_canaries=True), FOLLOW),
    "promote_canaries, after one": (Story().sets(promote_canaries=True), LEAVE),
})
def test_waits(story, expected):
    assert story.decision().step is expected


@table({
    "running": (Story(), False),
    "failed": (failed_update(), True),
    "failed and reverted": (failed_update().became(job()), False),
    "failed and stopped": (failed_update().stopped(), False),
    "finished": (Story(BATCH).reports(Status="dead"), False),
    "finished, rerun": (Story(BATCH, rerun_if_dead=True).reports(Status="dead"), True),
    "a migration under way": (Story(BATCH, run_once=True).remembers(unconfirmed=True), False),
    "periodic": (Story(job(**PERIODIC)).remembers(unconfirmed=True), False),
})
def test_when_an_identical_job_needs_a_new_version(story, expected):
    assert must_run_again(story.live, story.record, story.config) is expected
# fmt: on


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('job "web" { meta { node = "${node.unique.id}", client_id = var.client } }', True),
        ('job "web" { id = var.name }', False),
        ('{"job": {"web": {"id": "${var.name}"}}}', False),
    ],
)
def test_an_unknown_variable_can_change_the_id_only_through_its_attribute(text, expected):
    assert keeps_id(Job(jobspec=text), Job(jobspec=text)) is expected
    assert not keeps_id(Job(jobspec=text), Job(jobspec=UNKNOWN))


def test_a_decision_says_why():
    assert Story().became(TWO).decision().trouble == marker.DRIFTED
    assert failed_update().decision().trouble == marker.UNCONFIRMED
    assert Story().edited(job(ID="api", Namespace="b")).decision().moved == ("name", "namespace")
    assert "cannot turn a service job into a batch job" in Story().edited(BATCH).decision().fate


@pytest.mark.parametrize(
    ("live", "expected"),
    [
        (None, Way.CLEAR),
        (Story().live, Way.CLEAR),
        (Story(BATCH).live, Way.BLOCKED),
        (Story(BATCH).stopped().live, Way.PURGE),
        (Story(BATCH).reports(Status="dead").live, Way.PURGE),
    ],
)
def test_only_a_job_that_has_ended_makes_way_for_another_kind(live, expected):
    assert way_for(job(), live) is expected


@pytest.mark.parametrize(
    ("live", "wanted"),
    [
        (job(), BATCH),
        (job(Type="system"), BATCH),
        (job(**PERIODIC), job()),
    ],
)
def test_a_job_that_could_run_again_is_not_purged_for_being_dead(live, wanted):
    """Such as a service that somebody has scaled to zero."""
    assert way_for(wanted, Story(live).reports(Status="dead").live) is Way.BLOCKED
