"""What the benchmark measures."""

import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

#: It fails unless the plan is empty.
NO_OP_PLAN = ("plan", "-detailed-exitcode", "-no-color")
APPLY = ("apply", "-auto-approve", "-no-color")


class Cost(NamedTuple):
    seconds: float
    #: Of Terraform and the provider together, without the agent.
    cpu_seconds: float


class Comparison(NamedTuple):
    seconds: float
    floor_seconds: float
    ratio: float
    cpu_ratio: float


def cost(workspace, *command):
    cpu, start = cpu_of_children(), time.perf_counter()
    workspace.run(*command).succeeded()
    return Cost(time.perf_counter() - start, cpu_of_children() - cpu)


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(twins, *command):
    """Run a command in each pair of workspaces, ours and the floor, and take medians."""
    pairs = [(cost(ours, *command), cost(floor, *command)) for ours, floor in twins]
    return Comparison(
        median(ours.seconds for ours, _ in pairs),
        median(floor.seconds for _, floor in pairs),
        median(ours.seconds / floor.seconds for ours, floor in pairs),
        median(ours.cpu_seconds / floor.cpu_seconds for ours, floor in pairs),
    )


def peak_megabytes(workspace, *command):
    """Return the most resident memory that a provider held during a command. Linux only."""
    process, peaks = workspace.start(*command), []
    with ThreadPoolExecutor() as pool:
        run = pool.submit(workspace.finish, process)
        while not run.done():
            peaks += _peaks_of_providers(process.pid)
            time.sleep(0.05)
    run.result().succeeded()
    return max(peaks)


def peak_in(status):
    """Return the peak megabytes in a process's status file. One that has ended has none."""
    return [int(kibibytes) * 1024 / 1e6 for kibibytes in re.findall(r"VmHWM:\s+(\d+)", status)]


def _peaks_of_providers(parent):
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            status = file.read_text()
            # Until it execs, a child has Terraform's name and memory.
            if f"PPid:\t{parent}\n" in status and not status.startswith("Name:\tterraform\n"):
                yield from peak_in(status)


def seconds_after_deployments(workspace):
    """Apply, and return how long after its deployment's end each job was reported complete."""
    ends = {}
    with ThreadPoolExecutor() as pool:
        applying = pool.submit(workspace.try_apply, "-parallelism=1")
        index = 1
        while not applying.done():  # Nomad does not record when a deployment ended
            deployments = workspace.agent.get("/v1/deployments", index=index, wait="1s")
            for deployment in deployments:
                index = max(index, deployment["ModifyIndex"])
                if deployment["Status"] == "successful":
                    ends.setdefault(deployment["JobID"], time.time())
    return [
        datetime.fromisoformat(event["@timestamp"]).timestamp() - ends[event["hook"]["id_value"]]
        for event in applying.result().succeeded().events
        if event["type"] == "apply_complete"
    ]
