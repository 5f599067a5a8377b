from pathlib import Path

import pytest

from nomad_provider.jobspec import syntax

SOURCES = sorted(Path(syntax.__file__).parent.rglob("*.py"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_no_pattern_is_possessive(source):
    """Python 3.11.2, which Debian 12 has, matches those wrongly."""
    assert not [mark for mark in ("*+", "++", "?+", "(?>") if mark in source.read_text()]
