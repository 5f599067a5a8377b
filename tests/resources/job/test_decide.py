"""One row for each row of the tables in the guide to jobs."""

import pytest

from nomad_provider.resources.job import marker, refusals
from nomad_provider.resources.job.decide import (
    Step,
    create_has_failed,
    needs_new_version,
)
from nomad_schemas.core import UNKNOWN, replace
from nomad_schemas.job import Hcl2
from tests.resources.job.situations import (
    AUTOSCALED,
    PERIODIC,
    REFUSE,
    Story,
    completed,
    failed_update,
    job,
    wanted,
)

LEAVE, FOLLOW, RESTART, STOP = Step.LEAVE, Step.FOLLOW, Step.RESTART, Step.STOP
REGISTER, SWAP, REPLACE = Step.REGISTER, Step.SWAP, Step.REPLACE
DEFER, HALT = Step.DEFER, Step.HALT
RANDOM = 'job "web" { meta = { run = uuidv4() } }'
PAUSED = {"Scaling": {**AUTOSCALED["Scaling"], "Enabled": False}}
TWO, BATCH, RENAMED = job(value="two"), job(Type="batch"), job(ID="api")


def table(rows):
    return pytest.mark.parametrize(("story", "expected"), rows.values(), ids=rows)


def gives(story, document):
    """The same text gives another job, as when a variable or a file has changed."""
    story.document = document
    return story


def unseen():
    return Story(BATCH, run_once=True).remembers(unconfirmed=True)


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
    "a file": (gives(Story(), TWO).remembers(files_changed=True), REGISTER),
    "a file, to no effect": (Story().remembers(files_changed=True), LEAVE),
    "the secrets' version": (Story(hcl2=secrets(1)).sets(hcl2=secrets(2)), REGISTER),
    "a flag": (Story().sets(detach=False), LEAVE),
    "the ID": (Story().edited(RENAMED), REPLACE),
    "the namespace": (Story().sets(namespace="other"), REPLACE),
    "the namespace argument, removed": (Story(namespace="other").sets(namespace=None), REPLACE),
    "the namespace, spelt out": (Story().sets(namespace="default"), LEAVE),
    "the region": (Story().edited(job(Region="west")), REPLACE),
    "the ID, leaving the old job": (Story(deregister_on_id_change=False).edited(RENAMED), SWAP),
    "the ID, unrefreshed": (Story().edited(RENAMED).unrefreshed(), HALT),
    "the ID, after a halt": (Story().remembers(renamed=True).edited(RENAMED).unrefreshed(), SWAP),
    "the namespace argument, unrefreshed": (Story().sets(namespace="b").unrefreshed(), SWAP),
    "nothing, with uuidv4()": (Story().sets(jobspec=RANDOM).applied(), REGISTER),
    "nothing, with uuidv4() and stopped":
        (Story(stopped=True).sets(jobspec=RANDOM).applied(), LEAVE),
    "nothing, with uuidv4() and run_once":
        (completed().sets(jobspec=RANDOM).applied().remembers(completed=True), LEAVE),
    "a variable, to write-only": (
        Story(hcl2=Hcl2(vars={"a": "b"}, vars_wo_version=1))
        .sets(hcl2=Hcl2(vars_wo={"a": "b"}, vars_wo_version=1)),
        REGISTER,
    ),
    "a migration's variable, to write-only": (completed().sets(hcl2=secrets(1)), FOLLOW),
    "the namespace, to one that may be missing":
        (Story().sets(namespace="other").given(may_not_fit=True), SWAP),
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
    "unset, and started outside without its autoscaling": (
        Story(job(group=PAUSED), stopped=True).sets(stopped=None).became(job(group=PAUSED)),
        REGISTER,
    ),
    "false after true, and autoscaling switched off outside": (
        Story(job(group=PAUSED), stopped=True).edited(job(group=AUTOSCALED)).sets(stopped=False)
        .applied().became(job(group=PAUSED)),
        REGISTER,
    ),
    "unset, collected": (Story(stopped=True).collected().sets(stopped=None), REGISTER),
})
def test_stopped(story, expected):
    assert story.decision().step is expected


@table({
    "failed": (failed_update(), REGISTER),
    "failed, good jobspec": (failed_update().edited(job()), REGISTER),
    "reverted": (failed_update().became(job()), REGISTER),
    "reverted, good jobspec": (failed_update().became(job()).edited(job()), REGISTER),
    "reverted, detached": (Story().edited(TWO).applied().became(job()).edited(job()), REGISTER),
    "reverted twice, good jobspec":
        (failed_update().became(job()).edited(TWO).applied().became(job()).edited(job()), REGISTER),
    "reverted, third jobspec": (failed_update().became(job()).edited(TWO), REGISTER),
    "reverted and edited": (failed_update().became(job(Priority=51)).edited(job()), REGISTER),
    "reverted and stopped": (failed_update().became(job()).stopped().edited(job()), REGISTER),
    "reverted, with secrets":
        (failed_update(hcl2=secrets(1)).became(job()).edited(job()), REGISTER),
    "a lost outcome": (unseen().collected(), REFUSE),
    "a lost outcome, other layout": (unseen().collected().respelt(), REFUSE),
    "a lost outcome, other inputs": (unseen().collected().edited(job(2, Type="batch")), REGISTER),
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
    assert needs_new_version(story.live, story.record, story.config) is expected
# fmt: on


def test_a_new_name_that_shows_while_a_variable_is_unknown_replaces_the_job():
    story = Story().respelt().sets(hcl2=Hcl2(vars={"a": UNKNOWN}))
    assert story.given(named=wanted(job())).plan()[0].replaced_by == []
    assert story.given(named=wanted(RENAMED)).plan()[0].replaced_by == ["name"]


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ({"detach": False}, "failed", True),
        ({"detach": False}, None, True),
        ({"detach": False}, "successful", False),  # `terraform taint`
        ({}, None, False),
        ({"run_once": True}, "unfinished", True),
        ({"run_once": True}, "", False),
    ],
)
def test_which_tainted_jobs_a_create_has_tainted(arguments, status, expected):
    tainted = replace(Story(**arguments).state, deployment_status=status)
    assert create_has_failed(tainted) is expected


def test_a_decision_says_why():
    assert Story().became(TWO).decision().reason == marker.DRIFTED
    assert failed_update().became(job()).decision().reason == marker.UNCONFIRMED
    assert Story().edited(TWO).applied().became(job()).decision().reason == marker.REVERTED
    assert Story().edited(job(ID="api", Namespace="b")).decision().moved == ("name", "namespace")
    assert (
        "cannot turn a service job into a batch job" in Story().edited(BATCH).decision().consequence
    )


@pytest.mark.parametrize(
    ("live", "expected"),
    [
        (None, (False, False)),
        (Story().live, (False, False)),
        (Story(BATCH).live, (True, True)),
        (Story(BATCH).stopped().live, (True, False)),
        (Story(BATCH).reports(Status="dead").live, (True, False)),
    ],
)
def test_only_a_job_that_has_ended_makes_way_for_another_kind(live, expected):
    service = wanted(job())
    assert (service.changes_kind_of(live), service.is_blocked_by(live)) == expected


@pytest.mark.parametrize(
    ("live", "other"),
    [
        (job(), BATCH),
        (job(Type="system"), BATCH),
        (job(**PERIODIC), job()),
    ],
)
def test_a_job_that_could_run_again_is_not_purged_for_being_dead(live, other):
    """Such as a service that somebody has scaled to zero."""
    assert wanted(other).is_blocked_by(Story(live).reports(Status="dead").live)
