"""Ending a process together with everything that it has started."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from typing import NamedTuple


class Process(NamedTuple):
    id: int
    command: str


def _parent_ids():
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split(maxsplit=2) for line in table.splitlines())
    return {Process(int(own), command): int(parent) for own, parent, command in rows}


def descendants(process_id):
    parent_ids = _parent_ids()

    def below(own_id):
        children = [child for child, parent_id in parent_ids.items() if parent_id == own_id]
        return children + [each for child in children for each in below(child.id)]

    return below(process_id)


def kill(processes):
    """Kill those that still run. The command shows that the ID has not been used again."""
    for process in _parent_ids().keys() & processes:
        with suppress(ProcessLookupError):
            os.kill(process.id, signal.SIGKILL)


@contextmanager
def leaving_no_tasks(agent_process):
    """End an agent inside this block. Nomad's executors and their tasks would outlive it.

    Stopping the jobs first is not enough: a purged job's allocations are no longer listed, so
    nothing says when their tasks have ended.
    """
    started = descendants(agent_process.pid)
    try:
        yield
    finally:
        kill(started)
