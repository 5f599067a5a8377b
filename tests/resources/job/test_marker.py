import json

import pytest

from nomad_provider.resources.job import marker


@pytest.mark.parametrize("mark", marker.MARKS)
@pytest.mark.parametrize("text", ['job "a" {}', '\ufeff# note\r\njob "a" {\r\n}'])
def test_an_hcl_mark_comes_off_whole(text, mark):
    marked = marker.marked(text, mark, is_json=False)
    assert marked.startswith(f"# {mark}\n")
    assert marker.unmarked(marked) == text


@pytest.mark.parametrize("mark", marker.MARKS)
@pytest.mark.parametrize("text", ['{"ID": "a"}', '\n{\n  "Job": {"ID": "a"}\n}\n'])
def test_marked_json_is_still_json(text, mark):
    marked = marker.marked(text, mark, is_json=True)
    assert json.loads(marked) == {"//": mark, **json.loads(text)}
    assert marker.unmarked(marked) == text
