"""Following a version of a job until it runs healthily, with or without a deployment."""

from collections.abc import Collection, Iterator

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes, judge, replacements, verdicts
from nomad_provider.operations.health.judge import Terms
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, Outcome, Verdict
from nomad_provider.operations.health.watch import SECONDS_BETWEEN_LOOKS
from nomad_provider.operations.waits.allocations import AllocationWait, settled
from nomad_provider.operations.waits.progress import Progress

_DEPLOYMENT, _PROMOTE = "/v1/deployment/{}", "/v1/deployment/promote/{}"
_TERMS = Terms()
_SECONDS_BETWEEN_CHECKS, _LONGEST_BLOCK = 2, 20
_SICK_CANARIES = "has canaries that are no longer healthy"


class DeploymentWait(AllocationWait):
    def __init__(
        self,
        address: Address,
        job: Json,
        until: Deadline,
        progress: Progress | None = None,
        *,
        promote: bool = False,
        only: Collection[str] = (),
    ) -> None:
        """With `only`, just those groups are promoted, and the wait ends when they are done."""
        super().__init__(address, job, until, progress)
        self.promote, self._only = promote, only
        self._warnings: list[tuple[str, str]] = []
        self._name = f'Job "{address.id}"'
        self._evaluated_for: set[str] = set()

    @property
    def warnings(self) -> list[tuple[str, str]]:
        return [*self._warnings, *self.health.warnings()]

    def await_release(self) -> Verdict:
        """Call it after `await_scheduler`. Without `promote`, healthy canaries are PROMOTABLE."""
        if self.deployment:
            verdict = self._await_deployment(self.deployment["ID"])
            if verdict is not SUCCEEDED or self.deployment["Status"] != "successful":
                return verdict
        # A system job's deployment succeeds even if no node took it.
        groups = verdicts.groups_of(self.deployment).values() if self.deployment else ()
        if not any(group["PlacedAllocs"] for group in groups):
            if (verdict := self.await_start()) is not SUCCEEDED:
                return verdict
            if unplaced := self.unplaced():
                self._warnings.append(
                    (f"{self._name} was placed only in part", "\n".join(unplaced))
                )
        if self.job["Type"] not in ("service", "system"):
            return SUCCEEDED
        if not self.deployment and (skipped := verdicts.needing_a_deployment(self.job)):
            detail = f"So Nomad has ignored {' and '.join(skipped)} in its update block."
            self._warnings.append((f"{self._name} was released without a deployment", detail))
        return settled(self._health_looks())

    # With a deployment.

    def _await_deployment(self, deployment_id: str) -> Verdict:
        groups = self.job["TaskGroups"]
        has_checks = any(judge.definition_in(g, _TERMS).has_nomad_checks for g in groups)
        every = _SECONDS_BETWEEN_CHECKS if has_checks else _LONGEST_BLOCK

        def looks() -> Iterator[Verdict]:
            for deployment in self.address.nomad.watch(
                _DEPLOYMENT, deployment_id, until=self.until, every=every, **self.address.scope
            ):
                self.deployment = deployment
                self.progress.of_deployment(deployment)
                verdict = verdicts.of_deployment(deployment, self._only)
                if verdict is PROMOTABLE:
                    verdict = self._judge_canaries(deployment)
                elif has_checks and verdict is not SUCCEEDED:
                    self._note_health()  # a rollback wipes out the checks' results
                yield verdict

        verdict = settled(looks())
        if verdict.outcome in (Outcome.FAILED, Outcome.WAITING) and not has_checks:
            self._note_health()
        return verdict

    def _note_health(self) -> None:
        """Keep the causes for an error message. The deployment decides when to give up."""
        for allocation in filter(replacements.should_run, self.allocations()):
            if not judge.nomads_verdict(allocation):
                self.health.judge(allocation, _TERMS)

    def _judge_canaries(self, deployment: Json) -> Verdict:
        """A deployment goes on counting a canary that has failed since it was healthy."""
        held = verdicts.unpromoted(deployment)
        groups = [name for name in held if name in self._only or not self._only]
        canaries = filter(replacements.should_run, self.allocations())
        outcome = self.health.judge_all((a for a in canaries if a["TaskGroup"] in groups), _TERMS)
        if outcome is not Outcome.SUCCEEDED:
            return Verdict(outcome, _SICK_CANARIES)
        return self._promote(deployment["ID"], groups) if self.promote else PROMOTABLE

    def _promote(self, deployment_id: str, groups: list[str]) -> Verdict:
        nomad, scope = self.address.nomad, self.address.scope

        def promoted() -> bool | None:
            now = nomad.get(_DEPLOYMENT, deployment_id, **scope)
            return set(groups).isdisjoint(verdicts.unpromoted(now)) or None

        body = {"DeploymentID": deployment_id, "Groups": groups}
        try:
            nomad.put(_PROMOTE, deployment_id, body=body, landed=promoted, **scope)
        except NomadError as error:
            if error.says("healthy allocations"):
                return verdicts.failed(_SICK_CANARIES)
            raise
        self.progress.say(f"Promoted the canaries of {causes.quoted(groups)}.")
        return verdicts.waiting("was not deployed")

    # After the deployment, or without one.

    def _health_looks(self) -> Iterator[Verdict]:
        for listed in self.address.watch("/allocations", self.until, every=SECONDS_BETWEEN_LOOKS):
            current, outdated = replacements.current_and_outdated(self.job, listed)
            outcome = self.health.judge_all(current, _TERMS)
            if outcome is Outcome.FAILED:
                yield verdicts.failed("is not healthy")
            elif outdated and self.job["Type"] == "system":
                yield self._roll_on(current, outdated, is_healthy=outcome is Outcome.SUCCEEDED)
            elif not current and verdicts.wanted_groups(self.job):
                yield verdicts.failed("has no allocations left")
            else:
                yield (
                    SUCCEEDED
                    if outcome is Outcome.SUCCEEDED
                    else verdicts.waiting("was not healthy")
                )

    def _roll_on(self, current: list[Json], outdated: list[Json], *, is_healthy: bool) -> Verdict:
        """Bring a system job's version to the nodes that still run an older one.

        Before 1.11, Nomad does that by itself, with a pause of `stagger` between batches. Since
        then, a version without a deployment stops after its first batch until it is evaluated.
        """
        unfinished = verdicts.waiting("was not healthy on every node")
        evaluations = verdicts.own_evaluations(self.job, self.address.get("/evaluations"))
        pending = [e["TriggeredBy"] for e in evaluations if e["Status"] == "pending"]
        is_out_of_time = self.until.seconds and not self.until.remaining
        goes_well = any(map(self.health.was_healthy, current)) and not causes.troubled_tasks(
            current
        )
        if "rolling-update" in pending and is_out_of_time and goes_well:
            return self._leave_outdated(outdated, "Nomad goes on replacing it, batch by batch.")
        if pending or not is_healthy or not self.until.remaining:
            return unfinished
        ids = {allocation["ID"] for allocation in outdated}
        if ids != self._evaluated_for:
            self._evaluated_for = ids
            try:
                self.address.evaluate()
            except NomadError as error:
                if error.status != 403:
                    raise
                return self._leave_outdated(outdated, "Run `nomad job eval` until it is replaced.")
            return unfinished
        # The list was read before the evaluation ended, and may be older than its result.
        _, still = replacements.current_and_outdated(self.job, self.address.get("/allocations"))
        if len(still) < len(outdated):
            return unfinished
        if not self.deployment and "canary" in verdicts.needing_a_deployment(self.job):
            raise ProviderError(
                f"{self._name} has canaries that cannot be promoted",
                "After a system job's deployment has failed, Nomad makes no other, and only a "
                "deployment can be promoted. The other nodes still run an older version. Remove "
                "canary from the update block, and apply again.",
            )
        reasons = self.unplaced() or ["Nomad does not replace it there."]
        return self._leave_outdated(outdated, " ".join(reasons))

    def _leave_outdated(self, outdated: list[Json], reason: str) -> Verdict:
        nodes = causes.quoted({allocation["NodeName"] for allocation in outdated})
        detail = f"An older version still runs on {nodes}. {reason}"
        self._warnings.append((f"{self._name} is not up to date on every node", detail))
        return SUCCEEDED

    # After a failure.

    def require(self, verdict: Verdict, concerning: list[Json] | None = None) -> None:
        try:
            super().require(verdict, concerning)
        except ProviderError as error:
            if self.deployment and (version := verdicts.rollback_of(self.deployment)) is not None:
                ending = self._follow_rollback()
                error.detail = (
                    f"Nomad has reverted it to version {version}, {ending}\n{error.detail}"
                )
            raise

    def _follow_rollback(self) -> str:
        try:
            job = self.address.get()
            rollback = DeploymentWait(
                self.address, job, self.until, self.progress, promote=self.promote
            )
            verdict = rollback.await_scheduler()
            verdict = rollback.await_release() if verdict is SUCCEEDED else verdict
            current, _ = replacements.current_and_outdated(job, self.address.get("/allocations"))
            lines = rollback.health.explain(current)
        except ProviderError as error:  # it must not hide the failure itself
            return f"but the provider could not follow that to its end: {error.summary}."
        ending = {
            Outcome.SUCCEEDED: "which is healthy again.",
            Outcome.PROMOTABLE: "whose canaries are healthy and await promotion.",
            Outcome.WAITING: "which was not healthy yet when the time ran out.",
            Outcome.FAILED: "which is not healthy either.",
        }[verdict.outcome]
        if verdict.outcome in (Outcome.SUCCEEDED, Outcome.PROMOTABLE):
            return ending
        return "\n".join([ending, *lines, "The release itself failed as follows."])
