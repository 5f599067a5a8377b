import json
import random

import pytest

from nomad_provider.jobspec.heredocs import LONG, without_long_heredocs
from nomad_provider.jobspec.parse import MAX_BYTES

JOB = """job "j" {
  task "t" {
    template {
      data = <<EOT
%sEOT
    }
  }
}
"""


def template_of(job):
    return job["TaskGroups"][0]["Tasks"][0]["Templates"][0]["EmbeddedTmpl"]


def test_only_the_canonical_job_has_defaults(parsed):
    job, canonical, files = parsed(JOB % "")
    assert (job["Priority"], canonical["Priority"], files) == (None, 50, [])


def test_a_file_saved_on_windows_gives_the_same_job(parsed):
    text = JOB % "one\ntwo\n"
    assert template_of(parsed("\ufeff" + text.replace("\n", "\r\n")).job) == "one\ntwo\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('job "j" {\n  bogus = 1\n}', "input.hcl:2,3-8: Unsupported argument"),
        (JOB.replace("<<EOT", "<<EOT "), "with no space after it"),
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
