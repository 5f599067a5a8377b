from nomad_provider.operations import replacements
from tests.operations.documents import allocation, table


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
