"""Killing a part of an apply, as an out-of-memory killer or a CI system does."""

import os
import signal
import subprocess

from tools.dev_agent import wait_for


def _start(terraform, once):
    process = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: once() or process.poll() is not None, "the moment to kill")
    assert process.poll() is None, terraform.finish(process).output
    return process


def kill_terraform(terraform, once):
    """Once a condition holds, end an apply before it can store anything."""
    process = _start(terraform, once)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def kill_provider(terraform, once):
    """Terraform lives on, and stores what was being updated without its private state.

    The test has to be marked `launched`.
    """
    process = _start(terraform, once)
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid="], text=True)
    for member, group in (map(int, line.split()) for line in table.splitlines()):
        if group == process.pid != member:
            os.kill(member, signal.SIGKILL)
    output = "".join(process.communicate())
    assert process.returncode == 1, output
