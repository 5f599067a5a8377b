"""What a decision plans and says."""

import json
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from nomad_provider.client.errors import UnreachableError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework.session import Session
from nomad_provider.jobspec.comparing.compare import Difference
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.plan import plan_block
from nomad_provider.resources.job import facts, outputs, planning, refusals
from nomad_provider.resources.job.dry_run import Effects
from nomad_schemas.core import UNKNOWN, fields, replace
from nomad_schemas.job import Hcl2, Job
from tests.resources.job.situations import AUTOSCALED, Client, Story, job, wanted

TWO = job(value="two")
OUTPUTS = {name for name, field in fields(Job).items() if field.role == "output"} - {"id"}
NEW_VERSION = {"modify_index", "stable", "status", "submit_time", "version"}
DEPLOYMENT = {"deployment_id", "deployment_status"}
FROM_JOBSPEC = {"all_at_once", "constraints", "datacenters", "periodic_config", "priority"}
FROM_JOBSPEC |= {"task_groups", "update_strategy"}
MOTD = [[["file", "motd"], "digest"]]
PINNED = Hcl2(vars_wo_version=1)
CANARY = job(group={"Update": {"Canary": 1}})


@pytest.mark.parametrize(
    ("story", "unknown"),
    [
        (Story().edited(TWO), NEW_VERSION),
        (Story(render=True).edited(TWO).unrefreshed(), NEW_VERSION),
        (Story(files=MOTD).edited(TWO), NEW_VERSION),
        (Story(files=MOTD, shaped=True).edited(TWO), NEW_VERSION | FROM_JOBSPEC),
        (Story(detach=False).edited(TWO), NEW_VERSION | DEPLOYMENT),
        (Story().sets(stopped=True), NEW_VERSION),
        (Story().sets(read_allocation_ids=True), {"allocation_ids"}),
        (Story(job(Priority=60)).edited(TWO), NEW_VERSION | {"priority"}),
        (Story().remembers(default_priority=50).became(job(Priority=60)), NEW_VERSION),
        (Story().edited(job(Type="batch")).unrefreshed(), NEW_VERSION | {"create_index"}),
        (Story(job(Type="batch")).edited(job(2, Type="batch")), NEW_VERSION | {"create_index"}),
        (Story().stopped().edited(TWO), NEW_VERSION | {"create_index"}),
        (Story(stopped=True).collected().sets(stopped=False), NEW_VERSION | {"create_index"}),
        (
            Story(render=True).edited(TWO).sets(jobspec='job "j" { a = uuidv4() }'),
            NEW_VERSION | {"constraints", "rendered", "task_groups"},
        ),
        (
            Story().sets(jobspec=UNKNOWN),
            OUTPUTS - {"file_digests", "rendered", "name", "allocation_ids", *DEPLOYMENT},
        ),
        (
            Story(render=True).sets(jobspec=UNKNOWN, hcl2=Hcl2(allow_fs=True)),
            OUTPUTS - {"name", "allocation_ids", *DEPLOYMENT},
        ),
    ],
)
def test_only_what_can_change_is_unknown(story, unknown):
    change, _ = story.plan()
    assert change.writes
    assert OUTPUTS - change.predicted == unknown


@pytest.mark.parametrize(
    ("story", "replaced_by", "swaps"),
    [
        (Story().edited(job(ID="api")), ["name"], False),
        (Story().edited(job(Region="west")), ["region"], False),
        (Story().edited(job(Type="batch")), ["type"], False),
        (Story().sets(namespace="other").unrefreshed(), [], True),
    ],
)
def test_what_forces_a_replacement(story, replaced_by, swaps):
    change, _ = story.plan()
    assert (change.replaced_by, change.swaps) == (replaced_by, swaps)


def test_a_restart_promises_nothing_of_a_version_that_it_has_not_seen():
    story = Story(rerun_if_dead=True, render=True).became(TWO).stopped().ignoring_jobspec()
    change, _ = story.plan()
    assert (change.writes, change.planned.stop) == (True, False)
    assert not change.predicted & {"task_groups", "rendered", "priority"}


def test_a_refusal_fails_the_plan():
    with pytest.raises(ProviderError, match="Nomad will refuse"):
        Story().edited(TWO).given(objections=["No."]).plan()


def test_another_spelling_plans_nothing():
    story = Story(hcl2=Hcl2(var_files=["a = 1"])).respelt().sets(hcl2=Hcl2(var_files=["a=1"]))
    assert story.plan()[0].planned == story.unrefreshed().plan()[0].planned == story.state


def test_a_deferred_plan_shows_an_edit_but_promises_no_other_spelling():
    def planned(story, **arguments):
        return story.sets(detach=UNKNOWN, **arguments).plan()[0].planned.jobspec

    assert planned(Story()) == "text"
    assert planned(Story().respelt()) is UNKNOWN
    assert planned(Story().given(can_ask=False), jobspec='job "web" {}') is UNKNOWN
    assert planned(Story(hcl2=PINNED).respelt()) == "text edited"
    assert Story(hcl2=PINNED).respelt().unrefreshed().plan()[0].planned.jobspec == "text edited"
    assert planned(Story().respelt(), stopped=False) == "text edited"
    assert planned(Story().edited(TWO)) == "text edited"


