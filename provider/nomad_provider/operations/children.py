"""Launching a child of a parameterized or periodic job, and following it to its end."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from threading import Lock

from nomad_provider.client import Deadline, Json, Nomad, SuppressForbidden
from nomad_provider.client.retries import IN_DOUBT
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.comparing.compare import same_job
from nomad_provider.operations.address import Address
from nomad_provider.operations.health.verdicts import Outcome
from nomad_provider.operations.waits.allocations import AllocationWait
from nomad_provider.operations.waits.progress import Progress, if_interrupted
from nomad_schemas.operations.launches import Dispatch

#: An older Nomad ignores the priority of a dispatch.
PRIORITY_SINCE = "1.10.1"
# Time for a second look at a failure, since Nomad calls a job dead for a moment before a retry.
_SECONDS_TO_CONFIRM = 1


def dispatch(parent: Address, config: Dispatch, token: str) -> Address:
    """Given the same token again, Nomad answers with the child that it has made already."""
    payload = config.payload or config.payload_wo or ""
    body = {
        "Meta": {key: value for key, value in (config.meta or {}).items() if value is not None},
        "Payload": base64.b64encode(payload.encode()).decode(),
        "Priority": config.priority or 0,
        "IdPrefixTemplate": config.id_prefix or "",
    }

    def landed() -> Json | None:
        """After Ctrl-C nothing is sent again, and the state must still learn of the child."""
        found = dispatched_from(parent, f'DispatchIdempotencyToken == "{token}"')
        return {"DispatchedJobID": found[0].id} if found else None

    def send() -> Address:
        with _launching(parent):
            reply = parent.nomad.put(
                "/v1/job/{}/dispatch",
                parent.id,
                body=body,
                idempotency_token=token,
                landed=landed,
                **parent.scope,
            )
        return parent._replace(id=reply["DispatchedJobID"])

    child, was_dropped = send(), False
    # Of two requests with one token that arrive together, Nomad stores one child and names two.
    with suppress(ProviderError):  # the caller must still learn of the child
        was_dropped = child.find() is None
    return send() if was_dropped else child


def dispatched_from(parent: Address, filter: str) -> list[Address]:
    with SuppressForbidden():  # a token may have read-job without list-jobs
        return [parent._replace(id=job["ID"]) for job in parent.children("dispatch-", filter)]
    return []


class PeriodicLaunches:
    """Nomad names a periodic job's child after the second, and overwrites one of the same name."""

    def __init__(self, _: Nomad) -> None:
        self._locks: dict[Address, Lock] = defaultdict(Lock)
        self._next_second: dict[Address, Deadline] = {}

    def force(self, parent: Address, job: Json, until: Deadline, progress: Progress) -> Address:
        with self._locks[parent]:
            if last := self._next_second.get(parent):
                parent.nomad.sleep(last.remaining)
            if job["Periodic"]["ProhibitOverlap"]:
                _await_earlier_runs(parent, until, progress)
            try:
                return _force(parent)
            finally:
                self._next_second[parent] = Deadline(1)


def _await_earlier_runs(parent: Address, until: Deadline, progress: Progress) -> None:
    """Nomad obeys `prohibit_overlap` only for the launches of the schedule."""
    for _ in parent.nomad.poll(until, every=1):
        running = [job["ID"] for job in parent.children("periodic-") if job["Status"] != "dead"]
        if not running:
            return
        progress.say(f'Waiting for job "{min(running)}" to end.')
    raise ProviderError(
        f'Job "{parent.id}" was not launched',
        f'It has prohibit_overlap, and its run "{min(running)}" did not end within '
        f"{until.seconds:g} s. Stop that run, or raise timeout.",
    )


def _force(parent: Address) -> Address:
    """This endpoint takes no idempotency token, so after a lost reply look for a new child."""
    nomad = parent.nomad

    def children() -> dict[int, Json]:
        return {job["JobModifyIndex"]: job for job in parent.children("periodic-")}

    def landed() -> Json | None:
        now = children()
        return now[max(now)] if max(now, default=0) > newest else None

    newest = max(children(), default=0)
    with _launching(parent):
        reply = nomad.put("/v1/job/{}/periodic/force", parent.id, landed=landed, **parent.scope)
        if "EvalID" not in reply:
            return parent._replace(id=reply["ID"])
    with if_interrupted(f'A child of job "{parent.id}" was launched, and goes on in Nomad.'):
        evaluation = nomad.get("/v1/evaluation/{}", reply["EvalID"], **parent.scope)
    return parent._replace(id=evaluation["JobID"])


@contextmanager
def _launching(parent: Address) -> Iterator[None]:
    """The usual advice for a write in doubt is to apply again, which would launch another."""
    try:
        yield
    except ProviderError as error:
        error.detail = error.detail.replace(
            IN_DOUBT,
            "\n\nNomad may have launched a child all the same. Look among the children of job "
            f'"{parent.id}" before you apply again, which may launch another.',
        )
        raise


class Standing(Enum):
    #: It may yet do its work. That includes a child that is being scheduled, and a schedule.
    RUNNING = auto()
    COMPLETED = auto()
    FAILED = auto()
    #: Nomad has collected the child, or the allocations that showed how it ended.
    LOST = auto()


def standing_of(child: Address) -> Standing:
    job: Json | None = child.find()
    if job is None:
        return Standing.LOST
    if job["Status"] != "dead":
        return Standing.FAILED if job["Stop"] else Standing.RUNNING
    if not (job["Stop"] or child.get("/evaluations")):
        return Standing.LOST
    wait = AllocationWait(child, _as_launched(job), Deadline(_SECONDS_TO_CONFIRM))
    outcome = wait.await_completion().outcome
    if outcome is Outcome.SUCCEEDED:
        return Standing.COMPLETED
    return Standing.FAILED if outcome is Outcome.FAILED or job["Stop"] else Standing.RUNNING


def _as_launched(job: Json) -> Json:
    """A stop makes a new version, even of a child that has completed."""
    return {**job, "Version": job["Version"] - 1} if job["Stop"] else job


def follow(child: Address, until: Deadline, progress: Progress) -> None:
    with if_interrupted(f'Job "{child.id}" goes on in Nomad. Only the wait for it has ended.'):
        job: Json | None = _as_launched(child.get())
        while job:
            wait = AllocationWait(child, job, until, progress)
            verdict = wait.await_completion()
            job = _launched_again(child, job) if verdict.outcome is Outcome.FAILED else None
        wait.require(verdict)
    progress.say(f'Job "{child.id}" has completed.')


def _launched_again(child: Address, job: Json) -> Json | None:
    """The schedule or another process may launch in the same second, which makes a new version."""
    live: Json | None = child.find()
    is_newer = live and not live["Stop"] and live["Version"] > job["Version"]
    return live if live and is_newer and same_job(live, job) else None
