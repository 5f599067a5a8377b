"""Carrying out steps with a real CLI, judging each command, and recovering from failures.

A step is a line of words. `job rename 1` edits the configuration, with a method of `Section`.
`apply`, and the other commands of `Walker`, apply the edits so far.
"""

import json
import os
import re
import signal
import subprocess
import uuid
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from requests import HTTPError

from acceptance.support.jobspecs import jobspec
from acceptance.walk import state
from acceptance.walk.kinds import KINDS, Volumes
from acceptance.walk.rules import RULES, Outcome
from acceptance.walk.section import ALIAS, Section
from tools.dev_agent import wait_for
from tools.fault_proxy import HANG, LOSE_REPLY, Answer, Landed

FAULTS = {"refused": Answer(403, "Permission denied"), "lost": LOSE_REPLY}
HOLDS = {"before": HANG, "after": Landed(HANG)}


class Finding(NamedTuple):
    kind: str
    problem: str
    #: The steps that concern this kind, and how many commands the walk had run.
    steps: list[str]
    commands: int
    output: str


def _hooks(events, event_type, key="hook"):
    found = (event[key] for event in events if event.get("type") == event_type)
    return {(each["resource"]["addr"], each["action"]) for each in found}


def _errors(run):
    found = (event["diagnostic"] for event in run.events if event.get("type") == "diagnostic")
    return [diagnostic for diagnostic in found if diagnostic["severity"] == "error"]


