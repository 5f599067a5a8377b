"""Who uses a volume, and whether to wait for them."""

import pytest

from nomad_provider.client import Deadline
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.resources.volumes import claims


def held(desired="run", status="running"):
    allocation = {"JobID": "db", "DesiredStatus": desired, "ClientStatus": status}
    return {"ID": "v", "WriteAllocs": {"1": None}, "Allocations": [allocation]}


def test_a_wait_ends_with_the_first_look_that_finds_it_unused():
    unused = {"ID": "v", "ReadAllocs": {}}
    looks = [held(), held("stop"), unused, held()]
    assert claims.first_unused(looks, Deadline(60), "deleted") is unused


@pytest.mark.parametrize(
    ("volume", "said"),
    [
        (held(), 'The volume is in use.*job "db" uses it'),
        (held("stop"), 'still in use.*job "db" is stopping'),
        (held(status="failed"), "still in use"),
        ({"ID": "v", "ReadAllocs": {"1": None}}, "a job that has been purged"),
    ],
)
def test_when_the_time_is_up(volume, said):
    with pytest.raises(ProviderError, match=said):
        claims.first_unused([volume], Deadline(0), "deleted")


@pytest.mark.parametrize(
    ("changes", "name", "expected"),
    [
        ({}, "each[1]", True),
        ({}, "each[0]", False),
        ({}, "other[1]", False),
        ({"PerAlloc": False}, "each[1]", False),
        ({"Type": "csi"}, "each[1]", False),
    ],
)
def test_per_alloc(changes, name, expected):
    request = {"Type": "host", "Source": "each", "PerAlloc": True, **changes}
    elsewhere = {"Type": "host", "Source": "other", "PerAlloc": True}
    groups = [
        {"Name": "a", "Volumes": {"data": request}},
        {"Name": "b", "Volumes": {"x": elsewhere}},
    ]
    allocation = {"Name": "db[x].a[1]", "TaskGroup": "a", "Job": {"TaskGroups": groups}}
    assert claims.mounts_per_alloc(allocation, name) is expected
