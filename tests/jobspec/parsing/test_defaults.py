"""How one field of a JSON job follows from another, as in `Canonicalize` of Nomad's api package."""

import copy

import pytest

from nomad_provider.jobspec.parsing.defaults import with_defaults
from tests.jobspec.documents import DEFAULTS, SECOND, group_of, job, task_of


def canonical(*parts, **fields):
    return with_defaults(job(*parts, **fields), DEFAULTS)


def test_a_job_is_named_after_its_id_and_the_input_is_not_edited():
    given = job({"Templates": [{}]}, Name=None)
    before = copy.deepcopy(given)
    assert with_defaults(given, DEFAULTS)["Name"] == "j"
    assert given == before


@pytest.mark.parametrize(
    ("group", "count", "minimum"),
    [
        ({"Scaling": {"Max": 9}}, 1, 1),
        ({"Scaling": {"Min": 3}}, 3, 3),
        ({"Scaling": {"Min": 0}}, 0, 0),
        ({"Scaling": {"Max": 9}, "Count": 4}, 4, 4),
        ({"Scaling": {"Min": 2}, "Count": 4}, 4, 2),
    ],
)
def test_a_count_and_a_scaling_minimum_default_to_each_other(group, count, minimum):
    found = group_of(canonical(group=group))
    assert (found["Count"], found["Scaling"]["Min"]) == (count, minimum)


def test_a_block_inherits_each_field_that_it_leaves_out():
    found = canonical(
        {"RestartPolicy": {"Attempts": 0}},
        {"Update": {"Canary": 2}, "RestartPolicy": {"Mode": "delay"}, "Consul": {"Cluster": ""}},
        Update={"MaxParallel": 3, "Canary": 1},
        Reschedule={"Attempts": 7},
        ConsulNamespace="team",
    )
    group = group_of(found)
    assert group["Update"] == {"MaxParallel": 3, "Canary": 2, "HealthCheck": "checks"}
    assert group["ReschedulePolicy"] == {"Attempts": 7}
    assert group["RestartPolicy"] == {"Attempts": 2, "Mode": "delay"}
    assert group["Consul"] == {"Cluster": "default", "Namespace": "team"}
    assert task_of(found)["RestartPolicy"] == {"Attempts": 0, "Mode": "delay"}


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("Resources", None, {"CPU": 100, "Cores": 0, "MemoryMB": 300}),
        ("Resources", {"Cores": 2}, {"CPU": 0, "Cores": 2, "MemoryMB": 300}),
        ("Vault", None, None),
        ("Vault", {}, {"Env": True, "ChangeMode": "restart"}),
        ("Vault", {"Env": False}, {"Env": False, "ChangeMode": "restart"}),
        ("Config", {"Consul": {}, "none": None}, {"Consul": {}, "none": None}),
    ],
)
def test_the_blocks_of_a_task(key, given, expected):
    assert task_of(canonical({key: given}))[key] == expected


@pytest.mark.parametrize(
    ("key", "given", "field", "expected"),
    [
        ("Artifacts", {"GetterSource": "s3::b/app"}, "RelativeDest", "local/"),
        ("Artifacts", {"GetterSource": "b/app", "GetterMode": "file"}, "RelativeDest", "local/app"),
        ("Artifacts", {"GetterMode": "file", "RelativeDest": "bin"}, "RelativeDest", "bin"),
        ("Templates", {}, "ChangeSignal", ""),
        ("Templates", {"ChangeMode": "signal"}, "ChangeSignal", "SIGHUP"),
        ("Templates", {"ChangeSignal": "sigusr1"}, "ChangeSignal", "SIGUSR1"),
        ("Services", {}, "Name", "j-g-t"),
        ("Services", {"Provider": ""}, "Provider", "consul"),
        ("Services", {"Provider": "nomad"}, "Provider", "nomad"),
    ],
)
def test_the_lists_of_a_task(key, given, field, expected):
    assert task_of(canonical({key: [given]}))[key][0][field] == expected


def test_checks_inherit_from_their_service():
    checks = [{}, {"OnUpdate": "ignore_warnings", "CheckRestart": {"Limit": 0, "Grace": 0}}]
    service = {"OnUpdate": "ignore", "CheckRestart": {"Limit": 3}, "Checks": checks}
    (found,) = group_of(canonical(group={"Services": [service]}))["Services"]
    assert found["Name"] == "j-g"
    assert found["Checks"] == [
        {"OnUpdate": "ignore", "CheckRestart": {"Limit": 3, "Grace": SECOND}},
        {"OnUpdate": "ignore_warnings", "CheckRestart": {"Limit": 3, "Grace": 0}},
    ]


def test_a_sidecar_with_cores_reserves_no_cpu():
    service = {"Connect": {"SidecarTask": {"Resources": {"Cores": 1}}}}
    (found,) = group_of(canonical(group={"Services": [service]}))["Services"]
    assert found["Connect"]["SidecarTask"]["Resources"] == {"Cores": 1, "CPU": 0}
