"""Renaming a dispatch or a drain, which would run a job again or move a node's work."""

import json

import pytest

from acceptance.support import CREATE, UPDATE, Expression
from acceptance.support.jobspecs import jobspec

DISPATCH, DRAIN = "nomad_job_dispatch", "nomad_node_drain"
RENAMED = "would be destroyed and created again"
# No node has this ID, so the shared agent's own node stays in use.
NO_NODE = "00000000-0000-0000-0000-000000000000"


@pytest.fixture
def dispatched(nomad, name):
    """Register a parameterized job, and return a function that counts its children."""
    nomad.run_job(jobspec(name, type="batch", count=0, job="parameterized {}"))
    return lambda: len(nomad.get("/v1/jobs", prefix=f"{name}/"))


def moved(old, new):
    return f"moved {{\nfrom = {old}\nto = {new}\n}}\n"


@pytest.mark.covers(DISPATCH, "rename")
@pytest.mark.covers(DRAIN, "rename")
def test_a_rename_needs_a_moved_block(terraform, proxy, name, dispatched):
    terraform.use(proxy)
    resources = {
        (DISPATCH, "run"): {"job_id": name, "detach": True},
        (DRAIN, "now"): {"node_id": NO_NODE},
        (DRAIN, "last"): {"node_id": NO_NODE, "on": "destroy"},
    }
    for labels, arguments in resources.items():
        terraform.declare("resource", *labels, **arguments)
    terraform.try_apply().succeeded()
    for (type_name, label), arguments in resources.items():
        terraform.remove("resource", type_name, label)
        terraform.declare("resource", type_name, f"new_{label}", **arguments)
    proxy.requests.clear()
    assert terraform.try_apply().failed("moved {").errors.count(RENAMED) == len(resources)

    terraform.write("".join(moved(f"{t}.{label}", f"{t}.new_{label}") for t, label in resources))
    terraform.apply({})
    assert (proxy.seen("(PUT|DELETE) .*"), dispatched()) == ([], 1)
    terraform.witnessed |= {(DISPATCH, "rename"), (DRAIN, "rename")}


@pytest.mark.slow
def test_two_dispatches_never_share_a_child(terraform, name, dispatched):
    twins = terraform.resource(DISPATCH, job_id=name, detach=True, count=2)
    twins.configure()
    terraform.try_apply().failed("Two resources would manage one dispatch", "count.index")
    twins.plan_fails("Two resources would manage one dispatch")
    twins.configure(triggers={"index": Expression("count.index")})
    run = terraform.try_apply().succeeded()
    assert sorted(run.actions.values()) == [CREATE, UPDATE]
    assert dispatched() == 3
    terraform.assert_settled()


@pytest.mark.slow
def test_a_shifted_count_of_dispatches_fails_the_plan(terraform, name, dispatched):
    def declare(*releases):
        triggers = {"release": Expression(f"{json.dumps(releases)}[count.index]")}
        arguments = {"job_id": name, "detach": True, "triggers": triggers}
        terraform.declare("resource", DISPATCH, "each", count=len(releases), **arguments)

    declare("a", "b")
    terraform.try_apply().succeeded()
    declare("b")
    terraform.try_apply().failed(RENAMED, "for_each")
    assert dispatched() == 2
