import json

import pytest

from nomad_provider.jobspec.source import Source
from nomad_provider.jobspec.stored.submission import SECRETS_LEFT_OUT, recover, submission

TEXT = 'variable "a" {}\nvariable "b" {}\nvariable "list" { type = list(string) }\njob "j" {}\n'


def stored(variables="", **flags):
    return {"Source": TEXT, "Format": "hcl2", "VariableFlags": flags, "Variables": variables}


def test_plain_values_are_stored_as_nomad_stores_them():
    source = Source(TEXT, variables={"a": "1"}, var_files=("b = 2 # why\n",))
    assert submission(source) == stored("b = 2 # why\n\n", a="1")


def test_a_write_only_value_is_left_out_with_whatever_it_overrides():
    source = Source(TEXT, variables={"a": "1"}, var_files=("b = 2\n",))
    document = submission(source._replace(secret_variables={"a": "planted", "b": "planted"}))
    assert "planted" not in json.dumps(document)
    assert document["VariableFlags"] == {}
    assert all(line.startswith("#") for line in document["Variables"].splitlines())
    assert recover(document) == (source, True)


def test_an_edit_in_the_web_ui_beats_our_note():
    document = submission(Source(TEXT, variables={"list": '["old"]'}))
    document["Variables"] = document["Variables"].replace('["old"]', '["new"]')
    assert recover(document).source == Source(TEXT, var_files=('list = ["new"]',))


@pytest.mark.parametrize("marker", ["", SECRETS_LEFT_OUT])
def test_flags_of_every_type_are_recovered(marker):
    """Release 3.0.0 and the Go provider store a list as a flag."""
    source = Source(TEXT, variables={"list": '["x"]'})
    assert recover(stored(marker, list='["x"]')) == (source, bool(marker))


@pytest.mark.parametrize(
    "files",
    [
        ("a = 1\n\nb = 2\n",),
        ("a = 1\n", "# Production\nb = 1\na = 2\n", "a = 3"),
        ("a = 1", "a = 2"),
        ('{"a": "${"}\n', '{\n"a": 2\n}', "list = [\n{},\n]\n", '{"b": 1}'),
        ("a = <<E\na = 1\n{\nE\n", "a = 2\n"),
        ('a = "unclosed\n',),
    ],
)
def test_concatenated_files_are_taken_apart(files):
    assert recover(stored("".join(f"{text}\n" for text in files))).source.var_files == files


def test_files_from_windows_are_taken_apart():
    blob = "\ufeffa = 1\r\n\n\ufeffa = 2\r\n\n"
    assert recover(stored(blob)).source.var_files == ("a = 1\n", "a = 2\n")


def test_variables_that_the_jobspec_lacks_are_dropped():
    source = recover(stored("b = 1\nother = 2\n", a="1", from_the_environment="x")).source
    assert source == Source(TEXT, variables={"a": "1"}, var_files=("b = 1\n",))


@pytest.mark.parametrize(
    ("text", "is_json"), [('{"Job": {"ID": "j"}}', True), ('{"job": {"j": {}}}', False)]
)
def test_only_the_apis_format_counts_as_json(text, is_json):
    assert recover({"Source": text, "Format": "json"}).source == Source(text, is_json=is_json)


def test_no_source_gives_nothing():
    assert recover({"Source": "", "Format": "hcl2"}) is None


@pytest.mark.parametrize(
    "source",
    [
        Source('variable "a" {}', var_files=['a = "1"\nb = "hush"', '{"c": "hush"}', 'd = "hush"']),
        Source('variable "a" {}', variables={"a": "100%", "b": "hush"}),
        Source('\ufeffvariable "a" {}\r\n', var_files=['\ufeffb = "hush"\r\na = 1\r\n']),
        Source('{"ID": "j"}', is_json=True, variables={"b": "hush"}),
    ],
)
def test_a_value_that_the_job_does_not_declare_is_not_stored(source):
    stored = submission(source._replace(strict=False))
    assert "hush" not in str(stored)
    assert stored["Variables"].startswith("a = ") != source.is_json


def test_a_source_that_nomad_would_drop_gives_way_to_the_note_of_its_secrets():
    large = Source("#" * 1_000_000, secret_variables={"a": "hush"})
    assert len(str(submission(large))) < 1000
    assert recover(submission(large)).lacks_secrets
    assert submission(large._replace(secret_variables={}))["Source"] == large.text
