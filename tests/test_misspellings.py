"""A misspelt name is a type error, or else fails at once and says so."""

import pytest
from mypy import api

from nomad_provider.lifecycle.change import Change
from nomad_schemas.core import blank
from nomad_schemas.job import Job
from tools import ROOT

PRELUDE = """\
from nomad_provider.client import Nomad
from nomad_provider.lifecycle.private import Notes
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.core import replace
from nomad_schemas.job import Job
def use(job: Job, nomad: Nomad, record: JobRecord, notes: Notes) -> None:
    replace(job, jobspec="")
"""
MISTAKES = {
    "jobspek": 'replace(job, jobspek="")',
    "bdy": 'nomad.put("/v1/jobs", bdy={})',
    "unconfrimed": "record.unconfrimed = True",
    "wrytes": "notes.wrytes",
}


def test_mypy_finds_them(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    program = tmp_path / "mistakes.py"
    program.write_text(PRELUDE + "".join(f"    {line}\n" for line in MISTAKES.values()))
    errors = [line for line in api.run([str(program)])[0].splitlines() if ": error:" in line]
    assert len(errors) == len(MISTAKES), errors
    for word, error in zip(MISTAKES, errors, strict=True):
        assert f'"{word}"' in error


@pytest.mark.parametrize(
    "mistake",
    [lambda c: c.keep("jobspek"), lambda c: c.differs("jobspek"), lambda c: c.set(jobspek="")],
)
def test_a_change_takes_no_field_that_does_not_exist(mistake):
    job = blank(Job)
    with pytest.raises((AttributeError, KeyError, TypeError), match="jobspek"):
        mistake(Change(job, job, job, after_refresh=True))
