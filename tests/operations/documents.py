"""As much of Nomad's documents as the verdicts read."""


def job(type="batch", count=1, **more):
    group = {"Name": "main", "Count": count, "Update": {"MaxParallel": more.pop("parallel", 0)}}
    indexes = {"Version": 3, "CreateIndex": 10, "JobModifyIndex": 20}
    return {"Type": type, "Stable": False, "TaskGroups": [group], **indexes, **more}


def task(*events, state="dead", since=1):
    """A number among the events is the exit code of a `Terminated`."""
    return {
        "State": state,
        "Events": [
            {"Type": "Terminated", "ExitCode": event, "Time": time}
            if isinstance(event, int)
            else {"Type": event, "ExitCode": 0, "Time": time}
            for time, event in enumerate(events, since)
        ],
    }


def allocation(status, *events, index=0, node="a", state="dead", **more):
    return {
        "ID": "one",
        "Name": f"job.main[{index}]",
        "TaskGroup": "main",
        "NodeID": node,
        "DesiredStatus": "run",
        "ClientStatus": status,
        "ClientDescription": "",
        "TaskStates": {"app": task(*events, state=state)} if events else None,
        **more,
    }


def evaluations(*statuses, index=20):
    return [{"Status": s, "CreateIndex": index, "ModifyIndex": index} for s in statuses]


def deployment(status="running", **groups):
    return {"Status": status, "TaskGroups": groups}


def group(healthy, *, canaries=1, promoted=False, auto=False):
    return {
        "DesiredTotal": 3,
        "DesiredCanaries": canaries,
        "HealthyAllocs": healthy,
        "Promoted": promoted,
        "AutoPromote": auto,
    }
