"""The ways in which the walk runs an apply. Each public method returns its runs."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress

from acceptance.support.jobspecs import jobspec
from acceptance.walk.documents import ALIAS, documents
from acceptance.walk.kinds import KINDS
from acceptance.walk.kinds.work import GATE, Work
from tools.dev_agent import processes, wait_for
from tools.fault_proxy import ALWAYS, HANG, LOSE_REPLY, Answer, Landed

_DENIED = Answer(403, "Permission denied")
#: What happens to a write, and to how many of each type.
FAULTS = {"refused": (_DENIED, 1), "forbidden": (_DENIED, ALWAYS), "lost": (LOSE_REPLY, 1)}
HOLDS = {"before": HANG, "after": Landed(HANG)}
CONFIGURATION = "walk.tf.json"


class Command:
    """One try at applying the sections. It notes the circumstances that the rules allow for."""

    def __init__(self, terraform, cluster, sections, parallelism, between_plan_and_apply):
        self.terraform, self.proxy, self.cluster = terraform, terraform.agent, cluster
        self.sections, self._parallelism = sections, parallelism
        self._between_plan_and_apply = between_plan_and_apply
        #: The keys of the sections that a fault has met.
        self.disturbed = set()
        self.mounted, self.travelled = set(), False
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
        return [f"-parallelism={self._parallelism}", *replaced]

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

    def apply_timing_out(self):
        """Have each migration and dispatch outlast its wait."""
        self._write_configuration(impatient=True)
        self.disturbed = {k for k, each in self.sections.items() if isinstance(each.kind, Work)}
        (gate := self.terraform.folder / GATE).touch()
        try:
            return self.apply()
        finally:
            gate.unlink()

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
        while process.poll() is None and not hold.hits:
            with suppress(subprocess.TimeoutExpired):  # a full pipe would block the CLI
                process.communicate(timeout=0.05)
        if process.poll() is None:
            stop(process)
            self.disturbed = set(self.sections)
        return [self.terraform.finish(process, killed=kills and bool(self.disturbed))]

    def apply_saved_plan(self, *journey):
        """`collected` runs Nomad's garbage collector, and `alone` leaves .terraform behind."""
        plan = self.terraform.try_plan("-out=saved", *self._flags())
        if plan.exit_code:
            return [plan]
        self._between_plan_and_apply(collects="collected" in journey)
        if "alone" in journey:
            self.travelled = True
            self._keep_only_what_init_makes()
        parallelism = f"-parallelism={self._parallelism}"
        return [plan, self.terraform.run("apply", "-json", parallelism, "saved")]

    def _keep_only_what_init_makes(self):
        for entry in (self.terraform.folder / ".terraform").iterdir():
            if entry.name != "providers":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()

    def apply_while_mounted(self):
        """Have a job mount every host volume."""
        host, nomad, job_id = self.sections.get("host"), self.cluster.agent, "mounting"
        if not (names := host and list(filter(host.kind.find, host.names))):
            return self.apply()
        mounts = (
            f'volume "v{i}" {{\ntype = "host"\nsource = "{name.removesuffix("[0]")}"\n'
            f"per_alloc = {json.dumps(name.endswith('[0]'))}\n}}\n"
            for i, name in enumerate(names)
        )
        nomad.run_job(jobspec(job_id, group="".join(mounts)))
        try:
            try:
                wait_for(lambda: nomad.live_allocations(job_id), "the job's placement", 10)
                self.mounted = set(names)
            except TimeoutError:  # a volume may not be ready, and the job may be placed later
                self.disturbed = {"host"}
            return self.apply()
        finally:
            nomad.delete("/v1/job/{}", job_id)
            wait_for(lambda: not nomad.live_allocations(job_id), "the job to end")
