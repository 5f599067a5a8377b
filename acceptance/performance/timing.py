"""Taking two providers through one case, command by command and in turn."""

import time
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from acceptance.performance.cases import CREATE
from tools.fault_proxy import FaultProxy

FAR_SECONDS = 0.05


class Cost(NamedTuple):
    seconds: float
    #: Counted only on a far link. On a near one, a proxy would take CPU from the contenders.
    requests: int | None


def header(contenders):
    ours, peer = (contender.name for contender in contenders)
    yield "Work", ours, peer, "Ratio", f"Requests ({ours} / {peer})"
    yield ("---",) * 5


def rows(case, contenders, agent):
    prepare(case, agent)
    costs = defaultdict(list)
    with FaultProxy(agent, delay=FAR_SECONDS) as far:
        for number in range(case.rounds):
            # Whoever goes second meets a fuller cluster, so they take turns to go first.
            order = reversed(contenders) if number % 2 else contenders
            workspaces = {
                each: (each.declared if CREATE in case.steps else each.applied)(case, agent)
                for each in order
            }
            for step in case.steps:
                for contender, workspace in workspaces.items():
                    costs[step, contender].append(run(step, workspace, far))
            agent.put("/v1/system/gc")  # of the jobs that were stopped
    for step in case.steps:
        work = f"{'Far' if step.is_far else 'Near'}, {step.work} of {case.size:,} {case.noun}"
        yield work, *cells(*(costs[step, contender] for contender in contenders))


def prepare(case, agent):
    """Make what a case's objects refer to."""
    if case.type_name == "nomad_csi_volume":
        agent.start_csi_plugin()
    if '"shared"' in case.arguments:
        policy = {"Name": "shared", "Rules": 'node { policy = "read" }'}
        agent.put("/v1/acl/policy/shared", body=policy)
        method = {"Name": "shared", "Type": "JWT", "TokenLocality": "local", "MaxTokenTTL": "1h"}
        keys = {"JWKSURL": f"{agent.address}/.well-known/jwks.json"}
        agent.put("/v1/acl/auth-method", body=method | {"Config": keys})


def run(step, workspace, far):
    if step.edits:
        revision = int(workspace.environment["TF_VAR_revision"])
        workspace.environment["TF_VAR_revision"] = str(revision + 1)
    workspace.use(far if step.is_far else far.agent)
    far.requests.clear()
    start = time.perf_counter()
    output = workspace.run(*step.command).succeeded().output
    seconds = time.perf_counter() - start
    assert not step.edits or "No changes." not in output, "the edit was not applied"
    return Cost(seconds, len(far.requests) if step.is_far else None)


def cells(ours, peer):
    """Describe each round's costs by their medians."""
    ratio = median(a.seconds / b.seconds for a, b in zip(ours, peer, strict=True))
    times = (f"{median(cost.seconds for cost in costs):.2f} s" for costs in (ours, peer))
    counts = (
        f"{median(cost.requests for cost in costs):,.0f}"
        for costs in (ours, peer)
        if costs[0].requests is not None
    )
    return *times, f"**{ratio:.2f}**", " / ".join(counts)
