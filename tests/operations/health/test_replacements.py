from nomad_provider.operations.health import replacements
from tests.operations.documents import allocation, job, table


def placed(name, created, wanted="run", type="service", **more):
    indexes = {"CreateIndex": created, "ModifyIndex": created + 5}
    return allocation("running", ID=name, JobType=type, DesiredStatus=wanted, **indexes, **more)


OLD, LINKED = placed("old", 10, "stop"), placed("old", 10, "stop", NextAllocation="new")


@table(
    ("allocations", "found"),
    {
        "none yet": ([OLD], None),
        "linked": ([LINKED, placed("new", 20, index=7)], "new"),
        "replaced twice": (
            [LINKED, placed("new", 20, NextAllocation="last"), placed("last", 30)],
            "last",
        ),
        "stopped in its turn": ([LINKED, placed("new", 20, "stop")], None),
        "placed later": ([OLD, placed("new", 20, node="b")], "new"),
        "another share of the work": ([OLD, placed("other", 20, index=1)], None),
        "a canary from before": ([OLD, placed("canary", 12)], None),
        "a system job's other node": ([OLD, placed("other", 20, type="system", node="b")], None),
    },
)
def test_which_allocation_took_the_place(allocations, found):
    new = replacements.replacement_of(OLD, allocations)
    assert (new and new["ID"]) == found


def test_only_a_blocked_evaluation_means_that_there_is_no_room():
    evaluations = [
        {"Status": "complete", "FailedTGAllocs": {"placed since": {}}},
        {"Status": "blocked", "FailedTGAllocs": {"main": {}}},
        {"Status": "blocked", "FailedTGAllocs": None},
    ]
    assert list(replacements.without_room(evaluations)) == ["main"]


def test_which_allocations_a_version_is_judged_by():
    def of(name, created, version, node, **more):
        return {**placed(name, created, type="system", node=node, JobVersion=version), **more}

    allocations = [
        of("new", 20, 3, "a"),
        of("scaled since", 20, 4, "b"),
        of("failed", 20, 3, "c", ClientStatus="failed"),
        of("failed and placed again", 15, 3, "a", ClientStatus="failed"),
        of("old", 15, 2, "d"),
        of("old and failed", 15, 2, "e", ClientStatus="failed"),
        of("disconnected", 20, 3, "f", ClientStatus="unknown"),
        of("stopping", 15, 2, "b", DesiredStatus="stop"),
    ]
    found = replacements.current_and_outdated(job("system"), allocations)
    assert [[a["ID"] for a in each] for each in found] == [
        ["new", "scaled since", "failed", "disconnected"],
        ["old"],
    ]
