"""Waiting until one version of a job has done what was asked of it."""

from nomad_provider.client import Deadline, Json
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.causes import quoted
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, Verdict
from nomad_provider.operations.waits.deployment import DeploymentWait
from nomad_provider.resources.job import traits
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.job import Job


class JobWait:
    def __init__(self, address: Address, job: Json, flags: Job) -> None:
        self.job, self.flags = job, flags
        self.warnings: list[tuple[str, str]] = []
        self._release = DeploymentWait(address, job, Deadline(0))

    @property
    def deployment(self) -> Json | None:
        """This version's deployment as last seen, if it has one."""
        return self._release.deployment

    def confirm(self, record: JobRecord) -> None:
        """Note a success that came after the wait had ended. Neither waits nor writes."""
        if self._await() is SUCCEEDED:
            self._note_success(record)

    def follow(self, record: JobRecord, until: Deadline, *, promote: bool) -> None:
        self._release.until, self._release.promote = until, promote
        self._release.require(self._await())
        self.warnings += self._release.warnings
        self._note_success(record)

    def _note_success(self, record: JobRecord) -> None:
        record.unconfirmed = False
        record.completed |= self.flags.run_once

    def _await(self) -> Verdict:
        release = self._release
        if traits.is_template(self.job) or self.job["Stop"]:
            return verdicts.failed("was stopped") if self.flags.run_once else SUCCEEDED
        if (verdict := release.await_scheduler()) is not SUCCEEDED:
            return verdict
        if self.flags.run_once:
            return release.await_completion()
        verdict = release.await_release()
        if verdict is not PROMOTABLE or not self.deployment:
            return verdict
        if self.flags.promote_canaries:
            return verdicts.waiting("was not promoted")
        advice = f"Run `nomad deployment promote {self.deployment['ID']}`, or set promote_canaries."
        if ignored := verdicts.with_ignored_auto_promote(self.deployment):
            advice += (
                f" Nomad ignores auto_promote in {quoted(ignored)}, as another group lacks it."
            )
        self.warnings.append((f'Job "{self.job["ID"]}" has canaries that await promotion', advice))
        return SUCCEEDED
