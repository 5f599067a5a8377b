"""Starting a program apart from the user's own setup, and ending it with all that it started."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

_FOREIGN_PREFIXES = ("NOMAD_", "TF_", "TFC_", "TOFU_", "CONSUL_", "VAULT_", "PYTHON")
# Below the ports that Nomad and the kernel choose by default.
_TASK_PORTS = range(10_000, 20_000, 500)


def clean_environment(**variables):
    """Return the environment without whatever would point a program at the user's own setup."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN_PREFIXES)}
    return {**kept, "CHECKPOINT_DISABLE": "1", **variables}


def free_ports(count):
    """Return ports that a server can bind, and that the kernel does not hand out for a minute."""
    return [_port_in_time_wait() for _ in range(count)]


def _port_in_time_wait():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()  # the side that closes first keeps its port
    return address[1]


@contextmanager
def own_task_ports():
    """Yield settings that give a client's tasks ports that no other client on this machine has."""
    for first in _TASK_PORTS:
        try:
            claim = socket.create_server(("127.0.0.1", first))  # it stands for the whole range
        except OSError:
            continue
        with claim:
            last = first + _TASK_PORTS.step - 1
            yield f"client {{\n min_dynamic_port = {first + 1}\n max_dynamic_port = {last}\n}}"
        return
    raise RuntimeError("Too many agents are running. Use fewer workers.")


def wait_for(condition, what, seconds=90):
    """Return the first true value of a condition."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return value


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
