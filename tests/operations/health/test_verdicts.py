import pytest

from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, failed, waiting
from tests.operations.documents import allocation, deployment, evaluations, group, job, table, task


def done(**more):
    return allocation("complete", "Started", 0, **more)


def killed(**more):
    return allocation("complete", "Started", "Killing", 0, "Killed", DesiredStatus="stop", **more)


def beside_the_main_task(*events):
    return allocation("complete", TaskStates={"app": task("Started", 0), "other": task(*events)})


CRASHED, RUNNING = allocation("failed", "Started", 1), allocation("running", "Started")
UNFINISHED, GOING = failed("did not complete"), waiting("did not complete")
SYSBATCH = job("sysbatch")


@table(
    ("ended", "counts"),
    {
        "exit 0": (done(), True),
        "stopped after its end": (allocation("complete", "Started", 0, "Killing"), True),
        "after a restart": (allocation("complete", "Started", 1, "Restarting", "Started", 0), True),
        "a sidecar was ended": (beside_the_main_task("Main Tasks Dead", "Killing", 130), True),
        "a follower was ended": (beside_the_main_task("Leader Task Dead", "Killing", 130), True),
        "killed, with exit 0": (killed(), False),
        "killed between tries": (allocation("complete", "Started", 1, "Killing"), False),
        "killed in a restart": (allocation("complete", "Started", "Restart Signaled", 0), False),
        "killed before its start": (allocation("complete", "Received"), False),
        "never seen by a client": (allocation("complete"), False),
        "one of two killed": (beside_the_main_task("Started", "Killing", 0), False),
        "max_run_duration": (done(ClientDescription="allocation exceeded max_run_duration"), False),
        "lost": (allocation("lost", "Started"), False),
    },
)
def test_whether_an_allocation_did_its_work(ended, counts):
    assert verdicts.did_its_work(ended) is counts


@table(
    ("version", "allocations", "statuses", "verdict"),
    {
        "done": (job(), [done()], [], SUCCEEDED),
        "nothing to do": (job(count=0), [], [], SUCCEEDED),
        "running": (job(), [RUNNING], [], GOING),
        "one of two stopped": (job(count=2), [done(), killed(index=1)], [], UNFINISHED),
        "to be replaced": (job(count=2), [done(), killed(index=1)], ["pending"], GOING),
        "replaced": (job(count=2), [done(), killed(index=1), done(index=1)], [], SUCCEEDED),
        "one share done twice": (job(count=2), [done(), done()], [], UNFINISHED),
        "drained, with nowhere to go": (job(), [killed()], ["blocked"], GOING),
        "drained": (job(), [killed()], ["complete"], UNFINISHED),
        "to be retried": (job(Status="dead"), [CRASHED], ["complete", "pending"], GOING),
        "retried": (job(), [CRASHED, CRASHED, CRASHED, done()], [], SUCCEEDED),
        "out of retries": (job(), [CRASHED], ["complete"], failed("failed")),
        "unplaced": (SYSBATCH, [], ["complete"], failed("could not be placed")),
        "every node": (SYSBATCH, [done(), done(node="b")], [], SUCCEEDED),
        "a node is full": (SYSBATCH, [done()], ["blocked"], GOING),
        "one node of two": (SYSBATCH, [done(), killed(node="b")], [], UNFINISHED),
    },
)
def test_completion(version, allocations, statuses, verdict):
    assert verdicts.of_completion(version, version, allocations, evaluations(*statuses)) == verdict


@pytest.mark.parametrize("live", [None, job(Version=4), job(CreateIndex=50)])
def test_a_job_that_has_moved_on_completes_only_if_its_work_was_done(live):
    verdict = verdicts.of_completion(job(), live, [killed()], evaluations("pending"))
    assert verdict == failed("was stopped or changed before it completed")
    assert verdicts.of_completion(job(), live, [done()], []) == SUCCEEDED


SERVICE, SYSTEM = job("service", parallel=1), job("system", parallel=1)
UNHEALTHY = {**CRASHED, "DeploymentStatus": {"Healthy": False}}
NO_PROGRAM = allocation("failed", "Driver Failure")


