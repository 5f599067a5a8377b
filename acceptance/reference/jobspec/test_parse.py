import json
import random

import pytest

from acceptance.support.client import connect
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.hcl.heredocs import LONG, without_long_heredocs
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.jobspec.source import MAX_BYTES, Source
from tools.fault_proxy import RESET, Answer, FaultProxy

JOB = """job "j" {
  task "t" {
    template {
      data = <<EOT
%sEOT
    }
  }
}
"""


PARSE = "PUT /v1/jobs/parse"


@pytest.fixture
def proxy(nomad):
    with FaultProxy(nomad) as proxy:
        yield proxy


def template_of(job):
    return job["TaskGroups"][0]["Tasks"][0]["Templates"][0]["EmbeddedTmpl"]


def test_only_the_canonical_job_has_defaults(parsed):
    job, canonical, files, *_ = parsed(JOB % "")
    assert (job["Priority"], canonical["Priority"], files) == (None, 50, [])


@pytest.mark.parametrize(
    ("in_job", "in_group"),
    [
        ("", ""),
        ('namespace = "default"\npriority = 50', "count = 1"),
        ('namespace = lower("X")\npriority = 1 + 1', "count = 1 + 1"),
        ("", "count = 3\nscaling { max = 5 }"),
        ("", "scaling { max = 5 }"),
        ("", "scaling {\nmin = 2\nmax = 5\n}"),
        ("", "count = 1\nscaling {\nmin = 0\nmax = 5\n}"),
        ("", "count = 2\nscaling {\nmin = 2\nmax = 5\n}"),
        ('task "alone" {}', "count = 0"),
        ("namespace = null", ""),
        ('namespace = lower("DEFAULT")', ""),
        ("", "count = null\nscaling { max = 5 }"),
        ("", "count = 2 - 1\nscaling { max = 5 }"),
        ("", "scaling {\nmin = null\nmax = 5\n}"),
        ('dynamic "group" {\nfor_each = [1]\nlabels = ["d"]\ncontent { count = 1 }\n}', ""),
    ],
)
def test_what_is_left_out_stays_unset(proxy, plain, in_job, in_group):
    def unset_matters(job):
        groups = [(g["Count"], g["Scaling"]["Min"]) for g in job["TaskGroups"] if g["Scaling"]]
        return job["Namespace"], job["Priority"], groups

    text = f'job "j" {{\n{in_job}\ngroup "g" {{\n{in_group}\n}}\n}}'
    assert unset_matters(Parser(connect(proxy)).parse(Source(text)).job) == unset_matters(
        plain(text)
    )


def test_a_parser_asks_again_only_for_a_changed_file(proxy, tmp_path):
    parser, file = Parser(connect(proxy)), tmp_path / "file"
    source = Source('variable "v" { default = "" }\n' + JOB % f'${{file("{file}")}}${{var.v}}\n')
    for content, value, requests in [("a", "1", 1), ("a", "1", 1), ("b", "1", 2), ("b", "2", 3)]:
        file.write_text(content)
        job = parser.parse(source._replace(allow_fs=True, variables={"v": value})).job
        assert (template_of(job), len(proxy.seen(PARSE))) == (f"{content}{value}\n", requests)
        job.clear()
    for name in "abc":
        assert (
            parser.parse(Source(json.dumps({"ID": name}), is_json=True)).canonical["Name"] == name
        )
    assert len(proxy.seen(PARSE)) == 3 + 2


@pytest.mark.parametrize("is_json", [False, True])
def test_an_empty_region_is_none(parsed, nomad, is_json):
    text = '{"ID": "j", "Region": ""}' if is_json else 'job "j" { region = "" }'
    job, canonical, *_ = parsed(text, is_json=is_json)
    errors = nomad.put("/v1/validate/job", body={"Job": job})["ValidationErrors"]
    assert (errors, canonical["Region"]) == (["Missing job task groups"], "global")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('kill_timeout = "${local.typo}s"', "input.hcl:3,24-29: Unsupported attribute"),
        ("config { a = convert([null], list(map(string))) }", "crashes"),
    ],
)
def test_a_panic_is_the_jobspecs_error(refused, line, message):
    error = refused(f'job "j" {{\ntask "t" {{\n{line}\n}}\n}}')
    assert error.path == ("jobspec",)
    assert message in error.detail


@pytest.mark.parametrize("fault", [RESET, Answer(502)], ids=["reset", "502"])
def test_a_passing_outage_is_no_panic(proxy, fault):
    proxy.inject(fault, PARSE, times=5)
    assert Parser(connect(proxy)).parse(Source(JOB % "")).job["ID"] == "j"


