"""Jobs in the API's JSON, with one group `g` and one task `t`."""

from nomad_provider.jobspec.parsing.defaults import Defaults

SECOND = 10**9


def job(task=(), group=(), **fields):
    tasks = [{"Name": "t", **dict(task)}]
    groups = [{"Name": "g", "Tasks": tasks, **dict(group)}]
    return {"ID": "j", "Name": "j", "TaskGroups": groups, **fields}


def group_of(job):
    return job["TaskGroups"][0]


def task_of(job):
    return group_of(job)["Tasks"][0]


# Some of what the `Canonicalize` methods of Nomad's api package put into empty blocks.
_UPDATE = {"MaxParallel": 1, "Canary": 0, "HealthCheck": "checks"}
_RESTART = {"Attempts": 2, "Mode": "fail"}
_SERVICE = {"Provider": "consul", "Checks": [{"CheckRestart": {"Grace": SECOND}}]}
_EMPTY_SERVICE = {"Provider": "", "Checks": [{"CheckRestart": {}}]}
DEFAULTS = Defaults(
    job(
        {"Services": [_EMPTY_SERVICE], "Artifacts": [{}], "Templates": [{}], "Vault": {}},
        {"Services": [_EMPTY_SERVICE], "Update": {}, "Scaling": {"Max": 0}},
    ),
    job(
        {
            "Services": [_SERVICE],
            "Artifacts": [{"GetterMode": "any", "RelativeDest": "local/"}],
            "Templates": [{"ChangeMode": "restart", "Perms": "0644"}],
            "Vault": {"Env": True, "ChangeMode": "restart"},
            "KillTimeout": 5 * SECOND,
            "Resources": {"CPU": 100, "Cores": 0, "MemoryMB": 300},
            "RestartPolicy": _RESTART,
        },
        {
            "Services": [_SERVICE],
            "Update": _UPDATE,
            "Scaling": {"Min": 1, "Max": 0},
            "RestartPolicy": _RESTART,
        },
        Namespace="default",
        Region="global",
        Type="service",
        Update={"MaxParallel": 1},
    ),
)
