"""Print the table of docs/guides/performance.md."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from acceptance.benchmark.fleets import Fleets
from acceptance.benchmark.measures import (
    NO_OP_PLAN,
    compare,
    peak_megabytes,
    seconds_after_deployments,
)
from tools import build_zip
from tools.dev_agent import Agent
from tools.fault_proxy import FaultProxy

TYPES = ("nomad_job", "null_resource")
# By default an agent computes every job's metrics each second, on the cores that are measured.
QUIET = 'telemetry { collection_interval = "10s" }'


def row(work, result, target="", met=None):
    verdict = {None: "", True: " (met)", False: " (missed)"}[met]
    print(f"| {work} | {result} | {target}{verdict} |", flush=True)


def timing_row(work, timing, most=None):
    result = (
        f"**{timing.ratio:.2f}** times the floor ({timing.seconds:.2f} s against "
        f"{timing.floor_seconds:.2f} s); CPU {timing.cpu_ratio:.2f} times"
    )
    row(work, result, *((f"at most {most} times", timing.ratio <= most) if most else ()))


def plan_of_one(fleets):
    one = [fleets.applied(type_name, 1) for type_name in TYPES]
    timing_row("No-op plan, 1 job", compare([one] * 15, *NO_OP_PLAN), 3.0)


def plans_of_many(fleets):
    some = [fleets.applied(type_name, 200) for type_name in TYPES]
    at_200 = compare([some] * 7, *NO_OP_PLAN)
    timing_row("No-op plan, 200 jobs", at_200, 2.0)
    plan_from_afar(fleets, some)

    many = [fleets.applied(type_name, 2000) for type_name in TYPES]
    at_2000 = compare([many] * 3, *NO_OP_PLAN)
    timing_row("No-op plan, 2,000 jobs", at_2000)
    growth = compare([(many[0], some[0])] * 3, *NO_OP_PLAN)
    each, limit = growth.seconds / 2000 * 1000, growth.floor_seconds / 200 * 1000
    row("Time per job at 2,000", f"{each:.1f} ms", f"as at 200, {limit:.1f} ms", each <= limit)
    peak = peak_megabytes(many[0], *NO_OP_PLAN)
    row("Provider's peak memory at 2,000", f"{peak:.0f} MB", "under 150 MB", peak < 150)


def plan_from_afar(fleets, twins):
    runs = 3
    with FaultProxy(fleets.agent, delay=0.05) as proxy:
        twins[0].use(proxy)
        timing = compare([twins] * runs, *NO_OP_PLAN)
    twins[0].use(fleets.agent)
    timing_row("No-op plan, 200 jobs, 50 ms added to each request", timing)
    requests = len(proxy.requests) / (runs * 200)
    row("Requests for an unchanged job", f"{requests:g}", "1", requests == 1)


def first_apply(fleets):
    fresh = [[fleets.declared(name, fleets.new_serials(200)) for name in TYPES] for _ in range(3)]
    timing_row("First apply, 200 jobs", compare(fresh, "apply", "-auto-approve", "-no-color"))


def waiting(fleets):
    workspace = fleets.declared("nomad_job", fleets.new_serials(5), running=True)
    delays = seconds_after_deployments(workspace)
    result = f"{median(delays):.3f} s (longest {max(delays):.3f} s)"
    row("`detach = false`, after the deployment's end", result, "0.3 s", max(delays) <= 0.3)


def main():
    if not build_zip.is_current():
        sys.exit("The zip is missing or out of date: run `make dist`.")
    with TemporaryDirectory() as folder, Agent(settings=QUIET) as agent:
        fleets = Fleets(Path(folder), agent)
        print("| Work | Result | Target |\n|---|---|---|")
        for measure in (plan_of_one, waiting, first_apply, plans_of_many):
            measure(fleets)


if __name__ == "__main__":
    main()