class Walker:
    """`report` is given each finding. The walk then goes on without the type that it concerns."""

    def __init__(self, terraform, proxy, csi_root, report):
        self.terraform, self.proxy, self.report = terraform, proxy, report
        self.prefix = f"w{uuid.uuid4().hex[:6]}"
        self.sections = {
            key: Section(kind(proxy.agent, csi_root, terraform.folder), f"{self.prefix}-{key}")
            for key, kind in KINDS.items()
        }
        self._all_sections = list(self.sections.values())
        self.steps, self.tally, self.errors = [], Counter(), Counter()
        self._after_plan, self._log = [], []
        self._reset_circumstances()

    def _reset_circumstances(self):
        self._before, self._disturbed = {}, False
        self._edited_after_plan, self._mounted = set(), set()

    def take(self, step):
        self.steps.append(step)
        first, *words = step.split()
        if first not in KINDS:
            try:
                self._until_applied(lambda: getattr(self, first)(*words))
            except (AssertionError, subprocess.TimeoutExpired) as error:  # see `Run`
                self._found(None, f"the provider broke down: {error}")
        elif words[-1] == "after_plan":
            self._after_plan.append((first, words[0], int(words[1])))
        else:
            self._edit(first, words[0], int(words[1]))

    def _edit(self, key, verb, pick):
        # Nomad may refuse an edit by hand, as for the name of a host volume that was just deleted.
        with suppress(HTTPError):
            return getattr(self.sections[key], verb)(pick) if key in self.sections else None

    # Commands. Each returns its runs.

    def apply(self):
        return [self.terraform.try_apply(*self._flags())]

    def apply_spoiling(self, fault, method):
        """Spoil the first write with this method, for each type."""
        faults = [
            self.proxy.inject(FAULTS[fault], f"{method} {section.kind.written}")
            for section in self.sections.values()
        ]
        runs = self.apply()
        self._disturbed = any(fault.hits for fault in faults)
        return runs

    def interrupt(self, when, key):
        """Press Ctrl-C just before or after Nomad gets the first write of this type."""
        hold = self.proxy.inject(HOLDS[when], f"(PUT|DELETE) {KINDS[key].written}")
        process = self.terraform.start("apply", "-json", "-auto-approve", *self._flags())
        while process.poll() is None and not hold.hits:
            with suppress(subprocess.TimeoutExpired):  # a full pipe would block the CLI
                process.communicate(timeout=0.05)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
            self._disturbed = True
        return [self.terraform.finish(process)]

    def apply_saved_plan(self):
        plan = self.terraform.try_plan("-out=saved", *self._flags())
        if plan.exit_code:
            return [plan]
        self._edited_after_plan = {self._edit(*edit) for edit in self._after_plan}
        self._before, self._disturbed = self._survey(), True
        return [plan, self.terraform.run("apply", "-json", "saved")]

    def apply_while_mounted(self):
        """Have a job mount every host volume."""
        nomad, names = self.proxy.agent, list(self._before.get("host", ()))
        mounts = (
            f'volume "v{i}" {{\ntype = "host"\nsource = "{name.removesuffix("[0]")}"\n'
            f"per_alloc = {json.dumps(name.endswith('[0]'))}\n}}\n"
            for i, name in enumerate(names)
        )
        nomad.run_job(jobspec(self.prefix, group="".join(mounts)))
        try:
            with suppress(TimeoutError):  # a volume may not be ready
                wait_for(lambda: nomad.live_allocations(self.prefix), "the job's placement", 10)
                self._mounted = set(names)
            return self.apply()
        finally:
            nomad.delete("/v1/job/{}", self.prefix)
            wait_for(lambda: not nomad.live_allocations(self.prefix), "the job to end")

    def _flags(self):
        return [
            f"-replace={address}"
            for section in self.sections.values()
            for address in sorted(section.replaced & section.instances().keys())
        ]

    # Getting back to a clean state

    def _until_applied(self, command):
        """A command that is refused outright is run again, without the edits that were refused."""
        remedies = self._remedies()
        for section in self.sections.values():
            if section.tainted:
                state.set_tainted(self.terraform, section.kind.type_name, section.tainted)
        retried = False
        while self.sections and (runs := self._judge(command))[-1].exit_code:
            began = _hooks(runs[-1].events, "apply_start")
            self.tally["failed" if began else "refused"] += 1
            if began or len(runs) > 1:
                command = self.apply
                for section in self.sections.values():
                    section.replaced.clear()
                if not retried:
                    retried, remedies = True, self._remedies()  # for the edits after a plan
                    continue
            for key in self._blamed(runs[-1]):
                if remedies[key]:
                    remedies[key].pop(0)(self.sections[key])
                else:
                    self._found(key, "there is no way back to a clean state")
        if retried:
            self._require_an_empty_plan()
        self._after_plan.clear()
        for section in self.sections.values():
            section.accept()

    def _remedies(self):
        return {key: [self._undo, self._import_anew] for key in self.sections}

    def _require_an_empty_plan(self):
        self._write_configuration()
        plan = self.terraform.plan()
        self.tally["commands"] += 1
        self._log.append(("plan", [plan]))
        for key, section in list(self.sections.items()):
            if any(address.startswith(f"{section.kind.type_name}.") for address in plan.actions):
                self._found(key, "after a failure and a successful apply, the plan is not empty")

    def _blamed(self, run):
        """Name the kinds that the errors concern. An error in a destroy's plan has no address."""
        addresses = [error.get("address") for error in _errors(run)]
        text = f"{run.errors} {addresses} {_hooks(run.events, 'apply_errored')}"

        def clues(section):
            held = state.instances(self.terraform.stored(), section.kind.type_name)
            ids = (instance["attributes"]["id"] for _, instance in held)
            return (f"{section.kind.type_name}.", *section.names, *ids)

        blamed = [key for key, each in self.sections.items() if any(c in text for c in clues(each))]
        return blamed or list(self.sections)

    def _undo(self, section):
        section.undo()
        state.set_tainted(self.terraform, section.kind.type_name, ())
        self.tally["undone"] += 1

    def _import_anew(self, section):
        state.forget(self.terraform, section.kind.type_name, section.scaffolding())
        section.imports = {address: name for address, (_, name) in section.instances().items()}
        self.tally["imported anew"] += 1

    # Judging

    def _survey(self):
        return {
            key: {name: seen for name in section.names if (seen := section.kind.look(name))}
            for key, section in self.sections.items()
        }

    def _write_configuration(self):
        documents = [d for section in self.sections.values() for d in section.documents()]
        alias = {"provider": {"nomad": {"alias": ALIAS}}}
        self.terraform.write(json.dumps([alias, *documents], indent=1), "walk.tf.json")

    def _judge(self, command):
        self._write_configuration()
        self._reset_circumstances()
        for section in self.sections.values():  # as the guide says, after an unfinished move
            state.forget_handed_over(self.terraform, section.kind.type_name, section.now.aliased)
        self._before, stored = self._survey(), self.terraform.stored()
        try:
            runs = command()
        finally:
            self.proxy.heal()
            self.proxy.requests.clear()
        self.tally["commands"] += len(runs)
        self._log.append((self.steps[-1], runs))
        self.errors.update(re.sub('".*"', "…", e["summary"])[:70] for e in _errors(runs[-1]))
        for key, after in self._survey().items():
            section = self.sections[key]
            outcome = self._outcome(section, self._before[key], after, stored, runs)
            problems = [problem for rule in RULES for problem in rule(outcome)]
            if isinstance(section.kind, Volumes):
                problems += [
                    f"the disk {n} is gone" for n in section.kind.lost_disks(section.names)
                ]
            if problems:
                self._found(key, "; ".join(problems))
        return runs

    def _outcome(self, section, before, after, stored, runs):
        def moved(address):
            block, bracket, index = address.partition("[")
            return section.moves.get(block, block) + bracket + index

        def name_of(attributes):
            """Only a refresh would tell the state that the object was renamed or made anew."""
            by_id = (name for name, seen in before.items() if seen.import_id == attributes["id"])
            named = section.kind.name_in(attributes)
            return next(by_id, named if named in attributes["id"] else None)

        events = [event for run in runs for event in run.events]
        held = [
            (moved(address), name_of(instance["attributes"]))
            for address, instance in state.instances(stored, section.kind.type_name)
        ]
        return Outcome(
            before=before,
            after=after,
            wanted=section.wanted(),
            instances=section.instances(),
            held=held + list(section.imports.items()),
            succeeded=not runs[-1].exit_code,
            warnings="".join(run.warnings for run in runs),
            planned=_hooks(events, "planned_change", "change"),
            completed=_hooks(events, "apply_complete"),
            errored=_hooks(events, "apply_errored"),
            replaced=section.replaced,
            disturbed=self._disturbed,
            edited_after_plan=self._edited_after_plan,
            mounted=self._mounted,
        )

    def _found(self, key, problem):
        """A finding without a kind ends the walk."""
        keys = [key] if key else list(self.sections)
        steps = [s for s in self.steps if s.split()[0] in keys or s.split()[0] not in KINDS]
        output = self._transcript([self.sections[each] for each in keys])
        self.report(Finding(key or "all", problem, steps, self.tally["commands"], output))
        for section in map(self.sections.pop, keys):
            state.forget(self.terraform, section.kind.type_name, section.scaffolding())

    def _transcript(self, sections):
        """Return what the last commands said about these types."""
        clues = [f"{each.kind.type_name}." for each in sections]
        clues += [name for each in sections for name in each.names]
        lines = []
        for step, runs in self._log[-3:]:
            lines.append(f"$ {step}: exit {runs[-1].exit_code}")
            for event in (event for run in runs for event in run.events):
                diagnostic = event.get("diagnostic", {})
                text = f"{event['@message']} {diagnostic.get('detail', '')}"
                told = event["type"] in ("planned_change", "apply_complete", "diagnostic")
                if told and any(clue in f"{text} {diagnostic.get('address')}" for clue in clues):
                    lines.append(text.partition("\n")[0])
        return "\n".join(lines)

    def clean_up(self):
        """Delete by hand what is left, since a destroy must leave the objects of others."""
        self.terraform.state_file.unlink(missing_ok=True)
        (self.terraform.folder / "walk.tf.json").unlink(missing_ok=True)
        for section in self._all_sections:
            for name in filter(section.kind.find, section.names):
                section.kind.delete(name)
