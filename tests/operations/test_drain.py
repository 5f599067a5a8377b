import pytest

from nomad_provider.operations import drain
from nomad_provider.operations.verdicts import Outcome


def node(last, *, status="ready", eligibility="ineligible"):
    return {
        "Status": status,
        "SchedulingEligibility": eligibility,
        "DrainStrategy": {"Deadline": 1} if last == "draining" else None,
        "LastDrain": last and {"Status": last},
    }


def allocation(job_type, status="running"):
    return {"ClientStatus": status, "Job": {"Type": job_type}}


@pytest.mark.parametrize(
    ("document", "allocations", "ignore_system_jobs", "outcome"),
    [
        (node("draining"), [], False, Outcome.WAITING),
        (node("complete"), [allocation("service", "complete")], False, Outcome.SUCCEEDED),
        (node("complete"), [allocation("service")], True, Outcome.WAITING),
        (node("complete"), [allocation("system")], False, Outcome.WAITING),
        (node("complete"), [allocation("system")], True, Outcome.SUCCEEDED),
        (node("draining", status="down"), [allocation("service")], False, Outcome.SUCCEEDED),
        (node("canceled"), [], False, Outcome.FAILED),
        (node("complete", eligibility="eligible"), [], False, Outcome.FAILED),
        (node(None), [], False, Outcome.FAILED),
    ],
)
def test_when_a_node_is_empty(document, allocations, ignore_system_jobs, outcome):
    left = drain.remaining(allocations, ignore_system_jobs=ignore_system_jobs)
    assert drain.verdict_on(document, left).outcome is outcome
