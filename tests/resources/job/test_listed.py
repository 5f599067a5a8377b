"""Which jobs a refresh may pass over, on the word of a list."""

import pytest

from nomad_provider.resources.job import marker
from nomad_provider.resources.job.reading import is_as_listed
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.core import blank
from nomad_schemas.job import Job


@pytest.mark.parametrize(
    ("state", "record", "renders", "expected"),
    [
        ({}, {}, False, True),
        ({"rendered": "{}"}, {}, True, True),
        ({}, {}, True, False),
        ({"rendered": "{}"}, {}, False, False),
        ({}, {"modify_index": None}, False, False),
        ({}, {"seen": {"index": 8}}, False, False),
        ({}, {"unconfirmed": True}, False, False),
        ({}, {"unverified": True}, False, False),
        ({}, {"collected": True}, False, False),
        ({"stop": True}, {}, False, False),
        ({"read_allocation_ids": True}, {}, False, False),
        ({"jobspec": marker.marked("job", marker.DRIFTED, is_json=False)}, {}, False, False),
    ],
)
def test_at_rest(state, record, renders, expected):
    job, remembered = (
        blank(Job, **{"jobspec": "job", "submit_time": "100", **state}),
        {"modify_index": 7, **record},
    )
    entry = {"ModifyIndex": 7, "SubmitTime": 100}
    assert is_as_listed(job, JobRecord(remembered), entry, renders=renders) is expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"ModifyIndex": 7, "SubmitTime": 100}, True),
        ({"ModifyIndex": 8, "SubmitTime": 100}, False),
        ({"ModifyIndex": 7, "SubmitTime": 101}, False),
    ],
)
def test_as_listed(entry, expected):
    job = blank(Job, jobspec="job", submit_time="100")
    assert is_as_listed(job, JobRecord({"modify_index": 7}), entry, renders=False) is expected
