"""Following a version of a job until it runs healthily, with or without a deployment."""

from collections.abc import Collection, Hashable, Iterator

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes, judge, replacements, verdicts
from nomad_provider.operations.health.judge import Terms
from nomad_provider.operations.health.verdicts import PROMOTABLE, SUCCEEDED, Outcome, Verdict
from nomad_provider.operations.health.watch import SECONDS_BETWEEN_LOOKS, worst
from nomad_provider.operations.waits.allocations import AllocationWait, settled
from nomad_provider.operations.waits.progress import Progress, ProgressDeadline

_DEPLOYMENT, _PROMOTE = "/v1/deployment/{}", "/v1/deployment/promote/{}"
_SECONDS_BETWEEN_CHECKS, _LONGEST_BLOCK = 2, 20
_IN_PART = "was not placed in full"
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
        self.warnings: list[Notice] = []
        self._name = f'Job "{address.id}"'
        self._evaluated_for: set[str] = set()
        self._first_index = 0

    def await_release(self) -> Verdict:
        """Call it after `await_scheduler`. Without `promote`, healthy canaries are PROMOTABLE."""
        first = self.deployment
        self._first_index = first["ModifyIndex"] if first else self.job["JobModifyIndex"]
        if not first and (verdict := self.await_start()) is not SUCCEEDED:
            return verdict
        if self.deployment:
            verdict = self._await_deployment(self.deployment["ID"])
            if verdict is not SUCCEEDED or self.deployment["Status"] != "successful":
                return verdict
            # A system job's deployment succeeds even if no node took it.
            is_placed = any(g["PlacedAllocs"] for g in verdicts.groups_of(self.deployment).values())
            if not is_placed and (verdict := self.await_start()) is not SUCCEEDED:
                return verdict
        if judge.is_batch(self.job):
            if lines := self.unplaced():
                self.warnings.append(
                    Notice(f"{self._name} was placed only in part", "\n".join(lines))
                )
            return SUCCEEDED
        if not self.deployment and (skipped := verdicts.needing_a_deployment(self.job)):
            detail = f"So Nomad has ignored {' and '.join(skipped)} in its update block."
            self.warnings.append(Notice(f"{self._name} was released without a deployment", detail))
        return settled(self._health_looks())

    def _reach(self, step: Hashable) -> None:
        if isinstance(self.until, ProgressDeadline):
            self.until.reach((self.job["Version"], step))

    def _terms(self) -> Terms:
        # A successful deployment marks the job as stable, which remains when it is collected.
        witness = self.deployment or (self.job if self.job["Stable"] else {"ModifyIndex": 0})
        return Terms(deployment_index=witness["ModifyIndex"])

    def _warn_of_unseen_checks(self, healthy: list[Json]) -> None:
        """Say so if all that is known of Consul's checks is older than this wait, or nothing."""
        unseen = (a for a in healthy if not judge.has_recent_verdict(a, self._first_index))
        groups = (judge.group_of(self.health.job_of(a), a) for a in unseen)
        warning = Notice(
            f'The Consul checks of job "{self.address.id}" were not seen',
            "Its tasks run. Nomad reports on Consul's checks at most once for each allocation, "
            "and has not done so for all of them during this wait. Look at them in Consul.",
        )
        has_checks = any(judge.definition_in(g, Terms()).has_consul_checks for g in groups)
        if has_checks and warning not in self.warnings:
            self.warnings.append(warning)

    # With a deployment.

    def _await_deployment(self, deployment_id: str) -> Verdict:
        groups = self.job["TaskGroups"]
        has_checks = any(judge.definition_in(group, Terms()).nomad_checks for group in groups)
        has_canaries = "canary" in verdicts.needing_a_deployment(self.job)
        every = _SECONDS_BETWEEN_CHECKS if has_checks or has_canaries else _LONGEST_BLOCK

        def looks() -> Iterator[Verdict]:
            for deployment in self.address.nomad.watch(
                _DEPLOYMENT, deployment_id, until=self.until, every=every, **self.address.scope
            ):
                self.deployment = deployment
                self.progress.of_deployment(deployment)
                self._reach(verdicts.step_of(deployment))
                verdict = verdicts.of_deployment(deployment, self._only)
                if verdict is PROMOTABLE:
                    verdict = self._judge_canaries(deployment)
                elif has_checks and verdict is not SUCCEEDED:
                    self._gather_causes()  # a rollback wipes out the checks' results
                yield verdict

        verdict = settled(looks())
        if verdict.outcome in (Outcome.FAILED, Outcome.WAITING) and not has_checks:
            self._gather_causes()
        return verdict

    def _gather_causes(self) -> None:
        """Keep the causes for an error message. The deployment decides when to give up."""
        for allocation in filter(replacements.should_run, self.allocations()):
            if not judge.nomads_verdict(allocation):
                self.health.judge(allocation, self._terms())

    def _judge_canaries(self, deployment: Json) -> Verdict:
        """A deployment goes on counting a canary that has failed or been lost since its verdict."""
        held = verdicts.unpromoted(deployment)
        groups = [name for name in held if name in self._only or not self._only]
        staying = filter(replacements.should_run, self.allocations())
        canaries = [allocation for allocation in staying if allocation["TaskGroup"] in groups]
        outcome = self.health.judge_all(canaries, self._terms())
        if outcome is not Outcome.SUCCEEDED:
            return Verdict(outcome, _SICK_CANARIES)
        if len(canaries) < sum(deployment["TaskGroups"][g]["DesiredCanaries"] for g in groups):
            return verdicts.waiting(_SICK_CANARIES)
        self._warn_of_unseen_checks(canaries)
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
            # Before Nomad 1.11, a system job's allocations get no verdict.
            gets_none = self.job["Type"] == "system" and not judge.has_verdicts(listed)
            outcome = worst(self._judge(a, gets_no_verdict=gets_none) for a in current)
            healthy = sum(map(self.health.was_healthy, current))
            self.progress.say(f"{healthy} of {len(current)} allocations are healthy.")
            self._reach(healthy)
            if outcome is Outcome.FAILED:
                verdict = verdicts.failed("is not healthy")
            elif outdated and self.job["Type"] == "system":
                verdict = self._roll_on(outdated, is_healthy=outcome is Outcome.SUCCEEDED)
            elif not current and verdicts.wanted_groups(self.job):
                verdict = verdicts.failed("has no allocations left")
            elif outcome is Outcome.WAITING:
                verdict = verdicts.waiting("was not healthy")
            else:
                verdict = self._judge_count(current)
            if verdict is SUCCEEDED:
                self._warn_of_unseen_checks(current)
            yield verdict

    def _judge(self, allocation: Json, *, gets_no_verdict: bool) -> Outcome:
        """In a deployment, Nomad gives no verdict on a group with `max_parallel = 0` either."""
        terms, group = self._terms(), judge.group_of(self.health.job_of(allocation), allocation)
        is_deployed = allocation["CreateIndex"] <= terms.deployment_index
        is_left_out = is_deployed and not (group.get("Update") or {}).get("MaxParallel")
        terms = terms._replace(ignores_consul=gets_no_verdict or is_left_out)
        return self.health.judge(allocation, terms).outcome

    def _judge_count(self, current: list[Json]) -> Verdict:
        if self.job["Type"] == "system":
            # Nomad stops the old version on a node that is too full, and calls that a success.
            evaluations = verdicts.own_evaluations(self.job, self.address.get("/evaluations"))
            return (
                verdicts.waiting(_IN_PART) if replacements.without_room(evaluations) else SUCCEEDED
            )
        if not replacements.short_groups(self.job, current):
            return SUCCEEDED
        job = self.address.get()  # an autoscaler may have lowered a count
        if not replacements.short_groups(job, current):
            return SUCCEEDED
        # In this order, a placement between the two reads is not missed.
        goes_on = verdicts.has_more_to_try(self.address.get("/evaluations"))
        now, _ = replacements.current_and_outdated(self.job, self.address.get("/allocations"))
        is_open = goes_on or len(now) != len(current)
        return Verdict(Outcome.WAITING if is_open else Outcome.FAILED, _IN_PART)

    def _roll_on(self, outdated: list[Json], *, is_healthy: bool) -> Verdict:
        """Bring a system job's version to the nodes that still run an older one.

        Before 1.11, Nomad does that by itself, with a pause of `stagger` between batches. Since
        then, a version without a deployment stops after its first batch until it is evaluated.
        """
        unfinished = verdicts.waiting("was not healthy on every node")
        evaluations = verdicts.own_evaluations(self.job, self.address.get("/evaluations"))
        is_pending = any(evaluation["Status"] == "pending" for evaluation in evaluations)
        if is_pending or not is_healthy or not self.until.remaining:
            return unfinished
        ids = {allocation["ID"] for allocation in outdated}
        if ids != self._evaluated_for:
            self._evaluated_for = ids
            self.address.evaluate()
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
        if self.unplaced():
            return verdicts.failed("is not up to date on every node")
        nodes = causes.quoted({allocation["NodeName"] for allocation in outdated})
        detail = (
            f"An older version still runs on {nodes}. Nomad leaves an ineligible node as it is."
        )
        self.warnings.append(Notice(f"{self._name} is not up to date on every node", detail))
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
