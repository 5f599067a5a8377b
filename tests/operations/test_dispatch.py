import pytest

from nomad_provider.resources.job_dispatch import work
from nomad_schemas.core import UNKNOWN, replace
from nomad_schemas.operations.launches import DispatchedJob

RUN = DispatchedJob(job_id="backup", meta={"who": "one"}, id="child", status="complete")


@pytest.mark.parametrize(
    ("edit", "is_other_work"),
    [
        ({"timeout": "1h", "priority": 70, "id_prefix": "a", "detach": True}, False),
        ({"triggers": {}, "payload": "", "payload_wo_version": 0}, False),
        ({"payload_wo": "new in every run"}, False),
        ({"meta": {"who": "two"}}, True),
        ({"namespace": "apps"}, True),
        ({"payload": "text"}, True),
        ({"payload_wo_version": 2}, True),
        ({"triggers": {"who": "one"}, "meta": None}, True),
    ],
)
def test_which_arguments_name_the_work(edit, is_other_work):
    edited = replace(RUN, **edit)
    assert work.differs(RUN, edited) is is_other_work
    assert (work.digest_of(RUN) != work.digest_of(edited)) is is_other_work


@pytest.mark.parametrize("edit", [{"job_id": UNKNOWN}, {"meta": {"who": UNKNOWN}}])
def test_an_unknown_argument_may_be_other_work(edit):
    assert work.differs(RUN, replace(RUN, **edit))
    assert work.digest_of(replace(RUN, **edit)) is None


def test_a_schedule_is_made_again_for_a_new_priority():
    schedule = replace(RUN, status="scheduled")
    assert work.differs(schedule, replace(schedule, priority=70))
