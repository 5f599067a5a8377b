"""Variables as `nomad job run` takes them, and errors that point at the right one."""

import json

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.parsing import variables
from nomad_provider.jobspec.parsing.hcl_job import HclJob
from nomad_provider.jobspec.parsing.parser_api import RejectedError
from nomad_provider.jobspec.source import JOBSPEC, VAR_FILES, VARS, Source

TWO = 'variables {\n  a = ""\n  b = []\n}\njob "j" {}\n'


def assigned(text, **source):
    # Nomad is asked only for the type of a default that has to be evaluated.
    return variables.assignments(None, Source(text, **source), variables.declared(text))


@pytest.mark.parametrize(
    ("declaration", "is_text"),
    [
        ({}, True),
        ({"type": "string"}, True),
        ({"type": "number"}, True),
        ({"type": "bool"}, False),
        ({"type": "list(string)"}, False),
        ({"default": "a"}, True),
        ({"default": -1.5}, True),
        ({"default": True}, False),
        ({"default": None}, False),
        ({"default": ["a"]}, False),
        ({"type": "string", "default": None}, True),
    ],
    ids=str,
)
def test_a_value_is_text_for_strings_and_numbers_and_otherwise_an_expression(declaration, is_text):
    lines = (f"{k} = {v if k == 'type' else json.dumps(v)}\n" for k, v in declaration.items())
    native = f'variable "v" {{\n{"".join(lines)}}}\n'
    for text in (native, json.dumps({"variable": [{"v": declaration}]})):
        file = variables.as_file(assigned(text, variables={"v": "[1]"}))
        assert file == ('v = "[1]"\n' if is_text else "v = [1]\n")


def test_a_flag_beats_a_file_and_a_later_file_an_earlier():
    found = assigned(TWO, variables={"a": "${x}"}, var_files=['a = "1"\nb = [1]', "b = [2]"])
    assert variables.as_file(found) == 'a = "\\u0024{x}"\nb = [2]\n'


@pytest.mark.parametrize(
    ("line", "words", "path"),
    [
        (0, "input.hcl", JOBSPEC),
        (1, "var.a", (*VAR_FILES, 0)),
        (2, "var.b", VARS),
        (5, "var.b", VARS),
    ],
)
def test_each_line_of_the_merged_file_leads_to_its_source(line, words, path):
    found = assigned(TWO, variables={"b": "[\r\n1]"}, var_files=['a = "1"'])
    assert variables.as_file(found) == 'a = "1"\nb = (\n[\n1]\n)\n'
    origin = variables.origin(found, line)
    assert (origin[0].endswith(words), origin[1]) == (True, path)


@pytest.mark.parametrize(
    ("source", "words", "path"),
    [
        (Source(TWO, variables={"c": "hunter2"}), 'does not declare "c"', VARS),
        (Source(TWO, var_files=["", 'c = "hunter2"']), 'does not declare "c"', (*VAR_FILES, 1)),
        (Source(TWO, secret_variables={"b": '["hunter2"'}), "unmatched bracket", VARS),
        (Source('variable "a" {}\n', variables={"a": "1"}), "no job block", JOBSPEC),
        (Source('{"Job": {"ID": "j"}}'), "Set json = true", JOBSPEC),
        (Source('{"job": {"j": {"region": "${file(1)}"}}}'), "not in its JSON form", JOBSPEC),
    ],
)
def test_what_is_refused_before_nomad_is_asked(source, words, path):
    with pytest.raises(ProviderError, match=words) as caught:
        HclJob(None, source)
    assert caught.value.path == path
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (
            "input.hcl:2,3-7: Unsupported argument; No x.",
            "input.hcl:2,3-7: Unsupported argument; No x.",
        ),
        ("input.hcl:2,3-4,1: Bad; hunter2", "input.hcl:2,3-4,1: Bad. (The details are left out"),
        ("input.hcl:12,1-2: Bad; hunter2", "line 2 of the variables: Bad. (The details are left"),
    ],
)
def test_a_complaint_is_placed_and_quotes_no_secret(words, shown):
    error = RejectedError(f"Failed to parse job: {words}", jobspec_lines=10)
    explained = error.explain(lambda line: f"line {line} of the variables", has_secrets=True)
    assert explained.startswith(shown)
    assert "hunter2" not in explained


def test_moving_a_complaint_renumbers_the_jobspec_and_not_the_variables():
    error = RejectedError("input.hcl:2,3-4,1: A\ninput.hcl:12,1-2: B", jobspec_lines=10)
    moved = error.moved(lambda line: line + 5)
    assert moved.complaints == ["input.hcl:7,3-9,1: A", "input.hcl:12,1-2: B"]
