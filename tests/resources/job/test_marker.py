import json

import pytest

from nomad_provider.resources.job import marker

NOTES = (marker.DRIFTED, marker.UNCONFIRMED, marker.UNVERIFIED)


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("text", ['job "a" {}', '\ufeff# note\r\njob "a" {\r\n}'])
def test_an_hcl_mark_comes_off_whole(text, note):
    marked = marker.marked(text, note, is_json=False)
    assert marked.startswith(f"# {note}\n")
    assert marker.unmarked(marked) == text


@pytest.mark.parametrize("note", NOTES)
@pytest.mark.parametrize("text", ['{"ID": "a"}', '\n{\n  "Job": {"ID": "a"}\n}\n'])
def test_marked_json_is_still_json(text, note):
    marked = marker.marked(text, note, is_json=True)
    assert json.loads(marked) == {"//": note, **json.loads(text)}
    assert marker.unmarked(marked) == text
