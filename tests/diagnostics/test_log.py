import json
import runpy

import pytest

from nomad_provider.diagnostics import log

LEVELS = ["trace", "debug", "info", "warn", "error"]


@pytest.mark.parametrize(
    ("variables", "shown"),
    [
        ({}, []),
        ({"TF_LOG": "OFF"}, []),
        ({"TF_LOG": "Warn"}, ["warn", "error"]),
        ({"TF_LOG": "JSON"}, LEVELS),
        ({"TF_LOG": "error", "TF_LOG_PROVIDER": ""}, ["error"]),
        ({"TF_LOG": "trace", "TF_LOG_PROVIDER": "error"}, ["error"]),
        ({"TF_LOG_PROVIDER": "trace", "TF_LOG_PROVIDER_NOMAD": "off"}, []),
    ],
)
def test_the_most_specific_variable_sets_the_level(monkeypatch, capsys, variables, shown):
    monkeypatch.setattr("os.environ", variables)
    write = runpy.run_path(log.__file__)["log"]  # the level is read on import
    monkeypatch.undo()
    for level in LEVELS:
        write(level, "two\nlines", status=200)
    assert [json.loads(line) for line in capsys.readouterr().err.splitlines()] == [
        {"@level": level, "@module": "nomad", "@message": "two\nlines", "status": 200}
        for level in shown
    ]
