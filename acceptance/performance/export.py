"""The time and memory that `export` takes for many jobs, as a pip install runs it. Linux only."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from acceptance.performance.contenders import JOBSPEC
from acceptance.support.client import connect
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.framework.session import Session
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.state import import_object
from nomad_schemas.core.model import type_of
from tools.dev_agent import clean_environment


def table(agent, size):
    def row(work, cost):
        seconds, cpu_seconds, megabytes = cost
        return work, f"{seconds:.1f} s", f"{cpu_seconds:.1f} s", f"{megabytes:.0f} MB"

    yield f"Export of {size:,} jobs", "Time", "CPU time", "Peak memory"
    yield ("---",) * 4
    register(agent, size, "hcl", with_source=True)
    yield row("`--check`, with a state that holds all but one", measure_check(agent, size))
    yield row("With their source", measure_export(agent, size, "hcl"))
    register(agent, size, "json", with_source=False)
    yield row("Without it, so written as JSON", measure_export(agent, size, "json"))


def register(agent, size, namespace, *, with_source):
    agent.put("/v1/namespace", body={"Name": namespace})
    template = Template(JOBSPEC.read_text())
    for number in range(size):
        text = template.substitute(name=f"web-{number:05}", count=0, revision=1, padding="")
        body = {"Job": agent.put("/v1/jobs/parse", body={"JobHCL": text})}
        if with_source:
            body["Submission"] = {"Source": text, "Format": "hcl2"}
        agent.put("/v1/jobs", namespace=namespace, body=body)


def measure_export(agent, size, suffix):
    with TemporaryDirectory() as folder:
        status, _, cost = measure(agent, folder, "--namespace", suffix)
        assert (status, len(list(Path(folder).glob(f"jobs/*.{suffix}")))) == (0, size)
    return cost


def measure_check(agent, size):
    """The state repeats one real import, as importing them all would take minutes."""
    session = Session()
    session.nomad = connect(agent)
    handler = catalog.find(Resource, "nomad_job")(session, Report(), Private())
    attributes = type_of(handler.model).encode(import_object(handler, "web-00000@hcl"))
    instances = [
        {"index_key": number, "attributes": attributes | {"id": f"web-{number:05}"}}
        for number in range(1, size)
    ]
    resource = {"mode": "managed", "type": "nomad_job", "name": "web", "instances": instances}
    with TemporaryDirectory() as folder:
        state = Path(folder, "state")
        state.write_text(json.dumps({"version": 4, "resources": [resource]}, indent=2))
        status, output, cost = measure(agent, "--check", "--json", f"--state={state}")
    jobs = [each["name"] for each in json.loads(output)["unmanaged"] if each["type"] == "nomad_job"]
    assert (status, jobs) == (3, ["web-00000"])
    return cost


def measure(agent, *options):
    """Return an export's status and output, and its seconds, CPU seconds and peak megabytes."""
    environment = clean_environment(
        PYTHONPATH=os.pathsep.join(sys.path), NOMAD_ADDR=agent.address, NOMAD_TOKEN=agent.token
    )
    command = [sys.executable, "-m", "nomad_provider", "export", *options]
    cpu, start = cpu_of_children(), time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        peaks = []  # not from getrusage, whose peak includes this process's at the fork
        while process.poll() is None:
            peaks += peak_in(Path(f"/proc/{process.pid}/status").read_text())
            time.sleep(0.05)
        cost = time.perf_counter() - start, cpu_of_children() - cpu, max(peaks)
        return process.returncode, process.stdout.read(), cost


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_in(status):
    """Return the peak megabytes in a process's status file. One that has ended has none."""
    return [int(kibibytes) * 1024 / 1e6 for kibibytes in re.findall(r"VmHWM:\s+(\d+)", status)]
