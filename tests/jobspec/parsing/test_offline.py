import gzip
import subprocess
import sys

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.parsing.offline import check_syntax, first_error
from nomad_provider.jobspec.source import Source
from tools import ROOT

STORE = (
    "import sys, pathlib, hcl2.parser, tools.bundle.grammar as g;"
    "hcl2.parser.PARSER_FILE = sys.argv[1] + '.cache'; g.store_grammar(pathlib.Path(sys.argv[1]))"
)


def in_job(line):
    return f'job "x" {{\n  type = "batch"\n  {line}\n}}'


@pytest.mark.parametrize(
    ("text", "line", "written"),
    [
        ('job "x" { grup {{{', 1, 'job "x" { grup {{{'),
        ('job "x" {\n  group "a" {\n}\n', 1, 'job "x" {'),
        (in_job("}"), 4, "}"),
        (in_job("count ="), 3, "count ="),
        (in_job("count = = 1"), 3, "count = = 1"),
        (in_job("count = 1 +"), 3, "count = 1 +"),
        (in_job("count: 1"), 3, "count: 1"),
        (in_job("tag = 1.2.3"), 3, "tag = 1.2.3"),
        (in_job("name = 'a'"), 3, "name = 'a'"),
        (in_job('name = "a'), 3, 'name = "a'),
        (in_job('name = "${a b}"'), 3, 'name = "${a b}"'),
        (in_job('type = "service"'), 3, 'type = "service"'),
        (in_job('args = [\n"a",\n"b"\n"c",\n]'), 6, '"c",'),
        (in_job("data = <<EOF\ntext\nEND"), 3, "data = <<EOF"),
        (in_job("data = <<EOF\ntext\n${HOME:-/}\nEOF"), 5, "${HOME:-/}"),
        ("\ufeff" + in_job("count = 1 1").replace("\n", "\r\n"), 3, "count = 1 1"),
        ('{"job":\n{"x": }}', 2, '{"x": }}'),
    ],
)
def test_an_error_names_its_line_and_does_not_quote_it(text, line, written):
    with pytest.raises(ProviderError) as raised:
        check_syntax(Source(text))
    assert f" line {line}, " in raised.value.detail
    assert written not in raised.value.detail


@pytest.mark.parametrize(
    "line",
    [
        "größe = 1",
        "a = !!true",
        "a = 1 /* why */ + 2",
        "a = (1\n- 2)",
        'a = "${~ b ~}"',
        'a = "$${"',
        'a = "${\nb\n}"',
        "a = <<_END\n_END",
        "a = b[ * ].c",
        "a = { for k, v in b :\nk\n=> v... if in }",
        "a = " + "[" * 200 + "]" * 200,
    ],
)
def test_valid_hcl_that_the_grammar_alone_would_reject(line):
    assert first_error(in_job(line)) is None


def test_every_jobspec_of_the_project_passes():
    folders = ("acceptance", "examples", "tools")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.nomad.hcl")]
    assert len(files) >= 10
    assert [file.name for file in files if first_error(file.read_text()) is not None] == []


def test_a_json_jobspec_is_checked_as_json():
    check_syntax(Source('{"ID": "a"}', is_json=True))
    with pytest.raises(ProviderError, match="line 2"):
        check_syntax(Source('{\n"ID": }', is_json=True))


@pytest.mark.slow
def test_two_builds_of_the_grammar_are_the_same(tmp_path):
    for name in "ab":
        subprocess.run([sys.executable, "-c", STORE, tmp_path / name], check=True, cwd=ROOT)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert str(tmp_path).encode() not in gzip.decompress((tmp_path / "a").read_bytes())


@pytest.mark.parametrize(
    "source",
    [
        Source(in_job("\u00a0count = 1")),
        Source('{\n\u00a0"job": {}}'),
        Source('{\n\u00a0"ID": "a"}', is_json=True),
    ],
)
def test_a_character_that_looks_like_a_space_is_named(source):
    with pytest.raises(ProviderError, match=r"U\+00A0 \(no-break space\)"):
        check_syntax(source)
