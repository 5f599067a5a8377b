"""Waiting until one version of a job has done what was asked of it."""

from contextlib import suppress

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.causes import of_waiting_canaries
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, Verdict
from nomad_provider.operations.waits.deployment import DeploymentWait
from nomad_provider.operations.waits.progress import ProgressDeadline
from nomad_schemas.job import Job


class JobWait(DeploymentWait):
    def __init__(self, address: Address, job: Json, arguments: Job) -> None:
        """Of the resource's arguments, `run_once` and `promote_canaries` count."""
        super().__init__(address, job, Deadline(0))
        self._arguments = arguments

    def has_succeeded(self) -> bool:
        """Look once, for a success that came after the wait had ended. It writes nothing."""
        return self._await_job() in (SUCCEEDED, PROMOTABLE)

    def follow(self, until: Deadline | None) -> list[Notice]:
        """Wait for success and return the warnings, or raise.

        `until` is the user's timeout. Without one, the job's own deadlines count.
        """
        self.until = until or ProgressDeadline(self.job)
        self.promote = self._arguments.promote_canaries
        self._skip_reschedule_delay()
        verdict = self._await_job()
        self.require(verdict)
        if verdict is PROMOTABLE and self.deployment:
            self.warnings.append(of_waiting_canaries(self.deployment))
        return self.warnings

    def _skip_reschedule_delay(self) -> None:
        """A new version would wait up to an hour for the delay that an older one has earned."""
        if not self.job["Stop"] and self.older_failures():
            with suppress(NomadError):  # a token that may not do this waits for the delay
                self.address.evaluate(replace_failed=True)

    def _await_job(self) -> Verdict:
        run_once = self._arguments.run_once
        if verdicts.is_template(self.job) or self.job["Stop"]:
            return verdicts.failed("was stopped") if run_once else SUCCEEDED
        if (verdict := self.await_scheduler()) is not SUCCEEDED:
            return verdict
        if run_once:
            return self.await_completion()
        verdict = self.await_release()
        if verdict is PROMOTABLE and self._arguments.promote_canaries:
            return verdicts.waiting("was not promoted")
        return verdict
