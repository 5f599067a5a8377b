import re
from pathlib import Path
from string import ascii_letters, digits

import pytest

from nomad_provider.jobspec.hcl import syntax

SOURCES = sorted(Path(syntax.__file__).parents[1].rglob("*.py"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_no_pattern_is_possessive(source):
    """Python 3.11.2, which Debian 12 has, matches those wrongly."""
    assert not [mark for mark in ("*+", "++", "?+", "(?>") if mark in source.read_text()]


@pytest.mark.parametrize(
    ("start", "allowed"), [("", ascii_letters + "_"), ("a", ascii_letters + digits + "_-")]
)
def test_a_name_holds_these_ascii_characters_and_any_others(start, allowed):
    others = "\x80é語\U0010ffff"
    tried = [*map(chr, range(128)), *others]
    assert {c for c in tried if re.fullmatch(syntax.NAME, start + c)} == {*allowed, *others}
