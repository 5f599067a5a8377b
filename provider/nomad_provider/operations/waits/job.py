"""Waiting until one version of a job has done what was asked of it."""

from contextlib import suppress

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.causes import quoted
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, Verdict
from nomad_provider.operations.waits.deployment import DeploymentWait
from nomad_provider.operations.waits.progress import ProgressDeadline
from nomad_schemas.job import Job


class JobWait:
    def __init__(self, address: Address, job: Json, arguments: Job) -> None:
        """Of the resource's arguments, `run_once` and `promote_canaries` count."""
        self._job, self._arguments = job, arguments
        self._release = DeploymentWait(address, job, Deadline(0))

    @property
    def deployment(self) -> Json | None:
        """This version's deployment as last seen, if it has one."""
        return self._release.deployment

    def has_succeeded(self) -> bool:
        """Look once, for a success that came after the wait had ended. It writes nothing."""
        return self._await() in (SUCCEEDED, PROMOTABLE)

    def follow(self, until: Deadline | None) -> list[Notice]:
        """Wait for success and return the warnings, or raise.

        `until` is the user's timeout. Without one, the job's own deadlines count.
        """
        self._release.until = until or ProgressDeadline(self._job)
        self._release.promote = self._arguments.promote_canaries
        self._skip_reschedule_delay()
        verdict = self._await()
        self._release.require(verdict)
        warnings = self._release.warnings
        if verdict is PROMOTABLE and self.deployment:
            warnings.append(self._promotion_advice(self.deployment))
        return warnings

    def _skip_reschedule_delay(self) -> None:
        """A new version would wait up to an hour for the delay that an older one has earned."""
        if not self._job["Stop"] and self._release.older_failures():
            with suppress(NomadError):  # a token that may not do this waits for the delay
                self._release.address.evaluate(replace_failed=True)

    def _await(self) -> Verdict:
        release, run_once = self._release, self._arguments.run_once
        if verdicts.is_template(self._job) or self._job["Stop"]:
            return verdicts.failed("was stopped") if run_once else SUCCEEDED
        if (verdict := release.await_scheduler()) is not SUCCEEDED:
            return verdict
        if run_once:
            return release.await_completion()
        verdict = release.await_release()
        if verdict is PROMOTABLE and self._arguments.promote_canaries:
            return verdicts.waiting("was not promoted")
        return verdict

    def _promotion_advice(self, deployment: Json) -> Notice:
        advice = f"Run `nomad deployment promote {deployment['ID']}`, or set promote_canaries."
        if ignored := verdicts.with_ignored_auto_promote(deployment):
            advice += (
                f" Nomad ignores auto_promote in {quoted(ignored)}, as another group lacks it."
            )
        return Notice(f'Job "{self._job["ID"]}" has canaries that await promotion', advice)
