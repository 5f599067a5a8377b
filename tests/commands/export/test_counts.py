"""Writing live counts into an author's text."""

import pytest

from nomad_provider.jobspec.hcl.counts import with_counts

TEXT = """# count = 1
job "web" {
\tgroup "a" { # the first
%s\t\ttask "t" {
\t\t\tresources {
\t\t\t\tdevice "gpu" { count = 1 }
\t\t\t}
\t\t}
\t}
\tgroup "b" {
\t\tcount = 1
\t\ttask "t" {}
\t}
}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\t\tcount  = 1 # why\n", "\t\tcount  = 30 # why\n"),
        ("\t\tcount = max(\n1, var.n)\n", "\t\tcount = 30\n"),
        ("", "\t\tcount = 30\n\n"),
    ],
)
def test_only_the_count_changes(before, after, line_end):
    before, after = ((TEXT % line).replace("\n", line_end) for line in (before, after))
    assert with_counts(before, {"a": 30}) == after


@pytest.mark.parametrize("text", ['{"job": {}}', 'job "a" {\ndynamic "group" {}\n}\n'])
def test_a_text_without_the_group_stays(text):
    assert with_counts(text, {"a": 3}) == text
