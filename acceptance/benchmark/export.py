"""The time and memory that `export` takes for 2,000 jobs, as a pip install runs it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from acceptance.benchmark.fleets import JOBSPEC
from acceptance.benchmark.measures import cpu_of_children, peak_in
from tools.dev_agent import clean_environment

JOBS = 2000


def table(fleets):
    yield "2,000 jobs", "Time", "CPU time", "Peak memory"
    yield ("---",) * 4
    for work, suffix in (("With their source", "hcl"), ("Without it, so written as JSON", "json")):
        register(fleets.agent, suffix, with_source=suffix == "hcl")
        seconds, cpu_seconds, megabytes = measure(fleets.agent, suffix, suffix)
        yield work, f"{seconds:.1f} s", f"{cpu_seconds:.1f} s", f"{megabytes:.0f} MB"


def register(agent, namespace, *, with_source):
    agent.put("/v1/namespace", body={"Name": namespace})
    template = Template(JOBSPEC.read_text())
    for number in range(JOBS):
        text = template.substitute(name=f"web-{number:05}", count=0)
        body = {"Job": agent.put("/v1/jobs/parse", body={"JobHCL": text})}
        if with_source:
            body["Submission"] = {"Source": text, "Format": "hcl2"}
        agent.put("/v1/jobs", namespace=namespace, body=body)


def measure(agent, namespace, suffix):
    """Return an export's seconds, CPU seconds and peak megabytes. Linux only."""
    environment = clean_environment(
        PYTHONPATH=os.pathsep.join(sys.path), NOMAD_ADDR=agent.address, NOMAD_TOKEN=agent.token
    )
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "nomad_provider", "export", "--namespace", namespace]
        cpu, start = cpu_of_children(), time.perf_counter()
        process = subprocess.Popen([*command, folder], env=environment, stdout=subprocess.DEVNULL)
        peaks = []  # not from getrusage, whose peak includes this process's at the fork
        while process.poll() is None:
            peaks += peak_in(Path(f"/proc/{process.pid}/status").read_text())
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        assert (process.returncode, len(list(Path(folder).glob(f"jobs/*.{suffix}")))) == (0, JOBS)
    return seconds, cpu_of_children() - cpu, max(peaks)
