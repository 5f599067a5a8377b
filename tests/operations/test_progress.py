import time

from nomad_provider.operations.health import causes
from nomad_provider.operations.waits.progress import ProgressDeadline
from tests.operations.documents import SECOND, deployment, job, service


def test_a_release_has_the_jobs_own_time_from_each_new_step(monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    until = ProgressDeadline(service(ProgressDeadline=600 * SECOND))
    until.reach("none healthy")
    now = 500
    until.reach("one healthy")
    now = 1100
    until.reach("none healthy")
    assert until.remaining == 60


def test_a_job_without_an_update_block_has_five_minutes():
    assert ProgressDeadline(job(TaskGroups=[{"Update": None}])).seconds == 300


def test_a_timeout_says_that_a_revert_is_coming():
    running = {**deployment(main={"AutoRevert": True}), "ID": "1", "StatusDescription": "running"}
    assert "reverts the job" in causes.of_deployment(running)
