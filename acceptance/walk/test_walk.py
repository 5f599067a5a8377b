"""Random edits of all the types that Nomad knows by name, judged by the rules in rules.py.

`make test` makes one short walk. `make test-walk` makes many: for MINUTES, from SEED on, or
the one that a finding's file holds, given as REPLAY.
"""

import itertools
import os
import random
import time
from collections import Counter
from pathlib import Path

import pytest

from acceptance.walk.machine import search
from acceptance.walk.walker import Walker
from tools import ROOT
from tools.fault_proxy import FaultProxy

SHORT_SEED, SHORT_STEPS, LONG_STEPS = 3, 4, 8
FINDINGS = ROOT / "build" / "walk"


class Walks:
    def __init__(self, terraform, nomad, csi_root):
        self.terraform, self.nomad, self.csi_root = terraform, nomad, csi_root
        self.findings, self.tally, self.errors = [], Counter(), Counter()

    def make(self, label, drive):
        """Each walk has a proxy of its own, whose end frees the requests that it holds."""
        walkers = []

        def new_walker():
            walkers.append(Walker(self.terraform, proxy, self.csi_root, report))
            return walkers[-1]

        def report(finding):
            notes = f"Seed {label}, command {finding.commands}: {finding.problem}\n{finding.output}"
            text = "".join(f"# {line}\n" for line in notes.splitlines())
            file = FINDINGS / f"{label}-{finding.kind}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text + "".join(f"{step}\n" for step in finding.steps))
            self.findings.append(file)
            print(f"{file}, command {finding.commands}: {finding.problem}", flush=True)

        with FaultProxy(self.nomad) as proxy:
            self.terraform.use(proxy)
            try:
                drive(new_walker)
            finally:
                self.terraform.use(self.nomad)
        for walker in walkers:
            self.tally.update(walker.tally, walks=1)
            self.errors.update(walker.errors)

    def search(self, seed, *limits):
        self.make(seed, lambda new_walker: search(new_walker, seed, *limits))

    def replay(self, file):
        def drive(new_walker):
            walker = new_walker()
            try:
                for line in file.read_text().splitlines():
                    if line.strip() and not line.startswith("#"):
                        walker.take(line)
            finally:
                walker.clean_up()

        self.make("replay", drive)


@pytest.fixture
def walks(terraform, nomad, csi_root):
    return Walks(terraform, nomad, csi_root)


def test_walk(walks):
    if replay := os.environ.get("WALK_REPLAY"):
        walks.replay(Path(replay))
    elif minutes := os.environ.get("WALK_MINUTES"):
        deadline = time.monotonic() + 60 * float(minutes)
        seeds = itertools.count(int(os.environ.get("WALK_SEED") or random.randrange(10**6)))
        while time.monotonic() < deadline:
            seed = next(seeds)
            print(f"Seed {seed}. So far: {dict(walks.tally)}", flush=True)
            walks.search(seed, LONG_STEPS, deadline)
    else:
        walks.search(SHORT_SEED, SHORT_STEPS)
    print(f"In all: {dict(walks.tally)}. The errors were:")
    for summary, times in walks.errors.most_common():
        print(f"{times:6} {summary}")
    assert walks.tally["commands"]
    assert not walks.findings, "\n".join(file.read_text() for file in walks.findings[:5])
