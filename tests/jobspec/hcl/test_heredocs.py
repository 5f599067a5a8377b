"""Long heredocs are sent as quoted strings, which mean the same and move no line."""

import json

import pytest

from nomad_provider.jobspec.hcl.heredocs import LONG, without_long_heredocs
from nomad_provider.jobspec.hcl.syntax import descendants, outline, position


def jobspec(lines, opener="<<EOT", times=LONG):
    return f"data = {opener}\n{lines * times}EOT\nnext = 1\n"


def pieces(text):
    """Return what each interpolation of the string holds: a literal's value, or else its code."""
    tokens = descendants(outline(text).attributes[0].value)
    string = next(token for token in tokens if token.kind == "template")
    inner = (part.children[0].text for part in string.children)
    return [json.loads(code) if code[0] == '"' else f"<{code}>" for code in inner]


@pytest.mark.parametrize(
    ("opener", "lines", "value"),
    [
        ("<<EOT", '  say "hi" \\n\n', '  say "hi" \\n\n'),
        ("<<EOT", "$${a} %%{b} $5 5%\n", "${a} %{b} $5 5%\n"),
        ("<<EOT", "a ${name} b\n", "a <name> b\n"),
        ("<<-EOT", "    a\n\n      b\n", "a\n\n  b\n"),
        ("<<-EOT", "  ${name}\n    b\n", "<name>\n  b\n"),
    ],
)
def test_a_long_heredoc_keeps_its_value_and_its_lines(opener, lines, value):
    before = jobspec(lines, opener)
    after = without_long_heredocs(before)
    assert "".join(pieces(after)) == value * LONG
    assert position(after, after.index("next =")) == position(before, before.index("next ="))


@pytest.mark.parametrize(
    "text",
    [
        jobspec("short\n", times=3),
        jobspec("short\n", times=3) + "\n" * LONG,
        jobspec("${~ trimmed}\n"),
        jobspec("{${NOMAD_PORT}}\n"),
        jobspec("\u00a0indented\n", "<<-EOT"),
        jobspec("never closed\n", "<<OTHER"),
    ],
    ids=["short", "in a long file", "trim", "brace", "odd space", "malformed"],
)
def test_any_other_is_left_to_nomad(text):
    assert without_long_heredocs(text) == text
