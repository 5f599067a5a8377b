"""Gathering what `health.judge` needs to know of one job's allocations, look after look."""

import time
from collections.abc import Iterable

from nomad_provider.client import Json, NomadError
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes, judge, task_logs
from nomad_provider.operations.health.judge import Finding, Terms
from nomad_provider.operations.health.verdicts import Outcome

#: No blocking query reports a check's result, or the end of `min_healthy_time`.
SECONDS_BETWEEN_LOOKS = 1
_ALLOCATIONS_SHOWN = 3


class HealthWatch:
    def __init__(self, address: Address, job: Json) -> None:
        self._address = address
        self._versions = {job["Version"]: job}
        self._findings: dict[str, Finding] = {}
        # Nomad forgets an allocation's results when it stops, often before we report them.
        self._checks: dict[str, list[Json]] = {}
        self._unchecked = set[str]()

    def judge(self, allocation: Json, terms: Terms) -> Finding:
        job, before = self.job_of(allocation), self._last_finding(allocation)
        # A check is one request for each allocation, so a healthy one is not asked again.
        if before.outcome is not Outcome.SUCCEEDED:
            self.read_checks(allocation, terms)
        checks = self._checks.get(allocation["ID"])
        finding = judge.judge(job, allocation, checks, terms, before, time.monotonic())
        self._findings[allocation["ID"]] = finding
        self._unchecked.update(filter(None, [finding.unchecked]))
        return finding

    def judge_all(self, allocations: Iterable[Json], terms: Terms) -> Outcome:
        return worst(self.judge(allocation, terms).outcome for allocation in allocations)

    def read_checks(self, allocation: Json, terms: Terms) -> list[Json] | None:
        """Return the latest results of Nomad's own checks, if they count and can be read."""
        group, address = judge.group_of(self.job_of(allocation), allocation), self._address
        is_running = allocation["ClientStatus"] == "running"
        if is_running and judge.definition_in(group, terms).has_nomad_checks:
            try:
                results = address.nomad.get(
                    "/v1/client/allocation/{}/checks", allocation["ID"], **address.scope
                )
            except NomadError:  # only the client has them, and it may be out of reach
                pass
            else:
                known = self._checks.get(allocation["ID"], [])
                self._checks[allocation["ID"]] = _results_in(results) or known
        return self._checks.get(allocation["ID"])

    def was_healthy(self, allocation: Json) -> bool:
        """Tell whether it was at the last look."""
        return self._last_finding(allocation).outcome is Outcome.SUCCEEDED

    def job_of(self, allocation: Json) -> Json:
        """Return the version that an allocation runs. A list of allocations leaves it out."""
        if "Job" not in allocation and allocation["JobVersion"] not in self._versions:
            address = self._address
            allocation = address.nomad.get("/v1/allocation/{}", allocation["ID"], **address.scope)
        job: Json = allocation.get("Job") or self._versions[allocation["JobVersion"]]
        return self._versions.setdefault(job["Version"], job)

    def _last_finding(self, allocation: Json) -> Finding:
        """A replacement for a failed allocation carries on with its deadline."""
        tries = (allocation.get("RescheduleTracker") or {}).get("Events") or [{}]
        previous = self._findings.get(tries[-1].get("PrevAllocID", ""), Finding())
        return self._findings.get(allocation["ID"], Finding(trying_since=previous.trying_since))

    def explain(self, allocations: list[Json]) -> list[str]:
        """Say why these allocations were not healthy at the last look, and what their tasks did."""
        newest_first = sorted(allocations, key=lambda a: -a["CreateIndex"])
        judged = [(a, self._findings.get(a["ID"], Finding())) for a in newest_first]
        faulty = [(a, found) for a, found in judged if found.cause and found.well_since is None]
        shown = faulty or [(a, found) for a, found in judged if found.cause]
        lines = [
            f'Allocation {a["ID"][:8]} on node "{a["NodeName"]}" is not healthy: {found.cause}.'
            for a, found in shown[:_ALLOCATIONS_SHOWN]
        ]
        tasks = causes.troubled_tasks(allocations, unhealthy=[a for a, _ in faulty])
        return lines + task_logs.explain(self._address, tasks)

    def warnings(self) -> list[tuple[str, str]]:
        summary = f'The checks of job "{self._address.id}" were not seen'
        detail = "Its tasks run, but the provider did not look at {}. Look at them yourself."
        return [(summary, detail.format(what)) for what in sorted(self._unchecked)]


def _results_in(reply: object) -> list[Json]:
    """Nomad answers with the results by ID, or with null while there are none."""
    values = reply.values() if isinstance(reply, dict) else ()
    return [value for value in values if isinstance(value, dict) and "Check" in value]


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    return next((o for o in (Outcome.FAILED, Outcome.WAITING) if o in found), Outcome.SUCCEEDED)
