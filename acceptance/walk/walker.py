"""Carrying out steps with a real CLI, judging each command, and recovering from failures.

A step is a line of words:

    under tofu                      chooses the CLI, and comes first
    parallelism 1                   holds for the commands that follow
    on_failure undo                 does too: after a failed apply, `retry`, `collect` or `undo`
    job rename 1                    edits the configuration, with a method of `Section`
    job use 1 after_plan            does so between the plan and the apply of `apply_saved_plan`
    collect_garbage                 runs Nomad's garbage collector
    test                            runs `terraform test`, before anything has been applied
    apply                           applies the edits so far, with a method of `Command`
"""

import copy
import re
import subprocess
import uuid
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from requests import HTTPError

from acceptance.walk import output, state
from acceptance.walk.commands import Command
from acceptance.walk.excuses import excuse_for
from acceptance.walk.kinds import KINDS
from acceptance.walk.outcome import Holder, Outcome
from acceptance.walk.refusals import nothing_is_refused_without_a_reason
from acceptance.walk.section import Section

_COMMANDS_IN_A_TRANSCRIPT = 4
_PROBLEMS_IN_A_FINDING = 3


class Finding(NamedTuple):
    kind: str
    problem: str
    #: The steps that concern this kind, and how many commands the walk had run.
    steps: list[str]
    commands: int
    output: str


