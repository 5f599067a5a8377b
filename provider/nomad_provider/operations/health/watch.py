"""Gathering what `judge.judge` needs to know of one job's allocations, look after look."""

import time
from collections.abc import Iterable

from nomad_provider.client import Json, RequestError
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes, judge, task_logs
from nomad_provider.operations.health.judge import Finding, Terms
from nomad_provider.operations.health.verdicts import Outcome

#: No blocking query reports a check's result, or the end of `min_healthy_time`.
SECONDS_BETWEEN_LOOKS = 1
_SECONDS_TO_ANSWER = 10
_ALLOCATIONS_SHOWN = 3


class HealthWatch:
    def __init__(self, address: Address, job: Json) -> None:
        self._address = address
        self._versions = {job["Version"]: job}
        self._findings: dict[str, Finding] = {}
        #: Why an allocation's client did not answer, by allocation ID.
        self.read_errors: dict[str, str] = {}

    def judge(self, allocation: Json, terms: Terms) -> Finding:
        job, before = self.job_of(allocation), self._last_finding(allocation)
        checks = self.read_checks(allocation, terms)
        finding = judge.judge(job, allocation, checks, terms, before, time.monotonic())
        self._findings[allocation["ID"]] = finding
        return finding

    def judge_all(self, allocations: Iterable[Json], terms: Terms) -> Outcome:
        return worst(self.judge(allocation, terms).outcome for allocation in allocations)

    def read_checks(self, allocation: Json, terms: Terms) -> list[Json] | None:
        """Ask a running allocation's client for the checks that count. None is no answer.

        It is asked even if there are no checks, since its answer shows that the node is alive.
        """
        self.read_errors.pop(allocation["ID"], None)
        if allocation["ClientStatus"] != "running":
            return None
        try:
            results = self._address.nomad.request(
                "GET",
                "/v1/client/allocation/{}/checks",
                allocation["ID"],
                seconds=_SECONDS_TO_ANSWER,
                after_each_failure=_give_up,
                **self._address.scope,
            )
        except RequestError as error:
            self.read_errors[allocation["ID"]] = error.detail
            return None
        group = judge.group_of(self.job_of(allocation), allocation)
        return _results_in(results) if judge.definition_in(group, terms).nomad_checks else []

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
        lines = []
        for allocation, found in shown[:_ALLOCATIONS_SHOWN]:
            name = f'Allocation {allocation["ID"][:8]} on node "{allocation["NodeName"]}"'
            lines.append(f"{name} is not healthy: {causes.without_credentials(found.cause)}.")
            if found.cause == judge.SILENT:
                lines.append(self.read_errors.get(allocation["ID"], ""))
        tasks = causes.troubled_tasks(allocations, unhealthy=[a for a, _ in faulty])
        return lines + task_logs.explain(self._address, tasks)


def _results_in(reply: object) -> list[Json]:
    """Nomad answers with the results by ID, or with null while there are none."""
    values = reply.values() if isinstance(reply, dict) else ()
    return [value for value in values if isinstance(value, dict) and "Check" in value]


def _give_up(error: RequestError) -> None:
    """The next look asks again. Retries would hold up the looks at other nodes."""
    raise error


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    return next((o for o in (Outcome.FAILED, Outcome.WAITING) if o in found), Outcome.SUCCEEDED)
