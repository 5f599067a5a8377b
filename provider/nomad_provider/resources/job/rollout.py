"""Waiting until one version of a job has done what was asked of it."""

from nomad_provider.client import Deadline, Json
from nomad_provider.operations import verdicts
from nomad_provider.operations.address import Address
from nomad_provider.operations.follower import Follower
from nomad_provider.operations.verdicts import PROMOTABLE, SUCCEEDED, Verdict
from nomad_provider.resources.job import traits
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.job import Job


class Rollout:
    def __init__(self, address: Address, job: Json, flags: Job) -> None:
        self.job, self.flags = job, flags
        self.warnings: list[tuple[str, str]] = []
        self._follower = Follower(address, job, Deadline(0))
        self._name = f'Job "{address.id}"'

    @property
    def deployment(self) -> Json | None:
        """This version's deployment as last seen, if it has one."""
        return self._follower.deployment

    def confirm(self, record: JobRecord) -> None:
        """Note a success that came after the wait had ended. Neither waits nor writes."""
        if self._await(promote=False) is SUCCEEDED:
            self._note_success(record)

    def follow(self, record: JobRecord, until: Deadline, *, promote: bool) -> None:
        self._follower.until = until
        self._follower.require(self._await(promote=promote))
        self._note_success(record)

    def _note_success(self, record: JobRecord) -> None:
        record.unconfirmed = False
        record.completed |= self.flags.run_once

    def _await(self, *, promote: bool) -> Verdict:
        follower = self._follower
        if traits.is_template(self.job) or self.job["Stop"]:
            return verdicts.failed("was stopped") if self.flags.run_once else SUCCEEDED
        if (verdict := follower.await_scheduler()) is not SUCCEEDED:
            return verdict
        if self.flags.run_once:
            return follower.await_completion()
        if self.deployment:
            verdict = self._await_deployment(self.deployment["ID"], promote)
            # A system job's deployment succeeds even if no node took it.
            groups = self.deployment["TaskGroups"].values()
            if verdict is not SUCCEEDED or any(group["PlacedAllocs"] for group in groups):
                return verdict
        if (verdict := follower.await_start()) is SUCCEEDED and (unplaced := follower.unplaced()):
            self.warnings.append((f"{self._name} was placed only in part", "\n".join(unplaced)))
        return verdict

    def _await_deployment(self, deployment_id: str, promote: bool) -> Verdict:
        verdict = self._follower.await_deployment(deployment_id, promote=promote)
        if verdict is not PROMOTABLE:
            return verdict
        if self.flags.promote_canaries:
            return verdicts.waiting("was not promoted")
        advice = f"Run `nomad deployment promote {deployment_id}`, or set promote_canaries."
        self.warnings.append((f"{self._name} has canaries that await promotion", advice))
        return SUCCEEDED