class Walker:
    """`report` is given each finding. The walk then goes on without the type that it concerns."""

    def __init__(self, cluster, workspace_for, report):
        self.cluster, self._workspace_for, self.report = cluster, workspace_for, report
        self.terraform, self.parallelism, self._on_failure = None, 10, "retry"
        self._name_prefix = f"w{uuid.uuid4().hex[:6]}"
        #: The sections that are still walked, and all that ever were.
        self.sections, self._all_sections = {}, {}
        self.steps, self.tally, self.errors, self.excused = [], Counter(), Counter(), Counter()
        self._after_plan, self._log, self._checkouts, self._before = [], [], [], {}
        #: These two are about the step that is being applied.
        self._outcomes, self._collected = {}, False

    def take(self, step):
        self.steps.append(step)
        self.tally["steps"] += 1
        match step.split():
            case ["under", cli_name]:
                self._cli_name = cli_name
                self.terraform = self.new_checkout()
            case ["parallelism", number]:
                self.parallelism = int(number)
            case ["on_failure", choice]:
                self._on_failure = choice
            case ["test"]:
                self._require_a_clean_test()
            case ["collect_garbage"]:
                self.cluster.collect_garbage()
            case [key, verb, pick, "after_plan"]:
                self._after_plan.append((key, verb, int(pick)))
            case [key, verb, pick] if key in KINDS:
                self._edit(key, verb, int(pick))
            case words:
                try:
                    self._until_applied(words)
                except (AssertionError, subprocess.TimeoutExpired) as error:  # see `Run`
                    self._found(None, f"the provider broke down: {error}")

    def _edit(self, key, verb, pick):
        if key not in self._all_sections:
            kind = KINDS[key](self.cluster, self.terraform.folder)
            self.sections[key] = self._all_sections[key] = Section(key, kind, self._name_prefix)
        # Nomad may refuse an edit by hand, as for the name of a host volume that was just deleted.
        with suppress(HTTPError):
            if key in self.sections:
                getattr(self.sections[key], verb)(pick)

    def new_checkout(self):
        self._checkouts.append(self._workspace_for(self._cli_name))
        return self._checkouts[-1]

    def between_plan_and_apply(self, *, collects):
        for edit in self._after_plan:
            self._edit(*edit)
        if collects:
            self.cluster.collect_garbage()
        self._before = self._survey()

    def collect_finished_work(self):
        self._collected = True
        self.cluster.wait_for_batch_jobs()
        self.cluster.collect_garbage()

    # Getting back to a clean state

    def _until_applied(self, words):
        """A command whose plan fails is run again, after a remedy for each type that it blames."""
        self._outcomes, self._collected = {key: [] for key in self.sections}, False
        for section in self.sections.values():
            self._make_requests(section)
        remedies, retried, tries = self._remedies(), False, 0
        while self.sections and (runs := self._judge(words))[-1].exit_code:
            tries += 1
            self.tally["failed" if output.began(runs) else "refused"] += 1
            if output.began(runs) or words == ["plan_and_give_up"]:
                words = ["apply"]
                for section in self.sections.values():
                    section.replaced.clear()
                if not retried:
                    retried, remedies = True, self._remedies()
                    self._after_a_failure()
                    continue
            for key in self._blamed(runs[-1]):
                if not any(remedy(self.sections[key]) for remedy in remedies[key]):
                    self._found(key, "there is no way back to a clean state")
        if tries and words[0] not in ("destroy", "apply_timing_out"):  # these change the file
            self._require_an_empty_plan()
        self._after_plan.clear()
        for section in self.sections.values():
            section.accept()

    def _make_requests(self, section):
        asked = {section.moves.get(each, each) for each in section.tainted} | section.replaced
        if asked:
            held = self._holders(section, self.terraform.stored(), self._look(section))
            section.asked_anew |= {holder.name for holder in held if holder.address in asked}
            section.asked_anew |= {name for a, name in section.imports.items() if a in asked}
            state.taint(self.terraform, section.tainted)

    def _after_a_failure(self):
        if self._on_failure == "collect":
            self.collect_finished_work()
        for section in self.sections.values() if self._on_failure == "undo" else ():
            section.undo()
            self._add_moved_blocks(section)

    def _remedies(self):
        """Each is tried once, in this order, and tells whether it has done anything."""
        order = (self._add_moved_blocks, self._allow_replacement, self._undo, self._import_anew)
        return {key: iter(order) for key in self.sections}

    def _add_moved_blocks(self, section):
        stored, seen = self.terraform.stored(), self._look(section)
        pairs = {(address, name) for address, (_, name) in section.instances().items()}
        held, wanted = self._holders(section, stored, seen), section.wanted()
        if all(h.deposed or h.name not in wanted or (h.address, h.name) in pairs for h in held):
            return False
        section.moves = {}
        held = [holder for holder in self._holders(section, stored, seen) if not holder.deposed]
        state.forget(self.terraform, *section.move_by_name(held))
        self.tally["moved"] += 1
        return True

    def _allow_replacement(self, section):
        if "allow_replacement" not in "".join(self._outcomes[section.key][-1].errors):
            return False
        for block in section.now.blocks:
            block.allow_replacement = True
        self.tally["allowed"] += 1
        return True

    def _undo(self, section):
        section.undo()
        state.untaint(self.terraform, section.prefix)
        self._add_moved_blocks(section)
        self.tally["undone"] += 1
        return True

    def _import_anew(self, section):
        state.forget(self.terraform, section.prefix, section.scaffolding)
        section.moves = {}
        section.imports = {address: name for address, (_, name) in section.instances().items()}
        if section.kind.runs_once:  # only the state may have known that it was done
            section.asked_anew |= set(section.imports.values())
        self.tally["imported anew"] += 1
        return True

    def _blamed(self, run):
        stored = self.terraform.stored()
        blamed = [k for k, each in self.sections.items() if output.errors_of(each, stored, run)]
        if not blamed and not any(
            output.errors_of(each, stored, run) for each in self._all_sections.values()
        ):
            return list(self.sections)
        return blamed

    def _require_an_empty_plan(self):
        (plan,) = self._run(["plan"])[1]
        for key, section in list(self.sections.items()):
            last = self._outcomes[key][-1]
            if last.edited_after_plan or last.wanted.keys() - last.after.keys():
                continue  # the rules have judged that
            changes = any(address.startswith(section.prefix) for address in plan.actions)
            if changes or output.errors_of(section, self.terraform.stored(), plan):
                self._found(key, "after a failure and a successful apply, the plan is not empty")

    # Judging

    def _require_a_clean_test(self):
        (run,) = self._run(["test"])[1]
        if run.exit_code:
            self._found(None, f"`terraform test` failed: {run.errors or run.output}")
        for key, left in self._survey().items():
            if left:
                self._found(key, f"`terraform test` has left {min(left)} behind")

    def _look(self, section):
        return {name: seen for name in section.names if (seen := section.kind.look(name))}

    def _survey(self):
        return {key: self._look(section) for key, section in self.sections.items()}

    def _run(self, words):
        command = Command(self)
        command.proxy.requests.clear()
        try:
            runs = getattr(command, words[0])(*words[1:])
        finally:
            command.proxy.heal()
        self.tally["commands"] += len(runs)
        self._log.append((" ".join(words), runs))
        for checkout in self._checkouts:
            left = {path.name for path in (checkout.folder / ".terraform").iterdir()}
            assert left == {"providers"}, f".terraform holds {left}"
        return command, runs

    def _judge(self, words):
        self._before = at_plan = self._survey()
        stored = self.terraform.stored()
        command, runs = self._run(words)
        summaries = {re.sub('".*"', "…", e["summary"])[:70] for e in output.errors(runs[-1])}
        self.errors.update(summaries)
        for key, after in self._survey().items():
            section = self.sections[key]
            outcome = self._outcome(section, command, runs, stored, at_plan[key], after)
            self._outcomes[key].append(outcome)
            problems = [*self._problems(outcome), *section.kind.damage(section.names, outcome)]
            if problems:
                more = len(problems) - len(shown := problems[:_PROBLEMS_IN_A_FINDING])
                self._found(key, "; ".join(shown) + (f"; and {more} more" if more else ""))
        return runs

    def _problems(self, outcome):
        used = set()
        for rule in (*outcome.kind.rules, nothing_is_refused_without_a_reason):
            for name, problem in rule(outcome):
                if excuse := excuse_for(rule, outcome, name):
                    used.add(excuse)
                else:
                    yield f"{name} {problem}"
        self.excused.update(used)
        self.tally["outcomes judged"] += 1

    def _holders(self, section, stored, seen_by_name):
        kind, held, instances = section.kind, [], section.instances()
        for address, instance in state.instances(stored, section.prefix):
            holder = Holder(
                section.moves.get(address, address),
                kind.held_name(instance["attributes"], seen_by_name),
                kind.held_version(instance["attributes"]),
                tainted=instance.get("status") == "tainted",
                deposed="deposed" in instance,
                aliased=state.is_aliased(stored, address),
                id=instance["attributes"]["id"],
            )
            held.append(holder)
            if old := state.swapped_out(instance):
                holder = holder._replace(name=kind.held_name(old, seen_by_name), id=old["id"])
                if holder.name != instances.get(holder.address, (None, None))[1]:
                    holder = holder._replace(address=f"{address} (swapped out)", deposed=True)
                held.append(holder)
        return held

    def _outcome(self, section, command, runs, stored, at_plan, after):
        instances, wanted = copy.deepcopy(section.instances()), section.wanted()
        held = self._holders(section, stored, at_plan)
        imported = (section.imports.keys() & instances.keys()) - {each.address for each in held}
        others = [other for other in self._all_sections.values() if other is not section]
        of_others = {e for other in others for e in output.errors_of(other, stored, runs[-1])}
        blocks_elsewhere = [
            b for each in others if each.key in self.sections for b in each.now.blocks
        ]
        return Outcome(
            kind=section.kind,
            earlier=list(self._outcomes[section.key]),
            at_plan=at_plan,
            before=self._before[section.key],
            after=after,
            configuration=copy.deepcopy(section.now),
            wanted=wanted,
            instances=instances,
            held=held + [Holder(a, section.imports[a], imported=True) for a in imported],
            held_after=self._holders(section, self.terraform.stored(), after),
            began=output.began(runs),
            wrote=bool(command.proxy.seen(f"(PUT|DELETE) {section.kind.written}")),
            succeeded=not runs[-1].exit_code,
            warnings="".join(run.warnings for run in runs),
            errors=[e for e in output.errors_of(section, stored, runs[-1]) if e not in of_others],
            planned=output.hooks(runs, "planned_change", "change"),
            errored=output.hooks(runs, "apply_errored"),
            replaced=set(section.replaced),
            asked_anew=section.asked_anew,
            disturbed=section.key in command.disturbed,
            killed=command.killed,
            doomed=bool(section.failing) or any(each.missing_pool for each in wanted.values()),
            collected=self._collected,
            used_after_plan=len(runs) > 1
            and any(edit[:2] == (section.key, "use") for edit in self._after_plan),
            in_use=command.in_use & set(section.names),
            unknown_elsewhere=frozenset(
                name for b in blocks_elsewhere if not b.known_beginning for name in b.unknown
            ),
        )

    def _found(self, key, problem):
        """A finding without a kind ends the walk."""
        keys = [key] if key else list(self.sections)
        steps = [s for s in self.steps if s.split()[0] in keys or s.split()[0] not in KINDS]
        sections = [self.sections.pop(each) for each in keys]
        log = self._log[-_COMMANDS_IN_A_TRANSCRIPT:]
        transcript = output.transcript(log, sections, self.terraform.stored())
        self.report(Finding(key or "all", problem, steps, self.tally["commands"], transcript))
        for section in sections:
            state.forget(self.terraform, section.prefix, section.scaffolding)

    def clean_up(self):
        """Delete by hand what is left, since a destroy must leave the objects of others."""
        for section in self._all_sections.values():
            for name in filter(section.kind.find, section.names):
                with suppress(HTTPError):
                    section.kind.delete(name)
