import json

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.parsing.json_job import decode
from nomad_provider.jobspec.source import MAX_BYTES


def test_keys_take_nomads_spelling_but_the_users_own_stay():
    text = """\ufeff{"job": {"id": "web", "Novel": {"name": 1}, "meta": {"id": "", "count": null},
      "taskgroups": [{"count": 2, "volumes": {"name": {"readonly": true}},
                      "tasks": [{"config": {"args": [1]}, "templates": [{"UID": 0}]}]}]}}"""
    task = {"Config": {"args": [1]}, "Templates": [{"Uid": 0}]}
    assert decode(text) == {
        "ID": "web",
        "Novel": {"name": 1},
        "Meta": {"id": "", "count": ""},
        "TaskGroups": [{"Count": 2, "Volumes": {"name": {"ReadOnly": True}}, "Tasks": [task]}],
    }


def test_a_whole_number_may_have_a_point_or_an_exponent():
    job = decode('{"ID": "web", "Priority": 50.0, "Update": {"Stagger": 1e10}}')
    assert json.dumps(job) == '{"ID": "web", "Priority": 50, "Update": {"Stagger": 10000000000}}'


def test_the_wrapper_is_optional():
    assert decode('{"ID": "web"}') == decode('{"Job": {"ID": "web"}}') == {"ID": "web"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "It is empty"),
        ('// Web\n{"ID": "web"}', "no comments"),
        ('{"ID": "web",}', "trailing commas"),
        ('```json\n{"ID": "web"}\n```', "text around the object"),
        ('{\r\n  "ID": "web",,\r\n}', "line 2, column 15"),
        ('job "web" {}', "remove json = true"),
        ("{}", "holds no job"),
        ('{"Job": null}', "holds no job"),
        ("[]", "must be an object"),
        ('{"Job": "web"}', "Job must be an object"),
        ('{"Name": "web"}', 'no "ID"'),
        ('{"ID": 1}', "Job.ID must be a string"),
        ('{"ID": "a", "Priority": NaN}', "NaN is not a number"),
        ('{"ID": "a", "Priority": 1.5}', "Job.Priority must be a whole number"),
        ('{"ID": "a", "Priority": 1e999}', "Job.Priority must be a whole number"),
        ('{"ID": "a", "Priority": "50"}', "Job.Priority must be a whole number"),
        ('{"ID": "a", "Priority": true}', "Job.Priority must be a whole number"),
        ('{"ID": "a", "TaskGroups": [null]}', "Job.TaskGroups[0] must be an object"),
        ('{"ID": "a", "Update": {"Stagger": "10s"}}', "nanoseconds"),
        ('{"ID": "a", "Meta": {"pin": 1234}}', "Job.Meta.pin must be a string."),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "16 MiB", id="large"),
    ],
)
def test_bad_input_is_explained(text, message):
    with pytest.raises(ProviderError) as raised:
        decode(text)
    assert message in raised.value.detail
    assert raised.value.path == ("jobspec",)
