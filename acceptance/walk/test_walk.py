"""Random edits of many types, with faults, judged by the rules in rules.py.

`make test` makes one short walk, and `make test-slow` repeats those in `found/`. `make test-walk`
makes many: for MINUTES, from SEED on, of some KINDS. Or it repeats the findings given as REPLAY.
"""

import itertools
import os
import random
import time
import uuid
from collections import Counter
from pathlib import Path

import pytest

from acceptance.walk.cluster import Cluster
from acceptance.walk.excuses import EXCUSES
from acceptance.walk.kinds import KINDS
from acceptance.walk.steps import steps
from acceptance.walk.walker import Walker
from tools import ROOT
from tools.fault_proxy import FaultProxy

#: The short walk starts no task, and its seed gives no step whose result depends on timing.
SHORT_KINDS = ("job", "policy", "role", "variable", "csi", "host")
SHORT_SEED, SHORT_COMMANDS, LONG_COMMANDS = 1871, 3, 6
FINDINGS = ROOT / "build" / "walk"
FOUND = sorted(Path(__file__).with_name("found").glob("*.txt"))


class Walks:
    def __init__(self, cluster, new_workspace):
        self.cluster, self._new_workspace = cluster, new_workspace
        self.findings, self.tally, self.errors, self.excused = [], Counter(), Counter(), Counter()

    def make(self, label, steps, deadline=float("inf")):
        """Each walk has a proxy of its own, whose end frees the requests that it holds."""
        with FaultProxy(self.cluster.agent) as proxy:
            walker = Walker(
                self.cluster,
                lambda cli_name: self._new_workspace(cli_name, proxy),
                lambda finding: self._report(label, finding),
            )
            try:
                for step in itertools.takewhile(lambda _: time.monotonic() < deadline, steps):
                    walker.take(step)
            finally:
                walker.clean_up()
        self.tally.update(walker.tally, walks=1)
        self.errors.update(walker.errors)
        self.excused.update(walker.excused)

    def _report(self, label, finding):
        notes = f"Walk {label}, command {finding.commands}: {finding.problem}\n{finding.output}"
        text = "".join(f"# {line}\n" for line in notes.splitlines())
        file = FINDINGS / f"{label}-{finding.kind}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "".join(f"{step}\n" for step in finding.steps))
        self.findings.append(file)
        print(f"{file}, command {finding.commands}: {finding.problem}", flush=True)

    def replay(self, file):
        lines = filter(str.strip, file.read_text().splitlines())
        self.make(f"replay-{file.stem}", (line for line in lines if not line.startswith("#")))

    def search(self, minutes, first_seed, kinds):
        deadline, seeds = time.monotonic() + 60 * minutes, itertools.count(first_seed)
        while time.monotonic() < deadline:
            seed = next(seeds)
            print(f"Seed {seed}. So far: {dict(self.tally)}", flush=True)
            self.make(seed, steps(seed, LONG_COMMANDS, kinds), deadline)

    def assert_nothing_found(self):
        print(f"In all: {dict(self.tally)}. The errors were:")
        for summary, times in self.errors.most_common():
            print(f"{times:6} {summary}")
        print(f"There are {len(EXCUSES)} excuses. The number of outcomes that each has excused:")
        for excuse in EXCUSES:
            print(f"{self.excused[excuse]:6} {excuse.__name__}: {excuse.__doc__}")
        assert self.tally["commands"]
        assert not self.findings, "\n".join(file.read_text() for file in self.findings[:5])


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def walks(cluster, new_workspace, running_provider, tmp_path):
    def workspace(cli_name, proxy):
        cli_name = os.environ.get("ACCEPTANCE_CLI", cli_name)
        terraform = new_workspace(cli_name, tmp_path / uuid.uuid4().hex[:8])
        terraform.attach(running_provider)
        terraform.use(proxy)
        return terraform

    return Walks(cluster, workspace)


def test_walk(walks):
    if replay := os.environ.get("WALK_REPLAY"):
        for file in replay.split():
            walks.replay(Path(file))
    elif minutes := os.environ.get("WALK_MINUTES"):
        seed = int(os.environ.get("WALK_SEED") or random.randrange(10**6))
        walks.search(float(minutes), seed, os.environ.get("WALK_KINDS", "").split() or tuple(KINDS))
    else:
        walks.make(SHORT_SEED, steps(SHORT_SEED, SHORT_COMMANDS, SHORT_KINDS))
    walks.assert_nothing_found()


@pytest.mark.slow
@pytest.mark.parametrize("file", FOUND, ids=lambda file: file.stem)
def test_what_was_found_stays_fixed(walks, file):
    walks.replay(file)
    walks.assert_nothing_found()
