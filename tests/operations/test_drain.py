from nomad_provider.operations.drain import decide
from nomad_provider.operations.drain.decide import Stage
from tests.operations.documents import table

DRAINED = {"Subsystem": "Drain", "Message": "Node drain complete"}
CORDONED = {"Subsystem": "Cluster", "Message": "Node marked as ineligible for scheduling"}
HEARTBEAT = {"Subsystem": "Cluster", "Message": "Node heartbeat missed"}


def node(last, *events, eligibility="ineligible", meta=None):
    return {
        "SchedulingEligibility": eligibility,
        "DrainStrategy": {"Deadline": 1} if last == "draining" else None,
        "LastDrain": last and {"Status": last, "Meta": meta},
        "Events": list(events),
    }


def allocation(job_type, status="running", wanted="run", migrate=None, **task):
    job = {"Type": job_type, "TaskGroups": [{"Tasks": [task]}]}
    transition = {"Migrate": migrate}
    return {
        "ClientStatus": status,
        "DesiredStatus": wanted,
        "DesiredTransition": transition,
        "Job": job,
    }


SERVICE, SYSTEM, BATCH = map(allocation, ("service", "system", "batch"))
PLUGIN = allocation("service", CSIPluginConfig={"ID": "disks"})


@table(
    ("last", "left", "held", "is_moving", "stage"),
    {
        "work is left": ("draining", [SERVICE], [], False, Stage.EMPTYING),
        "empty, and Nomad has not noticed": ("draining", [], [], False, Stage.OVERLOOKED),
        "only what goes last": ("draining", [SYSTEM, PLUGIN], [], False, Stage.OVERLOOKED),
        "no room": ("draining", [SERVICE, SYSTEM], [SERVICE], False, Stage.STUCK),
        "no room, but work is moving": ("draining", [SERVICE], [SERVICE], True, Stage.EMPTYING),
        "no room, but a batch job runs": (
            "draining",
            [SERVICE, BATCH],
            [SERVICE],
            False,
            Stage.EMPTYING,
        ),
        "the last tasks are stopping": ("complete", [SYSTEM], [], False, Stage.EMPTYING),
        "not healthy elsewhere yet": ("complete", [], [], True, Stage.MOVING),
        "done": ("complete", [], [], False, Stage.DONE),
    },
)
def test_how_a_drain_stands(last, left, held, is_moving, stage):
    assert decide.stage_of(node(last), left, held=held, is_moving=is_moving) is stage


def test_what_is_left_on_a_node():
    ended = allocation("service", "complete")
    assert decide.remaining([SERVICE, SYSTEM, ended], ignore_system_jobs=False) == [SERVICE, SYSTEM]
    assert decide.remaining([SERVICE, SYSTEM, ended], ignore_system_jobs=True) == [SERVICE]
    leaving = [allocation("service", wanted="stop"), allocation("service", migrate=True)]
    assert decide.staying([SERVICE, ended, *leaving]) == [SERVICE]


MARK = {"message": "drained by Terraform", "on": "destroy"}


@table(
    ("document", "is_drained", "for_destroy"),
    {
        "never": (node(None), False, False),
        "called off": (node("canceled", DRAINED, meta=MARK), False, False),
        "eligible again": (
            node("complete", DRAINED, meta=MARK, eligibility="eligible"),
            False,
            False,
        ),
        "by somebody else": (node("complete", DRAINED), True, False),
        "by a destroy": (node("complete", CORDONED, DRAINED, HEARTBEAT, meta=MARK), True, True),
        "by a destroy that failed": (node("draining", DRAINED, meta=MARK), True, True),
        "in use since, then cordoned": (
            node("complete", DRAINED, CORDONED, meta=MARK),
            True,
            False,
        ),
    },
)
def test_why_a_node_is_ineligible(document, is_drained, for_destroy):
    assert decide.is_drained(document) is is_drained
    assert decide.was_drained_for_destroy(document) is for_destroy
