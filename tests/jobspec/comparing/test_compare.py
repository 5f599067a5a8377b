import json

import pytest

from nomad_provider.jobspec.comparing.compare import changes_between, same_job
from nomad_provider.jobspec.comparing.prune import pruned


def changed_paths(a, b):
    return [path for path, _ in changes_between(b, a)]


def job(*tasks, **fields):
    return {"ID": "web", "TaskGroups": [{"Name": "web", "Tasks": list(tasks)}], **fields}


def test_pruned_keeps_only_what_the_job_says():
    task = {"Name": "app", "Leader": False, "Env": {"B": "", "A": "1"}, "Config": {"on": False}}
    task["ScalingPolicies"] = [{"ID": "4f1c", "Max": 3, "Target": {"Job": "web"}, "ModifyIndex": 9}]
    stored = job(task, Version=3, Stop=True, Novel={"Empty": []}, Datacenters=["b", "a", "b"])
    assert json.dumps(pruned(stored)) == (
        '{"Datacenters": ["a", "b"], "ID": "web", "TaskGroups": [{"Name": "web", "Tasks": [{'
        '"Config": {"on": false}, "Env": {"A": "1", "B": ""}, "Name": "app", '
        '"ScalingPolicies": [{"Max": 3}]}]}]}'
    )


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (job(Datacenters=None), job(Datacenters=["*"])),
        (job(Meta=None), job(Meta={})),
        (job({"Config": {"n": 1}}), job({"Config": {"n": 1.0}})),
        (job({"Identity": None}), job({"Identity": {"Name": "default", "Audience": ["x"]}})),
    ],
)
def test_same_meaning(a, b):
    assert same_job(a, b)
    assert changed_paths(a, b) == []


APP = 'group "web" > task "app"'


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        ({}, {"Env": {"PORT": ""}}, "Env > PORT"),
        ({"Config": {"on": 1}}, {"Config": {"on": True}}, "Config > on"),
        ({"Config": {"args": ["a"]}}, {"Config": {"args": ["b"]}}, "Config > args"),
        ({"Resources": {"CPU": 1}}, {"Resources": {"CPU": 2}}, "Resources > CPU"),
        ({}, {"Vault": {"Env": True}}, "Vault"),
        ({"Consul": None}, {"Consul": {"Cluster": "default"}}, "Consul"),
        (
            {"Services": [{"Identity": {"Audience": ["a"]}}]},
            {"Services": [{"Identity": {"Audience": ["b"]}}]},
            "Services[0] > Identity > Audience",
        ),
        ({}, {"Constraints": [{"RTarget": "x"}]}, "Constraints[0]"),
        (
            {"Templates": [{"DestPath": "a"}]},
            {"Templates": [{"DestPath": "a", "Uid": 0}]},
            'template "a" > Uid',
        ),
        (
            {"Services": [{"Name": "s"}]},
            {"Services": [{"Name": "s", "Connect": {"SidecarService": {"Tags": None}}}]},
            'service "s" > Connect',
        ),
        ({"Services": [{"Tags": ["a"]}]}, {"Services": [{"Tags": ["b"]}]}, "Services[0] > Tags"),
    ],
)
def test_a_change_is_named_by_its_path(before, after, path):
    a, b = job({"Name": "app", **before}), job({"Name": "app", **after})
    assert not same_job(a, b)
    assert changed_paths(a, b) == changed_paths(b, a) == [f"{APP} > {path}"]


def test_blocks_are_matched_by_name():
    app, log, new = ({"Name": name, "Driver": name} for name in ("app", "log", "new"))
    assert changed_paths(job(app, log), job(new, app, log)) == ['group "web" > task "new"']
    assert changed_paths(job(app, log), job(log, app)) == ['group "web" > order of Tasks']


def test_an_empty_parameterized_block_counts():
    assert changed_paths(job(), job(ParameterizedJob={"Payload": ""})) == ["ParameterizedJob"]
