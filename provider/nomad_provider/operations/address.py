"""Where a job is, and the requests that concern it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

from nomad_provider.client import Deadline, Json, Nomad, NomadError, SuppressForbidden
from nomad_schemas.operations.jobs import JobOperation

_JOB = "/v1/job/{}"
_SECONDS_TO_SCHEDULE = 10


class Scope(TypedDict):
    namespace: str
    region: str


class Address(NamedTuple):
    nomad: Nomad
    id: str
    namespace: str
    #: Empty unless the jobspec names a region.
    region: str = ""

    @property
    def scope(self) -> Scope:
        return {"namespace": self.namespace, "region": self.region}

    def get(self, part: str = "") -> Any:
        return self.nomad.get(_JOB + part, self.id, **self.scope)

    def find(self, part: str = "", *, all: bool | None = None) -> Any:
        return self.nomad.find(_JOB + part, self.id, all=all, **self.scope)

    def peek(self, part: str = "") -> Json | None:
        """Read for the sake of a warning, which a narrow token has to do without."""
        with SuppressForbidden():
            live: Json | None = self.find(part)
            return live
        return None

    def watch(self, part: str, until: Deadline, **options: Any) -> Iterator[Any]:
        return self.nomad.watch(_JOB + part, self.id, until=until, **self.scope, **options)

    def children(self, kind: str = "", filter: str | None = None) -> list[Json]:
        """List the jobs that this one has launched. `kind` is how their own names start.

        Without it, the runs of a dispatched schedule count too.
        """
        prefix = f"{self.id}/{kind}"
        listed = self.nomad.get_all("/v1/jobs", prefix=prefix, filter=filter, **self.scope)
        own = [job for job in listed if job["ParentID"] == self.id]
        parents = set() if kind else {job["ID"] for job in own}
        return own + [job for job in listed if job["ParentID"] in parents]

    def versions(self) -> list[Json]:
        """Return the versions that Nomad still keeps, newest first."""
        versions: list[Json] = self.get("/versions")["Versions"]
        return versions

    def without_room(self, job: Json) -> Json:
        """Return the `FailedTGAllocs` of a dry run, which may be of a job with another ID."""
        plan = self.nomad.ask(f"{_JOB}/plan", job["ID"], body={"Job": job}, **self.scope)
        return plan["FailedTGAllocs"] or {}

    def evaluate(self, *, replace_failed: bool = False) -> None:
        """Have the scheduler look at the job again."""
        body = {"JobID": self.id, "EvalOptions": {"ForceReschedule": replace_failed}}
        self.nomad.put(f"{_JOB}/evaluate", self.id, body=body, **self.scope)

    def deregister(self, *, purge: bool) -> None:
        def landed() -> bool | None:  # stopping it again would make another version
            live = self.find()
            return live is None or (live["Stop"] and not purge) or None

        if purge:
            self._await_scheduler()
        self.nomad.delete(_JOB, self.id, purge=purge, landed=landed, **self.scope)

    def _await_scheduler(self) -> None:
        """A server of Nomad 1.11.3 can crash if a job is purged while it is being placed."""
        with suppress(NomadError):
            for evaluations in self.watch("/evaluations", Deadline(_SECONDS_TO_SCHEDULE)):
                if all(e["Status"] != "pending" or e.get("WaitUntil") for e in evaluations):
                    return


def address_in(nomad: Nomad, config: JobOperation) -> Address:
    namespace = config.namespace
    return Address(nomad, config.job_id, "default" if namespace == "" else namespace)
