from nomad_provider.operations.drain import decide
from nomad_provider.operations.drain.decide import Situation, Stage
from tests.operations import documents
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


UNDER_WAY = Situation(True, True, [SERVICE], [], is_moving=False, is_at_risk=False)
COMPLETE = {"is_draining": False, "left": []}


@table(
    ("facts", "stage"),
    {
        "not begun": ({"is_sent": False, "is_draining": False}, Stage.READY),
        "not begun on an empty node": ({"is_sent": False, **COMPLETE}, Stage.READY),
        "an earlier apply's drain goes on": ({"is_sent": False}, Stage.READY),
        "work is left": ({}, Stage.EMPTYING),
        "a service is half moved": ({"is_moving": True, "is_at_risk": True}, Stage.PAUSED),
        "not begun, and at risk": ({"is_sent": False, "is_at_risk": True}, Stage.PAUSED),
        "empty, and Nomad has not noticed": ({"left": []}, Stage.OVERLOOKED),
        "only what goes last": ({"left": [SYSTEM, PLUGIN]}, Stage.OVERLOOKED),
        "no room": ({"left": [SERVICE, SYSTEM], "held": [SERVICE]}, Stage.STUCK),
        "no room, but work is moving": ({"held": [SERVICE], "is_moving": True}, Stage.EMPTYING),
        "no room, but a batch runs": (
            {"left": [SERVICE, BATCH], "held": [SERVICE]},
            Stage.EMPTYING,
        ),
        "the last tasks are stopping": ({"is_draining": False, "left": [SYSTEM]}, Stage.EMPTYING),
        "not healthy elsewhere yet": ({**COMPLETE, "is_moving": True}, Stage.MOVING),
        "done": (COMPLETE, Stage.DONE),
    },
)
def test_how_a_drain_stands(facts, stage):
    assert decide.stage_of(UNDER_WAY._replace(**facts)) is stage


def sibling(status="running", **more):
    fixed = {"JobType": "service", "CreateIndex": 1, "node": "elsewhere"}
    return documents.allocation(status, **fixed | more)


@table(
    ("other", "counts"),
    {
        "not judged yet": (sibling(), True),
        "never healthy": (sibling(DeploymentStatus={"Healthy": False}), True),
        "failed, and not replaced yet": (sibling("failed"), True),
        "found healthy": (sibling(DeploymentStatus={"Healthy": True}), False),
        "a canary": (sibling(DeploymentStatus={"Healthy": False, "Canary": True}), False),
        "stopped": (sibling(DesiredStatus="stop"), False),
        "of another group": (sibling(TaskGroup="other"), False),
        "on the drained node": (sibling(node="drained"), False),
    },
)
def test_which_allocations_elsewhere_a_drain_waits_for(other, counts):
    assert decide.unproven([other], {"main"}, "drained") == [other] * counts


@table(
    ("job", "is_wanted"),
    {
        "one is missing": (documents.job(count=2, Stop=False, Type="service"), True),
        "scaled down": (documents.job(count=1, Stop=False, Type="service"), False),
        "stopped": (documents.job(count=2, Stop=True, Type="service"), False),
        "purged": (None, False),
    },
)
def test_whether_a_replacement_is_to_come(job, is_wanted):
    assert decide.still_wants(job, "main", [sibling(), sibling("failed")]) is is_wanted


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
        "paused by a destroy that was killed": (node("canceled", DRAINED, meta=MARK), False, True),
        "eligible again": (
            node("complete", DRAINED, meta=MARK, eligibility="eligible"),
            False,
            False,
        ),
        "by somebody else": (node("complete", DRAINED), True, False),
        "by a destroy": (node("complete", CORDONED, DRAINED, HEARTBEAT, meta=MARK), True, True),
        "by a destroy that was killed": (node("draining", DRAINED, meta=MARK), True, True),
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
