"""Waiting until one version of a job has done what was asked of it."""

from contextlib import suppress

from nomad_provider.client import Deadline, Json
from nomad_provider.errors import ProviderError
from nomad_provider.resources.job import causes, traits
from nomad_provider.resources.job.address import Address
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.job import Job


class RolloutError(ProviderError):
    """The job did not succeed, or not in time."""


class Rollout:
    def __init__(self, address: Address, job: Json, flags: Job) -> None:
        self.address, self.job, self.flags = address, job, flags
        #: This version's deployment as last seen, if it has one.
        self.deployment: Json | None = None
        self.warnings: list[tuple[str, str]] = []
        self._name = f'Job "{address.id}"'

    def confirm(self, record: JobRecord) -> None:
        """Note a success that came after the wait had ended. Neither waits nor writes."""
        with suppress(RolloutError):
            self.follow(record, Deadline(0), promote=False)

    def follow(self, record: JobRecord, until: Deadline, *, promote: bool) -> None:
        self._until = until
        if not (traits.is_template(self.job) or self.job["Stop"]):
            self._await_scheduler()
            self.deployment = next(filter(self._is_ours, self.address.get("/deployments")), None)
            if self.flags.run_once:
                self._await_completion()
            elif self.deployment:
                self._await_deployment(self.deployment["ID"], promote)
            # A system job's deployment succeeds even if no node took it.
            if not (self.flags.run_once or self._deployed_something()):
                self._await_start()
        elif self.flags.run_once:
            raise self._failure("was stopped")
        record.unconfirmed = False
        record.completed |= self.flags.run_once

    def _is_ours(self, deployment: Json) -> bool:
        ours = (self.job["CreateIndex"], self.job["Version"])
        return (deployment["JobCreateIndex"], deployment["JobVersion"]) == ours

    def _deployed_something(self) -> bool:
        groups = self.deployment["TaskGroups"].values() if self.deployment else ()
        return any(group["PlacedAllocs"] for group in groups)

    def _since_register(self, evaluations: list[Json]) -> list[Json]:
        ours = (e for e in evaluations if e["CreateIndex"] >= self.job["JobModifyIndex"])
        return sorted(ours, key=lambda evaluation: -evaluation["ModifyIndex"])

    def _own(self, allocations: list[Json]) -> list[Json]:
        """Leave out older versions' allocations, and a purged namesake's."""
        return [
            allocation
            for allocation in allocations
            if allocation["JobVersion"] == self.job["Version"]
            and allocation["CreateIndex"] > self.job["CreateIndex"]
        ]

    def _await_scheduler(self) -> None:
        for evaluations in self.address.watch("/evaluations", self._until):
            statuses = {e["Status"] for e in self._since_register(evaluations)}
            if "complete" in statuses or "pending" not in statuses:
                return
        raise self._late("was not scheduled")

    def _await_deployment(self, deployment_id: str, promote: bool) -> None:
        nomad, scope = self.address.nomad, self.address.scope
        for deployment in nomad.watch(
            "/v1/deployment/{}", deployment_id, until=self._until, **scope
        ):
            self.deployment = deployment
            if deployment["Status"] == "successful":
                return
            if deployment["Status"] in ("failed", "cancelled"):
                raise self._failure("was not deployed")
            if not _awaits_promotion(deployment):
                continue
            if promote:
                self._promote(deployment_id)
            elif not self.flags.promote_canaries:
                advice = f"Run `nomad deployment promote {deployment_id}`, or set promote_canaries."
                self.warnings.append((f"{self._name} has canaries that await promotion", advice))
                return
        raise self._late("was not deployed")

    def _promote(self, deployment_id: str) -> None:
        nomad, scope = self.address.nomad, self.address.scope

        def promoted() -> bool | None:
            deployment = nomad.get("/v1/deployment/{}", deployment_id, **scope)
            return not _awaits_promotion(deployment) or None

        body = {"DeploymentID": deployment_id, "All": True}
        nomad.put("/v1/deployment/promote/{}", deployment_id, body=body, landed=promoted, **scope)

    def _await_start(self) -> None:
        """Wait for a job without a deployment, until some task of it has started."""
        if not any(traits.counts(self.job).values()):
            return
        ours: list[Json] = []
        for allocations in self.address.watch("/allocations", self._until):
            ours = self._own(allocations)
            states = [s for a in ours for s in (a["TaskStates"] or {}).values()]
            if any(e["Type"] == "Started" for state in states for e in state["Events"] or ()):
                break
            if any(a["ClientStatus"] in ("running", "complete") for a in ours):
                break
            if not any(a["ClientStatus"] == "pending" for a in ours) and not self._will_retry():
                raise self._failure("did not start" if ours else "could not be placed")
        else:
            if not ours or causes.of_tasks(ours):  # a slow download alone is no failure
                raise self._late("did not start" if ours else "could not be placed")
        if unplaced := self._unplaced():
            self.warnings.append((f"{self._name} was placed only in part", "\n".join(unplaced)))

    def _will_retry(self) -> bool:
        """Tell whether Nomad has more to try, or has just placed something."""
        evaluations = self.address.get("/evaluations")
        return any(e["Status"] in ("blocked", "pending") for e in evaluations) or any(
            a["ClientStatus"] != "failed" for a in self._own(self.address.get("/allocations"))
        )

    def _await_completion(self) -> None:
        for live in self.address.watch("", self._until):
            if live["Version"] != self.job["Version"] or live["Status"] == "dead":
                break
        else:
            raise self._late("did not complete")
        ours = self._own(self.address.get("/allocations"))
        last = [allocation for allocation in ours if not allocation.get("NextAllocation")]
        if live["Version"] != self.job["Version"]:
            raise self._failure("was stopped or changed before it completed")
        if not last and any(traits.counts(self.job).values()):
            raise self._failure("could not be placed")
        if any(allocation["ClientStatus"] != "complete" for allocation in last):
            raise self._failure("failed")

    def _unplaced(self) -> list[str]:
        evaluations = self._since_register(self.address.get("/evaluations"))
        latest = next((e for e in evaluations if e["Status"] == "complete"), {})
        return causes.of_placement(self.address, self.job, latest.get("FailedTGAllocs"))

    def _late(self, what: str) -> RolloutError:
        return self._failure(f"{what} within {self._until.seconds:g} s")

    def _failure(self, what: str) -> RolloutError:
        ours = self._own(self.address.get("/allocations"))
        lines = [*self._unplaced(), *causes.of_tasks(ours)]
        if not lines and not ours:
            lines = ["No eligible node in its datacenters and node pool meets its constraints."]
        if deployment := self.deployment:
            status = f"{deployment['Status']}: {deployment['StatusDescription']}"
            lines.append(f"Deployment {deployment['ID']} is {status}")
        return RolloutError(f"{self._name} {what}", "\n".join(lines))


def _awaits_promotion(deployment: Json) -> bool:
    groups = deployment["TaskGroups"].values()
    waiting = [g for g in groups if g["DesiredCanaries"] and not g["Promoted"]]
    # Nomad promotes by itself only if every such group asks for it.
    return not all(group["AutoPromote"] for group in waiting) and all(
        group["HealthyAllocs"] >= group["DesiredCanaries" if group in waiting else "DesiredTotal"]
        for group in groups
    )
