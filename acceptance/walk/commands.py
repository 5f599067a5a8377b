"""The ways in which the walk runs an apply. Each public method returns its runs."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

from acceptance.walk.documents import ALIAS, documents
from acceptance.walk.kinds import KINDS
from acceptance.walk.kinds.drains import TENANT_GATE
from acceptance.walk.kinds.work import GATE, mark_killed_runs
from tools.dev_agent import processes
from tools.fault_proxy import ALWAYS, HANG, LOSE_REPLY, Answer, Landed

_DENIED = Answer(403, "Permission denied")
#: What happens to a write, and to how many of each type.
FAULTS = {"refused": (_DENIED, 1), "forbidden": (_DENIED, ALWAYS), "lost": (LOSE_REPLY, 1)}
HOLDS = {"before": HANG, "after": Landed(HANG)}
CONFIGURATION = "walk.tf.json"
_SECONDS_TO_TIME_OUT = 45


class Command:
    """One try at applying the sections. It notes the circumstances that the rules allow for."""

    def __init__(self, walker):
        self.walker, self.sections, self.cluster = walker, walker.sections, walker.cluster
        self.terraform, self.proxy = walker.terraform, walker.terraform.agent
        self._parallelism = f"-parallelism={walker.parallelism}"
        #: The keys of the sections that a fault has met, and the objects that a job has needed.
        self.disturbed, self.in_use, self.killed = set(), set(), False
        self._write_configuration()

    def _write_configuration(self, **options):
        text = json.dumps(documents(self.sections.values(), **options), indent=1)
        self.terraform.write(text, CONFIGURATION)

    def _flags(self):
        replaced = [
            f"-replace={address}"
            for section in self.sections.values()
            for address in sorted(section.replaced & section.instances().keys())
        ]
        return [self._parallelism, *replaced]

    def _start(self, **options):
        return self.terraform.start("apply", "-json", "-auto-approve", *self._flags(), **options)

    def plan(self):
        return [self.terraform.try_plan()]

    def test(self):
        """With a provider block in the test file, one process serves all runs and the teardown."""
        providers = f'provider "nomad" {{}}\nprovider "nomad" {{\nalias = "{ALIAS}"\n}}\n'
        self.terraform.write(providers + 'run "first" {}\nrun "again" {}\n', "walk.tftest.hcl")
        return [self.terraform.finish(self.terraform.start("test", "-json", launch=True))]

    def plan_and_give_up(self):
        self.terraform.try_plan("-out=saved", *self._flags())
        for section in self.sections.values():
            section.undo()
        self._write_configuration()
        return self.apply()

    def apply(self):
        return [self.terraform.finish(self._start())]

    def apply_launching(self):
        """The other commands attach to a running provider, which is quicker."""
        return [self.terraform.finish(self._start(launch=True))]

    def destroy(self):
        for section in self.sections.values():
            section.remove_all(0)  # the file still has the blocks
        return [self.terraform.try_apply("-destroy", *self._flags())]

    def apply_spoiling(self, fault, method):
        """Spoil the writes with this method. A reply that is lost excuses nothing."""
        action, times = FAULTS[fault]
        patterns = {key: f"{method} {each.kind.written}" for key, each in self.sections.items()}
        faults = [self.proxy.inject(action, pattern, times=times) for pattern in patterns.values()]
        runs = self.apply()
        refused = [request for each in faults if action is _DENIED for request in each.requests]
        self.disturbed = {k for k, p in patterns.items() if any(r.matches(p) for r in refused)}
        return runs

    @contextmanager
    def _tasks_waiting(self, name=GATE):
        (gate := self.terraform.folder / name).touch()
        try:
            yield
        finally:
            gate.unlink()

    def _run_until(self, process, condition):
        """Tell whether the command still runs."""
        while process.poll() is None and not condition():
            with suppress(subprocess.TimeoutExpired):  # a full pipe would block the CLI
                process.communicate(timeout=0.05)
        return process.poll() is None

    def _start_until_a_task_waits(self):
        def logged():
            return sum(log.stat().st_size for log in self.terraform.folder.glob("*.log"))

        before, process = logged(), self._start()
        return process, self._run_until(process, lambda: logged() > before)

    def apply_timing_out(self):
        """Have each task outlast its wait.

        A run that ends a create_before_destroy is a delete's work, and a delete is told only the
        timeouts of the old state. So the tasks are let go in the end.
        """
        self._write_configuration(impatient=True)
        self.disturbed = {key for key, each in self.sections.items() if each.kind.impatience}
        with self._tasks_waiting():
            process, end = self._start(), time.monotonic() + _SECONDS_TO_TIME_OUT
            self._run_until(process, lambda: time.monotonic() > end)
        return [self.terraform.finish(process)]

    def apply_collecting(self):
        """Have the tasks end, and Nomad collect them, between two looks of their waits."""
        with self._tasks_waiting():
            process, is_waiting = self._start_until_a_task_waits()
            self.proxy.delay = 3 * is_waiting
        if is_waiting:
            self.walker.collect_finished_work()
        self.proxy.delay = 0
        return [self.terraform.finish(process)]

    def kill_node(self):
        """Kill the node on which a release, a migration, a dispatch or a drain has begun a task."""
        with self._tasks_waiting(), self._tasks_waiting(TENANT_GATE):
            process, is_waiting = self._start_until_a_task_waits()
            if is_waiting:
                mark_killed_runs(self.terraform.folder, self.cluster.kill_work_node())
        if is_waiting:
            self.disturbed = {key for key, each in self.sections.items() if each.kind.runs_tasks}
            self.cluster.replace_work_node()
        return [self.terraform.finish(process)]

    def interrupt(self, when, key):
        return self._stop_at(when, key, lambda cli: os.killpg(cli.pid, signal.SIGINT))

    def kill_cli(self, when, key):
        def kill(cli):
            self._freeze_between_writes_of_the_state(cli)
            os.killpg(cli.pid, signal.SIGKILL)

        return self._stop_at(when, key, kill, kills=True)

    def _freeze_between_writes_of_the_state(self, cli):
        """The CLI empties its state file before each write, and a kill then loses all of it."""
        file = self.terraform.state_file
        for _ in range(100):  # the file is also empty before the first write
            os.kill(cli.pid, signal.SIGSTOP)
            os.waitid(os.P_PID, cli.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if file.exists() and file.stat().st_size:
                return
            os.kill(cli.pid, signal.SIGCONT)
            time.sleep(0.01)

    def kill_provider(self, when, key):
        def kill(cli):
            processes.kill(processes.descendants(cli.pid))

        return self._stop_at(when, key, kill, kills=True)

    def _stop_at(self, when, key, stop, *, kills=False):
        """Stop the apply just before or after Nomad gets the first write of this type."""
        hold = self.proxy.inject(HOLDS[when], f"(PUT|DELETE) {KINDS[key].written}")
        process = self._start(launch=kills)
        if self._run_until(process, lambda: hold.hits):
            stop(process)
            self.disturbed, self.killed = set(self.sections), kills
        return [self.terraform.finish(process, killed=self.killed)]

    def apply_saved_plan(self, collected=""):
        """Apply in a fresh checkout, which gets nothing but the plan file and the state."""
        plan = self.terraform.try_plan("-out=saved", *self._flags())
        if plan.exit_code:
            return [plan]
        self.walker.between_plan_and_apply(collects=bool(collected))
        checkout = self.walker.new_checkout()
        shutil.copy(self.terraform.folder / "saved", checkout.folder)
        if self.terraform.state_file.exists():
            shutil.move(self.terraform.state_file, checkout.state_file)
        try:
            return [plan, checkout.run("apply", "-json", self._parallelism, "saved")]
        finally:
            shutil.move(checkout.state_file, self.terraform.state_file)

    def apply_while_in_use(self):
        with ExitStack() as stack:
            for section in self.sections.values():
                self.in_use |= stack.enter_context(section.kind.occupy(section.names))
            return self.apply()
