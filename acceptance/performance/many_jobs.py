"""Plans and applies of many small jobs, each against its twin of null resources."""

from statistics import median

from acceptance.performance.measures import (
    APPLY,
    NO_OP_PLAN,
    compare,
    peak_megabytes,
    seconds_after_deployments,
)
from tools.fault_proxy import FaultProxy

TYPES = ("nomad_job", "null_resource")


def table(fleets):
    yield "Work", "Result"
    yield "---", "---"
    for rows in (plan_of_one, plans_of_200, plan_of_2000, first_apply, waiting):
        yield from rows(fleets)


def described(timing):
    return (
        f"**{timing.ratio:.2f}** times the floor ({timing.seconds:.2f} s against "
        f"{timing.floor_seconds:.2f} s); CPU {timing.cpu_ratio:.2f} times"
    )


def plan_of_one(fleets):
    one = [fleets.applied(type_name, 1) for type_name in TYPES]
    yield "No-op plan, 1 job", described(compare([one] * 15, *NO_OP_PLAN))


def plans_of_200(fleets):
    twins = [fleets.applied(type_name, 200) for type_name in TYPES]
    yield from plans_near_and_far(fleets, twins, "No-op plan, 200 jobs that were just created")
    store_a_refresh(twins)
    yield from plans_near_and_far(fleets, twins, "No-op plan, 200 jobs after any later apply")


def store_a_refresh(twins):
    """From then on, a list of jobs shows which of them are as the state has them."""
    for workspace in twins:
        workspace.run(*APPLY).succeeded()


def plans_near_and_far(fleets, twins, work, runs=7):
    yield work, described(compare([twins] * runs, *NO_OP_PLAN))
    with FaultProxy(fleets.agent, delay=0.05) as proxy:
        twins[0].use(proxy)
        timing = compare([twins] * runs, *NO_OP_PLAN)
    twins[0].use(fleets.agent)
    requests = len(proxy.requests) / runs
    yield f"The same, with 50 ms added to each of its {requests:.0f} requests", described(timing)


def plan_of_2000(fleets):
    twins = [fleets.applied(type_name, 2000) for type_name in TYPES]
    store_a_refresh(twins)
    timing = compare([twins] * 3, *NO_OP_PLAN)
    yield "No-op plan, 2,000 jobs after any later apply", described(timing)
    yield (
        "The provider's peak memory in that plan",
        f"{peak_megabytes(twins[0], *NO_OP_PLAN):.0f} MB",
    )


def first_apply(fleets):
    fresh = [[fleets.declared(name, fleets.new_serials(200)) for name in TYPES] for _ in range(3)]
    yield "First apply, 200 jobs", described(compare(fresh, *APPLY))
    workspace = fleets.declared("nomad_job", fleets.new_serials(200))
    with FaultProxy(fleets.agent) as proxy:
        workspace.use(proxy)
        workspace.run(*APPLY).succeeded()
    yield "Requests for each job in that apply", f"{len(proxy.requests) / 200:.1f}"


def waiting(fleets):
    workspace = fleets.declared("nomad_job", fleets.new_serials(5), running=True)
    delays = seconds_after_deployments(workspace)
    result = f"{median(delays):.3f} s (longest {max(delays):.3f} s)"
    yield "`detach = false`, after the deployment's end", result