def test_a_panic_is_told_after_a_few_tries_and_is_no_outage(proxy):
    client = connect(proxy)
    panics = 'job "j" {\ntask "t" {\nkill_timeout = "${local.typo}s"\n}\n}'
    with pytest.raises(ProviderError, match="Invalid jobspec"):
        Parser(client).parse(Source(panics))
    assert sum(json.loads(request.body)["JobHCL"] == panics for request in proxy.seen(PARSE)) == 4
    proxy.inject(RESET, PARSE)
    assert Parser(client).parse(Source(JOB % "")).job["ID"] == "j"


def test_a_file_saved_on_windows_gives_the_same_job(parsed):
    text = JOB % "one\ntwo\n"
    assert template_of(parsed("\ufeff" + text.replace("\n", "\r\n")).job) == "one\ntwo\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('job "j" {\n  bogus = 1\n}', "input.hcl:2,3-8: Unsupported argument"),
        (JOB.replace("<<EOT", "<<EOT "), "with no space after it"),
        ('job "j" {\n\u00a0 type = "batch"\n}', "U+00A0 (no-break space)"),
        ("", "Job spec is empty"),
        ("# nothing", "A job block is required"),
        (json.dumps({"Job": {"ID": "j"}}), "Set json = true"),
    ],
)
def test_errors_name_the_cause(refused, text, message):
    error = refused(text)
    assert error.path == ("jobspec",)
    assert message in error.detail


def test_a_long_heredoc_may_use_variables_and_file_functions(parsed):
    content = "line\n" * LONG
    text = 'variable "v" {}\n' + JOB % (content + "${basename(var.v)}\n")
    job = parsed(text, variables={"v": "a/b"}, allow_fs=True).job
    assert template_of(job) == content + "b\n"


@pytest.mark.parametrize("seed", range(8))
def test_a_long_heredoc_keeps_its_meaning(parsed, by_cli, seed):
    rng = random.Random(seed)
    pieces = [
        *'a \t"\\#é',
        "$ ",
        "% ",
        "$${",
        "%%{",
        "$$${",
        "${1 +\n1}",
        "${ node.class }",
        "EOT.",
    ]
    pieces += ["%{ if true }yes%{ endif }", "${NOMAD_TASK_DIR}"]
    margin = " \t "[: seed // 2]
    lines = (margin + "".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(LONG))
    text = JOB % ("\n".join(lines) + "\n\n")
    text = text.replace("<<", "<<-" if seed % 2 else "<<")
    assert "<<" not in without_long_heredocs(text)
    assert template_of(parsed(text).job) == template_of(by_cli(text))


def test_errors_in_and_after_a_long_heredoc_keep_their_lines(refused):
    text = JOB % ("line\n" * LONG + "${nope()}\n")
    detail = refused(text.replace("EOT\n    }", "EOT\nbogus = 1\n}")).detail
    assert f"input.hcl:{LONG + 5}," in detail
    assert f"input.hcl:{LONG + 7},1-6: Unsupported argument" in detail


def test_too_much_is_refused(refused):
    assert refused(JOB % "", variables={"v": "x" * MAX_BYTES}).summary == "The jobspec is too large"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('shutdown_delay = "hunter2"', "invalid duration"),
        ('count = parseint("hunter2", 10)', '"number" parameter: cannot parse'),
        ('count = base64decode("it\'s\\nhunter2!")', '"base64decode" failed'),
        ('count = cidrhost("hunter2", 1)', "invalid CIDR address"),
        ('count = uuidv5("hunter2", "a")', '"uuidv5" failed'),
        ('count = regex_replace("a", "hunter2(", "b")', "missing closing )"),
        ('count = { for x in ["hunter2", "hunter2"] : x => 1 }', "Duplicate object key"),
        ('count = "%{hunter2}"', "not a valid template control keyword"),
        ('count = file("in/${var.v}")', 'file("in/(sensitive)"): no file exists'),
    ],
)
def test_an_error_quotes_no_value_since_any_may_be_sensitive(refused, line, cause):
    text = f'variable "v" {{}}\njob "j" {{\ngroup "g" {{\n{line}\n}}\n}}'
    detail = refused(text, variables={"v": "hunter2"}, allow_fs=True).detail
    assert "hunter2" not in detail
    assert "input.hcl:4," in detail
    assert cause in detail


def test_a_misspelt_variable_gets_no_advice_that_would_deploy_the_default(refused):
    text = 'variable "tag" { default = "v1" }\njob "j" {}'
    for given in ({"variables": {"tga": "v2"}}, {"var_files": ['tga = "v2"']}):
        detail = refused(text, **given).detail
        assert ('"tga"' in detail, "strict" in detail) == (True, False)
    assert "no-break space" in refused(text, var_files=['\u00a0tag = "v2"'], strict=False).detail
