import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.diagnostics.masking import Mask
from nomad_provider.diagnostics.report import Report
from nomad_provider.support import go_json

NAMED = dict(zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True))


def go_quote(text, keeps=str.isprintable):
    def spell(character):
        code = ord(character)
        if character in NAMED:
            return f"\\{NAMED[character]}"
        if keeps(character):
            return character
        return (
            f"\\x{code:02x}"
            if code < 128
            else f"\\u{code:04x}"
            if code < 65536
            else f"\\U{code:08x}"
        )

    return "".join(map(spell, text))


QUOTINGS = {
    "Go's %q": go_quote,
    "Go's %+q": lambda text: go_quote(text, lambda c: c.isascii() and c.isprintable()),
    "Go's JSON": lambda text: go_json.dumps(text)[1:-1],
    "ASCII JSON": lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    "HCL template": lambda text: re.sub(r"([$%])\{", r"\1\1{", text),
    "URL path": lambda text: quote(text, safe="+"),
    "URL query": quote_plus,
}
AWKWARD = st.sampled_from(['"', "\\", "\n", "\r\n", "${", "%{", "%41", "+", " ", "\\n", "<", "/"])
SECRETS = st.lists(AWKWARD | st.characters(codec="utf-8"), min_size=6, max_size=30).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(SECRETS, st.lists(st.sampled_from(sorted(QUOTINGS)), max_size=3))
def test_a_secret_is_masked_whole_however_it_is_quoted(secret, quotings):
    quoted = secret
    for name in quotings:
        quoted = QUOTINGS[name](quoted)
    assert Mask([secret]).apply(f"name ({quoted}) is bad") == "name ((sensitive)) is bad"


@pytest.mark.parametrize(
    ("secret", "text", "masked"),
    [
        ("first line\r\n  second line\r\n}", "at second line: }", "at (sensitive): }"),
        ('["alpha\\"beta", "x"]', 'bad tag alpha"beta', "bad tag (sensitive)"),
        ('{"password": "hunter22"}', "password is hunter22", "password is (sensitive)"),
        ("a very long secret that was cut", "a very long secret ...", "(sensitive)..."),
        ("sigSecret", "no signal SIGSECRET", "no signal (sensitive)"),
        ("abcdef", "abcdefabcdef, abcdef", "(sensitive), (sensitive)"),
        ("short", "short", "short"),
        ("unrelated", r"100% of C:\new \ud800 \UFFFFFFFF é", r"100% of C:\new \ud800 \UFFFFFFFF é"),
    ],
)
def test_parts_of_a_secret_are_masked_and_other_text_is_kept(secret, text, masked):
    assert Mask([secret]).apply(text) == masked


def test_a_report_masks_what_it_was_told_to_conceal():
    report = Report()
    report.error("Refused", r'bad name "one\"two\nthree"')
    report.conceal('one"two\nthree')
    assert report.diagnostics()[0].detail == 'bad name "(sensitive)"'
