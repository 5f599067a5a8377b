"""What a plan can say about a job."""

import json

import pytest

from nomad_provider.jobspec.comparing.compare import changes_between, dropped_paths
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.source import Source
from nomad_provider.jobspec.stored.rendered import rendered

TASK = 'group "g" > task "t"'


def job(task=(), group=(), **fields):
    tasks = [{"Name": "t", "KillTimeout": 1, **dict(task)}]
    return {"ID": "j", "TaskGroups": [{"Name": "g", "Tasks": tasks, **dict(group)}], **fields}


def image(name):
    return job({"Config": {"image": name}})


@pytest.mark.parametrize(
    ("before", "after", "path", "kind"),
    [
        (job(), job({"Env": {"A": ""}}), f"{TASK} > Env > A", "added"),
        (job(), job({"Config": {"init": False}}), f"{TASK} > Config > init", "added"),
        (job(), job({"User": "me"}), f"{TASK} > User", "added"),
        (job(), job({"Vault": {"Role": "r"}}), f"{TASK} > Vault", "added"),
        (job(group={"Tasks": []}), job(), TASK, "added"),
        (job({"Env": {"A": "1"}}), job({"Env": {"A": ""}}), f"{TASK} > Env > A", "changed"),
        (job(group={"Count": 0}), job(group={"Count": 2}), 'group "g" > Count', "0 -> 2"),
        (job({"Leader": False}), job({"Leader": True}), f"{TASK} > Leader", "false -> true"),
        (job({"KillTimeout": 10**9}), job({"KillTimeout": 0}), f"{TASK} > KillTimeout", "1s -> 0s"),
        (image("app:1"), image("app:2"), f"{TASK} > Config > image", "app:1 -> app:2"),
        (image("app:1"), image("docker://me:pw@app"), f"{TASK} > Config > image", "changed"),
        (
            job({"Config": {"pin": 1}}),
            job({"Config": {"pin": 2}}),
            f"{TASK} > Config > pin",
            "changed",
        ),
    ],
)
def test_a_difference_has_a_direction(before, after, path, kind):
    assert changes_between(before, after) == [(path, kind)]
    opposite = " -> ".join(reversed(kind.split(" -> "))).replace("added", "removed")
    assert changes_between(after, before) == [(path, opposite)]


def test_rendered_holds_what_the_jobspec_says_and_no_more():
    own = {"LTarget": "${attr.kernel.name}", "Operand": "=", "RTarget": "linux"}
    implied = {"LTarget": "${attr.os.signals}", "Operand": "set_contains", "RTarget": "SIGHUP"}
    task = {"Env": {"B": "", "A": "1"}, "Config": {"n": 5.0}, "User": "", "Artifacts": []}
    group = {"Count": 0, "Constraints": [own, implied]}
    text = rendered(job(task, group, Version=3, Status="running", Region="east", Meta=None))
    assert '"Config":{"n":5},"Env":{"A":"1","B":""}' in text
    expected = job(
        {"Env": task["Env"], "Config": {"n": 5}},
        {"Count": 0, "Constraints": [own]},
        Datacenters=["*"],
        NodePool="default",
    )
    assert json.loads(text) == expected
    assert rendered(expected) == text


def test_only_what_nomad_left_out_is_dropped():
    def scaled(**policy):
        return job({"ScalingPolicies": [{"Type": "vertical_cpu", "Max": 1, **policy}]})

    assert dropped_paths(scaled(), scaled(ID="")) == [f'{TASK} > scaling "vertical_cpu"']
    assert dropped_paths(scaled(), scaled(ID="1")) == []
    retired = job(group={"PreventRescheduleOnLost": True, "Count": 2})
    stored = job({"User": "added"}, {"PreventRescheduleOnLost": False, "Count": 0})
    assert dropped_paths(retired, stored) == ['group "g" > PreventRescheduleOnLost']
    larger = job({"Resources": {"CPU": 1, "MemoryMaxMB": 9}})
    assert dropped_paths(larger, job({"Resources": {"CPU": 1}}), ignore_resources=True) == []


@pytest.mark.parametrize(
    ("value", "called"),
    [
        ("uuidv4()", ["uuidv4"]),
        ('"${upper(bcrypt (uuidv4()))}"', ["bcrypt", "uuidv4"]),
        ("<<E\n${try(uuidv4())}\nE", ["uuidv4"]),
        ('"uuidv4() $${uuidv4()}" # bcrypt("x")', []),
        ('<<E\n{{ bcrypt("x") }}\nE', []),
        ("[var.uuidv4, my_uuidv4(), { bcrypt = (1) }]", []),
        ('"unclosed ${uuidv4()', []),
    ],
)
def test_impure_functions_are_found_by_their_calls(value, called):
    assert impure_functions(Source(f'job "j" {{\r\nname = {value}\r\n}}')) == called


def test_only_hcl_can_call_a_function():
    text = json.dumps({"job": {"j": {"meta": [{"a": '"bcrypt()"\n${uuidv4()}'}]}}})
    assert impure_functions(Source(text)) == ["uuidv4"]
    assert impure_functions(Source(text, is_json=True)) == []