@table(
    ("version", "allocations", "statuses", "verdict"),
    {
        "running": (job(), [allocation("running")], [], SUCCEEDED),
        "started, and then failed": (job(), [CRASHED], [], SUCCEEDED),
        "nothing to start": (job("service", count=0, parallel=1), [], [], SUCCEEDED),
        "downloading": (job(), [allocation("pending")], [], waiting("did not start")),
        "to be retried": (job(), [NO_PROGRAM], ["pending"], waiting("did not start")),
        "out of retries": (job(), [NO_PROGRAM], ["complete"], failed("did not start")),
        "blocked": (job(), [], ["blocked"], waiting("could not be placed")),
        "no node": (SYSTEM, [], ["complete"], failed("could not be placed")),
        "failed deployment, collected": (SERVICE, [UNHEALTHY], [], failed("was not deployed")),
        "the same, without a health": (SERVICE, [killed()], [], failed("was not deployed")),
        "good deployment, collected": ({**SERVICE, "Stable": True}, [UNHEALTHY], [], SUCCEEDED),
        "max_parallel = 0": (job("service"), [UNHEALTHY], [], SUCCEEDED),
        "a system job, whose health is judged next": (SYSTEM, [UNHEALTHY], [], SUCCEEDED),
    },
)
def test_start(version, allocations, statuses, verdict):
    assert verdicts.of_start(version, allocations, evaluations(*statuses)) == verdict


DEPLOYING = waiting("was not deployed")


@table(
    ("document", "only", "verdict"),
    {
        "successful": (deployment("successful"), [], SUCCEEDED),
        "failed": (deployment("failed"), [], failed("was not deployed")),
        "cancelled": (deployment("cancelled"), [], failed("was not deployed")),
        "no canaries": (deployment(a=group(3, canaries=0)), [], DEPLOYING),
        "unhealthy canary": (deployment(a=group(0)), [], DEPLOYING),
        "healthy canary": (deployment(a=group(1)), [], PROMOTABLE),
        "auto_promote": (deployment(a=group(1, auto=True)), [], DEPLOYING),
        "auto_promote in one": (deployment(a=group(1, auto=True), b=group(1)), [], PROMOTABLE),
        "auto_promote in the last": (
            deployment(a=group(3, promoted=True), b=group(1, auto=True)),
            [],
            PROMOTABLE,
        ),
        "all are promoted": (deployment(a=group(3, promoted=True)), [], DEPLOYING),
        "a group fits no node": (deployment(a=group(1), b=None), [], PROMOTABLE),
        "another group rolls": (deployment(a=group(1), b=group(2, canaries=0)), [], DEPLOYING),
        "the chosen one is ready": (deployment(a=group(1), b=group(0)), ["a"], PROMOTABLE),
        "it rolls": (deployment(a=group(2, promoted=True), b=group(1)), ["a"], DEPLOYING),
        "it is done": (deployment(a=group(3, promoted=True), b=group(1)), ["a"], SUCCEEDED),
    },
)
def test_deployment(document, only, verdict):
    assert verdicts.of_deployment(document, only) == verdict


@table(
    ("listed", "verdict"),
    {
        "pending": (evaluations("pending"), waiting("was not scheduled")),
        "only an older one is done": (
            evaluations("complete", index=19) + evaluations("pending"),
            waiting("was not scheduled"),
        ),
        "done, with a retry to come": (evaluations("complete", "pending"), SUCCEEDED),
        "collected": ([], SUCCEEDED),
    },
)
def test_scheduling(listed, verdict):
    assert verdicts.of_scheduling(job(), listed) == verdict


def test_other_versions_and_a_purged_namesake_are_left_out():
    ours, older, namesake = (
        {"JobVersion": version, "CreateIndex": created + 1, "JobCreateIndex": created}
        for version, created in ((3, 10), (2, 10), (3, 5))
    )
    assert verdicts.own_allocations(job(), [older, namesake, ours]) == [ours]
    assert verdicts.own_deployment(job(), [older, namesake, ours]) == ours
    assert verdicts.own_deployment(job(), [older, namesake]) is None


@pytest.mark.parametrize(
    ("ending", "version"),
    [
        (" - rolling back to job version 0", 0),
        (" - not rolling back to stable job version 2 as current job has same specification", None),
        (" - no stable job version to auto revert to", None),
    ],
)
def test_a_rollback(ending, version):
    assert verdicts.rollback_of({"StatusDescription": f"Failed{ending}"}) == version


def test_auto_promote_is_ignored_beside_a_manual_group():
    auto = group(1, auto=True)
    assert verdicts.with_ignored_auto_promote(deployment(a=auto, b=group(1))) == ["a"]
    assert verdicts.with_ignored_auto_promote(deployment(a=auto, b=group(1, canaries=0))) == []
