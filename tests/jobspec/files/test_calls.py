"""Finding a jobspec's file calls, and what is prepared for Nomad's parser because of them."""

from base64 import b64encode

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.files import rewrite
from nomad_provider.jobspec.files.calls import find_call_sites
from nomad_provider.jobspec.files.emulation import Emulation, _next_to_evaluate
from nomad_provider.jobspec.hcl.edits import edited
from nomad_provider.jobspec.hcl.expressions import expressions_in
from nomad_provider.jobspec.hcl.syntax import outline
from nomad_provider.jobspec.parsing.parser_api import RejectedError
from nomad_provider.jobspec.parsing.probe import raise_hidden_error
from nomad_provider.jobspec.source import Source


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text('say "${hi}"\n')
    monkeypatch.chdir(tmp_path)


def jobspec(expression):
    return f'job "j" {{\n  region = {expression}\n}}\n'


def emulation(expression, allow_fs=True, **source):
    text = jobspec(expression)
    return Emulation(Source(text, allow_fs=allow_fs, **source), outline(text))


def key(*call):
    return b64encode("\0".join(call).encode()).decode()


def request(*call):
    """Return the error by which the first call site asks for a result."""
    return RejectedError(f'cannot parse "{rewrite.TABLE}:0:{key(*call)}" as a base 10 integer', 3)


@pytest.mark.parametrize(
    ("expression", "calls"),
    [
        ('"file(x)" # file("x")', []),
        ('"$${file(x)}"', []),
        ('fileset(\n"a", "*"\n)', [("fileset", "a", "*")]),
        ('<<E\n${file("a")}\nE', [("file", "a")]),
        ('file(abspath("a"))', [None, ("abspath", "a")]),
        ('file("${var.folder}/a")', [None]),
        ('file("caf\u00e9")', [None]),
        ('file("a", "b")', [None]),
    ],
)
def test_which_calls_there_are_and_which_need_no_evaluation(expression, calls):
    assert [site.literal_call for site in find_call_sites(outline(jobspec(expression)))] == calls


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('file("a.txt")', r'"say \"\u0024{hi}\"\n"'),
        ('fileexists("b.txt")', "false"),
        ('fileset(".", "*")', '["a.txt"]'),
    ],
)
def test_a_literal_call_is_served_without_a_request(expression, value):
    files = emulation(expression)
    files.resolve(parse=None)
    assert files.table().endswith(f" = {value}}}\n")
    assert find_call_sites(outline(files.jobspec())) == []
    assert files.jobspec().splitlines()[2] == "}"


def test_a_jobspec_without_calls_is_sent_as_it_is():
    files = emulation('"eu"')
    assert (files.jobspec(), files.table(), files.record()) == (jobspec('"eu"'), "", [])


def test_without_allow_fs_nothing_is_read():
    files = emulation('file("a.txt")', allow_fs=False)
    with pytest.raises(ProviderError, match=r"input.hcl:2,12: file\(\).*hcl2.allow_fs = true"):
        files.explain(request("file", "a.txt"))
    assert "say" not in files.table()


@pytest.mark.parametrize(
    ("path", "secrets", "detail"),
    [
        ("b.txt", {}, 'input.hcl:2,12: file("b.txt"): no file exists'),
        ("b.txt", {"path": "b.txt"}, "input.hcl:2,12: file(...): no file exists"),
        ("a.txt", {}, "Its file functions get new arguments each time"),
    ],
)
def test_a_request_that_is_left_over_is_explained(path, secrets, detail):
    files = emulation("file(var.path)", secret_variables=secrets)
    assert files.explain(request("file", path)).detail.startswith(detail)


def test_any_other_error_stays_and_gets_its_columns_back():
    files, error = emulation('[file("a.txt"), oops]'), RejectedError("Unknown variable", 3)
    assert files.explain(error) is error
    column = files.jobspec().splitlines()[1].index("oops") + 1
    assert files.original_column(2, column) == 28
    assert (files.original_column(2, 3), files.original_column(1, column)) == (3, column)


@pytest.mark.parametrize(
    ("expression", "bare"),
    [
        ('try(var.a, file("a"), "")', '[file("a")\n][0]'),
        ('can(file("a"))', '[file("a")\n, true][1]'),
    ],
)
def test_a_call_can_be_taken_out_of_what_would_hide_its_request(expression, bare):
    text = jobspec(expression)
    (site,) = find_call_sites(outline(text))
    assert edited(text, list(rewrite.without_guards(site.guards)), 0, len(text)) == jobspec(bare)


@pytest.mark.parametrize(
    ("definitions", "ready", "waiting"),
    [
        ("a = 1", "region", ""),
        ("a = file(var.x); b = file(var.y); c = 1", "a b", "a b"),
        ("a = file(var.x); b = file(local.a)", "a", "a b"),
        ('a = file(local["c"]); b = file(var.x); c = "${local.b}/x"', "b", "a b c"),
        ("a = file(local[var.name]); b = file(var.x)", "b", "a b"),
        ("a = file(local.b); b = file(local.a)", "a b", "a b"),
    ],
)
def test_a_local_is_evaluated_after_those_that_it_needs(definitions, ready, waiting):
    lines = definitions.replace("; ", "\n")
    body = outline(f"locals {{\n{lines}\n}}\n{jobspec('file(var.z)')}")
    found = _next_to_evaluate([site.expression for site in find_call_sites(body)], body)
    assert [" ".join(e.name.text for e in each) for each in found] == [ready, waiting]


def test_a_probe_has_the_locals_and_repeats_an_expression_as_its_dynamic_block_does():
    text = 'locals { a = 1 }\njob "j" {\ndynamic "group" {\nfor_each = var.all\ncount = n\n}\n}\n'
    sent = []
    raise_hidden_error(sent.append, text, lambda body: list(expressions_in(body))[-1:])
    (probe,) = sent
    assert [(b.type.text, b.labels) for b in outline(probe).blocks] == [
        ("locals", []),
        ("job", ["probe"]),
    ]
    loop = "[for group in [for key, value in ( var.all ) : { key = key, value = value }] : n ]"
    assert loop in " ".join(probe.split())
