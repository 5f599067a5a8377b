"""A job that was applied, what may happen to it afterwards, and the facts that a plan would get."""

import copy
from types import SimpleNamespace
from unittest.mock import patch

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework.session import Session
from nomad_provider.jobspec.comparing.compare import changes_between
from nomad_provider.jobspec.parsing.parse import Parsed
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.plan import plan_block
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.write_only import plan_versions
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import outputs, planning, reading
from nomad_provider.resources.job.decide import Decision, Situation, decide
from nomad_provider.resources.job.dry_run import DryRun
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import JobCache, Wanted, source_of
from nomad_schemas.core import known, replace
from nomad_schemas.job import Job
from nomad_schemas.provider import ProviderConfig

REFUSE = "the plan fails"
AUTOSCALED = {"Scaling": {"Enabled": True, "Min": 0, "Max": 9}}
PERIODIC = {"Type": "batch", "Periodic": {"Spec": "@daily"}}


def job(count=1, memory=16, value="one", group=(), **fields):
    task = {"Name": "app", "Env": {"VALUE": value}, "Resources": {"MemoryMB": memory}}
    main = {"Name": "main", "Count": count, "Tasks": [task], **copy.deepcopy(dict(group))}
    return {"ID": "web", "Type": "service", "TaskGroups": [main], **fields}


def wanted(document, config=None, files=(), shaped=False, **options):
    config = config or Job(jobspec="text")
    parsed = Parsed(document, {"Priority": 50, **document}, list(files), is_shaped_by_files=shaped)
    return Wanted(source_of(config), parsed, config.namespace, **options)


class Client:
    """Has the provider block's settings, and can make no request."""

    def __init__(self, **settings):
        settings = {"explain_job_changes": False, **settings}
        self.settings = SimpleNamespace(config=ProviderConfig(**settings))


class Story:
    """Starts with an apply. Each method is one later event, and returns the story."""

    def __init__(self, document=None, *, files=(), shaped=False, render=None, **arguments):
        self.nomad = Client(render_jobs=render)
        self.config, self.document = Job(jobspec="text", **arguments), document or job()
        self.files, self.record, self.live = files, JobRecord(), None
        self.after_refresh, self.shaped, self._index = True, shaped, 0
        self.facts = {"can_ask": True, "deployment": None, "named": None, "explains": False}
        self.facts |= {"objections": [], "may_not_fit": False, "is_in_apply": False}
        self.applied()

    def applied(self):
        self.record.after_register(self._wanted(), self.config, keeps_their_text=False)
        self._store(self._wanted().over(None, None, self.config))
        self.record.after_storing(self._wanted(), self.live, [])
        self.state = replace(self.config, id="web", rendered=None)
        return self._refresh()

    def _store(self, document):
        self._index += 1
        made = {"Namespace": "default", "Region": "global", "Priority": 50, "CreateIndex": 1}
        made |= {"Stop": False, "Status": "running", "Stable": True}
        numbers = dict.fromkeys(
            ("JobModifyIndex", "ModifyIndex", "SubmitTime", "Version"), self._index
        )
        self.live = {**made, **document, **numbers}

    def _refresh(self):
        # These looks need a cluster.
        address, cache = Address(self.nomad, "web", "default"), JobCache(self.nomad)
        with (
            patch.object(reading, "JobWait", lambda *_: SimpleNamespace(has_succeeded=bool)),
            patch.object(reading, "_is_revert_to_secrets", lambda *_: False),
            patch.object(Address, "get", lambda *_: []),
        ):
            self.state = reading.refresh(cache, address, self.live, self.state, self.record)
        return self

    def _wanted(self):
        return wanted(self.document, self.config, self.files, self.shaped)

    # Outside Terraform.

    def became(self, document):
        self._store(document)
        return self._refresh()

    def stopped(self):
        return self.became({**self.live, "Stop": True, "Status": "dead"})

    def reports(self, **fields):
        self.live.update(fields)
        return self._refresh()

    def collected(self):
        self.live = None
        return self._refresh()

    def remembers(self, **fields):
        vars(self.record).update(fields)
        return self._refresh()

    # In the configuration.

    def edited(self, document):
        self.document = document
        return self.sets(jobspec=f"{self.config.jobspec} edited")

    def respelt(self):
        return self.edited(self.document)

    def sets(self, **arguments):
        self.config = replace(self.config, **arguments)
        return self

    def ignoring_jobspec(self):
        return self.sets(jobspec=self.state.jobspec)

    # At plan time.

    def given(self, **facts):
        self.facts |= facts
        return self

    def explained(self, *differences, **groups):
        run = DryRun(groups, {}, [])
        return self.given(explains=True, differences=list(differences), dry_run=run)

    def unrefreshed(self):
        self.after_refresh = False
        return self

    def inputs(self):
        arguments = plan_versions(self.config, plan_block(self.config, self.state), Private())
        now = self._wanted() if known(self.config) else wanted(self.document)
        same = self.live and not changes_between(
            {**self.live, "Region": None},
            {**now.over(self.live, self.record.counts, arguments), "Priority": 50},
        )
        facts = {"wanted": now, "live": self.live, "matches_live": bool(same), "nomad": self.nomad}
        facts["session"] = Session()
        facts["session"].nomad = self.nomad if self.facts["can_ask"] else None
        situation = Situation(self.state, self.config, arguments, self.record, self.after_refresh)
        return situation, SimpleNamespace(**facts | self.facts)

    def decision(self):
        try:
            return decide(*self.inputs())
        except ProviderError:
            return Decision(REFUSE)

    def plan(self):
        """Return the change and the warnings."""
        (situation, facts), report = self.inputs(), Report()
        change = Change(
            self.state, self.config, situation.arguments, after_refresh=self.after_refresh
        )
        with patch.object(planning, "Facts", lambda *_: facts):
            planning.plan_update(change, situation, facts, report)
        return change, "\n".join(f"{d.summary}: {d.detail}" for d in report.diagnostics())

    def predicted(self):
        render = outputs.renders(self.nomad, self.config)
        return outputs.predict(self._wanted(), self.record, self.config, self.state, render=render)


def failed_update(**arguments):
    """A good version, then one whose wait failed."""
    return (
        Story(detach=False, **arguments)
        .edited(job(value="bad"))
        .applied()
        .remembers(unconfirmed=True)
    )


def completed(**arguments):
    story = Story(job(Type="batch"), run_once=True, **arguments)
    return story.reports(Status="dead").remembers(completed=True)
