import pytest
from nomad_provider.operations.dispatch_tokens import DispatchTokens, work_digest

from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.job_dispatch import plan_edits
from nomad_schemas.core import UNKNOWN, replace
from nomad_schemas.operations.launches import DispatchedJob

RUN = DispatchedJob(job_id="backup", meta={"who": "one"}, id="child", status="complete")
PARENT = {"CreateIndex": 7}


@pytest.mark.parametrize(
    ("status", "edit", "after_refresh", "expected"),
    [
        ("complete", {}, True, "nothing"),
        ("complete", {"timeout": "1h", "priority": 70, "id_prefix": "a"}, True, "nothing"),
        ("complete", {"meta": {"who": "two"}}, True, "replace"),
        ("complete", {"payload_wo_version": 2}, True, "replace"),
        ("complete", {"job_id": UNKNOWN}, True, "update"),
        ("complete", {"meta": {"who": UNKNOWN}}, True, "update"),
        ("complete", {"job_id": UNKNOWN, "triggers": {"new": "1"}}, True, "replace"),
        ("complete", {"meta": {"who": "two"}}, False, "update"),
        ("unconfirmed", {}, True, "update"),
        ("unfinished", {}, True, "nothing"),  # `terraform untaint`
        ("scheduled", {"priority": 70}, True, "replace"),
    ],
)
def test_what_dispatches_again(status, edit, after_refresh, expected):
    prior = replace(RUN, status=status)
    change = Change(prior, planned := replace(prior, **edit), planned, after_refresh=after_refresh)
    plan_edits(change, prior)
    action = "replace" if change.replaced_by else "update" if change.writes else "nothing"
    assert action == expected


def test_a_version_stands_for_the_write_only_payload():
    def work(**arguments):
        return work_digest(PARENT, replace(RUN, **arguments))

    assert work(payload_wo="one") != work(payload_wo="two")
    assert work(payload_wo="one", payload_wo_version=1) == work(
        payload_wo="two", payload_wo_version=1
    )


def test_each_token_that_an_apply_left_goes_to_one_resource(tmp_path, monkeypatch):
    monkeypatch.setenv("TF_DATA_DIR", str(tmp_path))
    killed, later = DispatchTokens(None), DispatchTokens(None)
    completed, *left = (killed.new("work") for _ in range(3))
    killed.forget(completed)
    assert killed.take_noted("work") is later.take_noted("other") is None
    assert {later.take_noted("work") for _ in range(3)} == {*left, None}


def test_a_data_folder_that_cannot_be_written_stops_no_dispatch(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TF_DATA_DIR", str(tmp_path / "file"))
    tokens = DispatchTokens(None)
    tokens.forget(tokens.new("work"))
    assert DispatchTokens(None).take_noted("work") is None
