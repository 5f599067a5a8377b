"""Waiting on one version of a job, and explaining a wait that did not end well."""

from collections.abc import Callable, Iterable, Iterator

from nomad_provider.client import Deadline, Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.log import log
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes, replacements, verdicts
from nomad_provider.operations.health.verdicts import Outcome, Verdict
from nomad_provider.operations.health.watch import HealthWatch
from nomad_provider.operations.waits.progress import Progress, ProgressDeadline

# Evaluations end without waking a query for the allocations.
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_TO_SECOND_LOOK = 0.5


class AllocationWait:
    """Each wait returns its last verdict, which is still a waiting one if the time ran out."""

    def __init__(
        self, address: Address, job: Json, until: Deadline, progress: Progress | None = None
    ) -> None:
        self.address, self.job, self.until = address, job, until
        self.progress = progress or Progress(lambda message: log("info", message, job=address.id))
        self.health = HealthWatch(address, job)
        #: This version's deployment as last seen, if it has one.
        self.deployment: Json | None = None

    def await_scheduler(self) -> Verdict:
        """Wait until Nomad has looked at this version, and find the deployment that it made."""
        looks = self.address.watch("/evaluations", self.until)
        verdict = settled(verdicts.of_scheduling(self.job, each) for each in looks)
        self._find_deployment()
        return verdict

    def _find_deployment(self) -> Json | None:
        self.deployment = verdicts.own_deployment(self.job, self.address.get("/deployments"))
        return self.deployment

    def await_start(self) -> Verdict:
        """Wait until a task has started, or until a deployment has taken charge of that."""

        def judge(ours: list[Json]) -> Verdict:
            # Nomad makes a deployment with the first placement, which may wait for the
            # reschedule delay of an older version's failed allocation.
            is_awaited = ours and not self.deployment and self.job["Type"] == "service"
            if is_awaited and self._find_deployment():
                return verdicts.SUCCEEDED
            return verdicts.of_start(self.job, ours, self._evaluations(ours))

        return self._await(judge)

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
                    verdict = judge(self.allocations())
                yield verdict

        return settled(looks())

    def allocations(self) -> list[Json]:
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
        ours = self.allocations() if concerning is None else concerning
        lines = [*self.unplaced(), *self._stuck_failures(), *causes.of_endings(ours)]
        if not lines and verdict.complaint == verdicts.UNPLACED:
            lines = ["No eligible node in its datacenters and node pool meets its constraints."]
        if deployment := self.deployment:
            lines.append(causes.of_deployment(deployment))
        lines += self.health.explain(ours)
        limit = f" within {self.until.seconds:g} s" * (verdict.outcome is Outcome.WAITING)
        if limit and isinstance(self.until, ProgressDeadline):
            limit += " of its last progress"
        status = f"`nomad job status -namespace={self.address.namespace} {self.address.id}`"
        detail = "\n".join(lines) or f"Nomad keeps no record of a cause. {status} shows the job."
        raise ProviderError(f'Job "{self.address.id}" {verdict.complaint}{limit}', detail)

    def older_failures(self) -> list[Json]:
        """Return the failed allocations of earlier versions that still hold a service's places."""
        if self.job["Type"] != "service" or not self.job["Version"]:
            return []
        failed = replacements.unreplaced_failures(self.address.get("/allocations"))
        return [a for a in failed if a["JobVersion"] < self.job["Version"]]

    def _stuck_failures(self) -> list[str]:
        text = (
            "Nomad has not replaced the failed allocations of an earlier version. If their "
            "reschedule block forbids that, change the tasks, or run `nomad job stop -purge` and "
            "apply again."
        )
        return [text] if self.older_failures() else []


def settled(looks: Iterable[Verdict]) -> Verdict:
    """Return the first verdict that is not a waiting one, or else the last."""
    for verdict in looks:
        if verdict.outcome is not Outcome.WAITING:
            break
    return verdict
