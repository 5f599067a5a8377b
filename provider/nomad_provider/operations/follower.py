"""Waiting on one version of a job, and explaining a wait that did not end well."""

from collections.abc import Callable, Collection, Iterable, Iterator

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.operations import causes, task_logs, verdicts
from nomad_provider.operations.address import Address
from nomad_provider.operations.progress import Progress
from nomad_provider.operations.verdicts import Outcome, Verdict

_PROMOTE = "/v1/deployment/promote/{}"
# Evaluations end without waking a query for the allocations.
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_TO_SECOND_LOOK = 0.5


class Follower:
    """Each wait returns its last verdict, which is still a waiting one if the time ran out."""

    def __init__(
        self, address: Address, job: Json, until: Deadline, progress: Progress | None = None
    ) -> None:
        self.address, self.job, self.until = address, job, until
        self.progress = progress or Progress()
        #: This version's deployment as last seen, if it has one.
        self.deployment: Json | None = None

    def await_scheduler(self) -> Verdict:
        """Wait until Nomad has looked at this version, and find the deployment that it made."""
        looks = self.address.watch("/evaluations", self.until)
        verdict = _settled(verdicts.of_scheduling(self.job, each) for each in looks)
        self.deployment = verdicts.own_deployment(self.job, self.address.get("/deployments"))
        return verdict

    def await_deployment(
        self, deployment_id: str, *, promote: bool, only: Collection[str] = ()
    ) -> Verdict:
        def looks() -> Iterator[Verdict]:
            for deployment in self.address.nomad.watch(
                "/v1/deployment/{}", deployment_id, until=self.until, **self.address.scope
            ):
                self.deployment = deployment
                self.progress.of_deployment(deployment)
                verdict = verdicts.of_deployment(deployment, only)
                if promote and verdict is verdicts.PROMOTABLE:
                    verdict = self._promote(deployment, only)
                yield verdict

        return _settled(looks())

    def _promote(self, deployment: Json, only: Collection[str]) -> Verdict:
        nomad, scope, deployment_id = self.address.nomad, self.address.scope, deployment["ID"]
        groups = [name for name in verdicts.unpromoted(deployment) if name in only or not only]

        def promoted() -> bool | None:
            now = nomad.get("/v1/deployment/{}", deployment_id, **scope)
            return set(groups).isdisjoint(verdicts.unpromoted(now)) or None

        body = {"DeploymentID": deployment_id, "Groups": groups}
        try:
            nomad.put(_PROMOTE, deployment_id, body=body, landed=promoted, **scope)
        except NomadError as error:
            # The deployment goes on counting a canary that has died since it was healthy.
            if error.says("healthy allocations"):
                return verdicts.failed("has canaries that are no longer healthy")
            raise
        self.progress.say(f"Promoted the canaries of {causes.quoted(groups)}.")
        return verdicts.waiting("was not deployed")

    def await_start(self) -> Verdict:
        verdict = self._await(
            lambda ours: verdicts.of_start(self.job, ours, self._evaluations(ours))
        )
        if verdict.outcome is Outcome.WAITING and (ours := self._allocations()):
            # A slow download alone is no failure.
            return verdict if causes.troubled_tasks(ours) else verdicts.SUCCEEDED
        return verdict

    def await_completion(self) -> Verdict:
        def judge(ours: list[Json]) -> Verdict:
            live = self.job if any(map(verdicts.is_live, ours)) else self.address.find()
            return verdicts.of_completion(self.job, live, ours, self._evaluations(ours))

        return self._await(judge)

    def _await(self, judge: Callable[[list[Json]], Verdict]) -> Verdict:
        def looks() -> Iterator[Verdict]:
            for listed in self.address.watch(
                "/allocations", self.until, every=_SECONDS_BETWEEN_LOOKS
            ):
                ours = verdicts.own_allocations(self.job, listed)
                self.progress.of_allocations(ours)
                verdict = judge(ours)
                if verdict.outcome is Outcome.FAILED and self.until.remaining:
                    # Nomad stores a failure just before the evaluation that retries it, and may
                    # place a replacement between two of our requests.
                    self.address.nomad.sleep(_SECONDS_TO_SECOND_LOOK)
                    verdict = judge(self._allocations())
                yield verdict

        return _settled(looks())

    def _allocations(self) -> list[Json]:
        return verdicts.own_allocations(self.job, self.address.get("/allocations"))

    def _evaluations(self, ours: list[Json]) -> list[Json]:
        """They decide nothing while an allocation is live, which spares the request."""
        return [] if any(map(verdicts.is_live, ours)) else self.address.get("/evaluations")

    def unplaced(self) -> list[str]:
        evaluations = verdicts.own_evaluations(self.job, self.address.get("/evaluations"))
        latest = next((e for e in evaluations if e["Status"] == "complete"), {})
        return causes.of_placement(self.address, self.job, latest.get("FailedTGAllocs"))

    def require(self, verdict: Verdict, concerning: list[Json] | None = None) -> None:
        """Raise for a failure or a timeout, with the causes that these allocations show."""
        if verdict.outcome not in (Outcome.FAILED, Outcome.WAITING):
            return
        ours = self._allocations() if concerning is None else concerning
        troubled = causes.troubled_tasks(ours)
        lines = [*self.unplaced(), *causes.of_endings(ours)]
        for task in troubled:
            lines += [causes.of_task(task), task_logs.command(self.address, task)]
        if not lines and not ours:
            lines = ["No eligible node in its datacenters and node pool meets its constraints."]
        if deployment := self.deployment:
            status = f"{deployment['Status']}: {deployment['StatusDescription']}"
            lines.append(f"Deployment {deployment['ID']} is {status}")
        if self.address.nomad.settings.config.show_task_logs:
            lines += (task_logs.tail(self.address, task) for task in troubled if task.has_run)
        limit = f" within {self.until.seconds:g} s" * (verdict.outcome is Outcome.WAITING)
        raise ProviderError(f'Job "{self.address.id}" {verdict.complaint}{limit}', "\n".join(lines))


def _settled(looks: Iterable[Verdict]) -> Verdict:
    for verdict in looks:
        if verdict.outcome is not Outcome.WAITING:
            break
    return verdict