RESTARTS, MEMORY = Effects(restart=3), Difference('group "main" > MemoryMB', "256 -> 64")


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (Story().edited(TWO).explained(MEMORY, main=Effects(update_in_place=3, start=1)), ""),
        (Story().edited(TWO).explained(MEMORY, main=RESTARTS), "A change of MemoryMB restarts"),
        (Story().edited(TWO).explained(MEMORY, main=RESTARTS), "MemoryMB: 256 -> 64"),
        (Story().edited(TWO).explained(MEMORY, main=Effects(stop=1)), "1 to stop"),
        (Story(hcl2=PINNED).edited(TWO).explained(MEMORY, main=RESTARTS), "> MemoryMB\n"),
        (Story().became(TWO).explained(MEMORY), "changed outside Terraform"),
        (Story().edited(job(Type="batch")).explained(), "purged with its history"),
        (Story().edited(job(ID="api")).explained(), ""),
        (Story().sets(stopped=True).explained(), ""),
        (Story().edited(TWO).given(objections=[refusals.NO_NODE_POOL]), "nonexistent node pool"),
    ],
)
def test_a_warning_says_only_what_the_diff_does_not(story, words):
    _, warnings = story.plan()
    assert words in warnings if words else warnings == ""


def deploying(status="running", **group):
    group = {"DesiredCanaries": 2, "HealthyAllocs": 1, "Promoted": False, **group}
    groups = {"g": {"AutoPromote": False, **group}}
    deployment = {"ID": "d", "JobID": "web", "Status": status, "TaskGroups": groups}
    return Story(CANARY).reports(Stable=False).given(deployment=deployment)


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (Story(), ""),
        (Story().stopped(), "stopped outside Terraform: An apply starts it when"),
        (Story(stopped=True), ""),
        (Story(hcl2=PINNED).sets(hcl2=replace(PINNED, vars_wo=UNKNOWN)), ""),
        (Story(job(Stop=True)), ""),
        (Story(stopped=True).sets(stopped=None), "stays stopped"),
        (Story().remembers(unverified=True).ignoring_jobspec(), "may differ from its jobspec"),
        (Story().remembers(dropped=[f"p{n}" for n in range(9)]), "  p7\n  and 1 more"),
        (Story().sets(jobspec="# uuidv4()").applied(), ""),
        (deploying(), "1 of 2 canaries are healthy. Run `nomad deployment promote d`"),
        (deploying(Promoted=True), ""),
        (deploying(AutoPromote=True), ""),
        (deploying("failed"), ""),
        (deploying().reports(Stable=True), ""),
    ],
)
def test_what_an_empty_plan_says(story, words):
    change, warnings = story.plan()
    assert not change.writes
    assert words in warnings if words else warnings == ""


def main_group(rendered):
    return json.loads(rendered)["TaskGroups"][0]


def test_rendered_leaves_out_what_moves_with_the_cluster():
    scaled = Story(job(2, group=AUTOSCALED), render=True).became(job(7, 99, group=AUTOSCALED))
    assert main_group(scaled.state.rendered)["Count"] == 2
    assert main_group(scaled.state.rendered)["Tasks"][0]["Resources"] == {"MemoryMB": 99}
    assert main_group(scaled.edited(job(3, group=AUTOSCALED)).predicted()["rendered"])["Count"] == 3
    preserved = Story(render=True, preserve_counts=True, preserve_resources=True).state.rendered
    assert main_group(preserved).keys() == {"Name", "Tasks"}
    assert "Resources" not in preserved


def test_write_only_values_reach_no_output():
    holder = job(group={"Meta": {"a": "hush"}}, Constraints=[{"RTarget": "hush"}], value="hush")
    story = Story(holder, render=True, hcl2=Hcl2(vars_wo_version=1))
    assert "hush" not in repr([vars(story.state), story.predicted(), vars(story.record)])
    assert story.predicted()["rendered"] is None


def test_what_nomad_adds_is_not_promised():
    group = {**AUTOSCALED, "Services": [{"Connect": {"SidecarService": {}}}]}
    state = Story().state
    groups = Story(job(group=group), files=MOTD).predicted()["task_groups"]
    assert (groups[0].count, groups[0].task) == (1, UNKNOWN)
    stored = outputs.without_unknowns(replace(state, task_groups=groups))
    assert (stored.task_groups[0].task, stored.id) == (None, "web")


class TestCreate:
    def plan(self, jobspec="text", *, objections=(), predecessor=None, parse=None):
        config, report = Job(jobspec=jobspec), Report()
        cache = SimpleNamespace(
            nomad=Client(region="west"), parse=parse or (lambda *_: wanted(job()))
        )
        cache.start_reading = cache.as_planned = lambda _: None
        change = Change(
            None, config, plan_block(config, None), predecessor=predecessor, after_refresh=True
        )
        with patch.object(facts, "objections", lambda *_: list(objections)):
            session = Session()
            session.nomad, session.kept = cache.nomad, lambda _: cache
            planning.plan_create(change, session, report)
        return change.planned, [diagnostic.summary for diagnostic in report.diagnostics()]

    def test_what_is_known(self):
        planned, warnings = self.plan()
        assert (planned.name, planned.region, planned.rendered) == ("web", "west", None)
        assert warnings == []
        assert planned.priority is planned.create_index is UNKNOWN
        assert self.plan(UNKNOWN)[0].name is UNKNOWN

    def test_only_a_replacement_needs_its_namespace_at_plan_time(self):
        missing = [refusals.NO_NAMESPACE]
        assert self.plan(objections=missing)[1] == ['Job "web" needs attention']
        with pytest.raises(ProviderError, match="would stop the old job first"):
            self.plan(objections=missing, predecessor=Story().state)
        with pytest.raises(ProviderError, match="Nomad will refuse"):
            self.plan(objections=["No."])

    def test_without_a_cluster(self):
        def parse(*_):
            raise UnreachableError("agent", "refused", transient=True, ambiguous=False)

        planned, warnings = self.plan('job "web" {}', parse=parse)
        assert planned.name is UNKNOWN
        assert warnings == ["The job was not checked, as Nomad cannot be reached"]
