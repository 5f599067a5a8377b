"""As much of Nomad's documents as the verdicts read."""

import pytest


def job(type="batch", count=1, **more):
    group = {"Name": "main", "Count": count, "Update": {"MaxParallel": more.pop("parallel", 0)}}
    indexes = {"Version": 3, "CreateIndex": 10, "JobModifyIndex": 20}
    return {"ID": "web", "Type": type, "Stable": False, "TaskGroups": [group], **indexes, **more}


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


SECOND = 10**9


def service(*tasks, type="service", provider=None, **update):
    """A job with the task `app`, and these other tasks. With a `provider`, it has a check."""
    block = {"MinHealthyTime": 10 * SECOND, "HealthyDeadline": 60 * SECOND, "HealthCheck": "checks"}
    main = {
        "Name": "main",
        "Update": block | update,
        "Migrate": block | {"MinHealthyTime": 20 * SECOND},
        "ReschedulePolicy": {"Attempts": 1, "Unlimited": False},
        "Services": provider and [{"Provider": provider, "Checks": [{"Name": "alive"}]}],
        "Tasks": [{"Name": "app"}, *tasks],
    }
    return job(type, TaskGroups=[main])


def check(status="success", **more):
    names = {"Check": "alive", "Service": "web", "Mode": "healthiness"}
    return {**names, "Status": status, "Timestamp": 100, "Output": "", **more}


def table(names, rows):
    return pytest.mark.parametrize(names, rows.values(), ids=rows)
