"""The HCL that `export` writes. Text never becomes syntax, and the layout is `terraform fmt`'s."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.commands.export.hcl import (
    Comment,
    Verbatim,
    WrittenAttribute,
    WrittenBlock,
    commented_out,
    document,
)
from nomad_provider.jobspec.hcl.syntax import outline


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (None, "null"),
        (True, "true"),
        ([1, Verbatim("a.b"), "c"], '[1, a.b, "c"]'),
        (["x" * 50, "y" * 50], f'[\n  "{"x" * 50}",\n  "{"y" * 50}",\n]'),
        ({}, "{}"),
        ({"for": 1, "a.b": 2, "a-b": 3}, '{\n  a-b   = 3\n  "a.b" = 2\n  "for" = 1\n}'),
        ('"\\\t\u00e9\u200b\U000e0001', r'"\"\\\t' + "\u00e9" + r'\u200b\U000e0001"'),
        ("${a} %{b} $${c}", r'"$${a} %%{b} \u0024$${c}"'),
        pytest.param("$" * 10**6, f'"{"$" * 10**6}"', id="a million signs"),
        ("${a}\n\n  b\n", "<<-EOT\n  $${a}\n\n    b\nEOT"),
        # A heredoc would change each of these.
        ("a\nb", r'"a\nb"'),
        (" a\n b\n", r'" a\n b\n"'),
        ("a\r\nb\r\n", r'"a\r\nb\r\n"'),
        ("a\n EOT\n", r'"a\n EOT\n"'),
    ],
)
def test_a_value(value, written):
    assert document([WrittenAttribute("v", value)]) == f"v = {written}\n"


def test_attributes_are_aligned_and_all_else_stands_apart():
    body = [
        WrittenAttribute("id", 1),
        WrittenAttribute("name", 2),
        WrittenAttribute("depends_on", []),
        WrittenBlock("b", []),
    ]
    assert document(
        [Comment(["why"]), WrittenBlock("a", body), commented_out(WrittenBlock("c", body[:1]))]
    ) == (
        "# why\n\n"
        "a {\n  id   = 1\n  name = 2\n\n  depends_on = []\n\n  b {}\n}\n\n"
        "# c {\n#   id = 1\n# }\n"
    )


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from([*'$%{}"\\\n\r a', "EOT", "${", "\n"])).map("".join))
def test_no_text_becomes_syntax(text):
    body = outline(
        document([Comment([text]), WrittenAttribute("v", text), WrittenAttribute("last", 1)])
    )
    assert [name.text for name, _ in body.attributes] == ["v", "last"]
    (string,) = body.attributes[0].value
    assert (string.kind, list(string.children)) == ("template", [])
