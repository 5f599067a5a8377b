"""Launching a child of a parameterized or periodic job, and following it to its end."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager

from nomad_provider.client import Deadline, Json
from nomad_provider.client.retries import IN_DOUBT
from nomad_provider.errors import ProviderError
from nomad_provider.operations.address import Address
from nomad_provider.operations.follower import Follower
from nomad_provider.operations.progress import Progress, if_interrupted
from nomad_provider.operations.verdicts import Outcome
from nomad_schemas.operations.jobs import Dispatch


def dispatch(parent: Address, config: Dispatch) -> Address:
    body = {
        "Meta": {key: value for key, value in (config.meta or {}).items() if value is not None},
        "Payload": base64.b64encode((config.payload or "").encode()).decode(),
    }
    # Given the same token again, Nomad answers with the child that it has made already.
    token = os.urandom(16).hex()
    with _launching(parent):
        reply = parent.nomad.put(
            "/v1/job/{}/dispatch", parent.id, body=body, idempotency_token=token, **parent.scope
        )
    return parent._replace(id=reply["DispatchedJobID"])


def force(parent: Address) -> Address:
    """This endpoint takes no idempotency token, so after a lost reply look for a new child."""
    nomad = parent.nomad

    def children() -> dict[int, Json]:
        listed = nomad.get_all("/v1/jobs", prefix=f"{parent.id}/periodic-", **parent.scope)
        return {job["JobModifyIndex"]: job for job in listed if job["ParentID"] == parent.id}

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
            f'"{parent.id}" before you apply again, which launches another.',
        )
        raise


def has_failed(address: Address, job: Json) -> bool:
    """Tell whether a batch job has ended without doing its work. Does not wait."""
    return Follower(address, job, Deadline(0)).await_completion().outcome is Outcome.FAILED


def follow(child: Address, until: Deadline, progress: Progress) -> None:
    with if_interrupted(f'Job "{child.id}" goes on in Nomad. Only the wait for it has ended.'):
        job = child.get()
        if job["Periodic"] is not None:
            progress.say("It is periodic, so there is no completion to wait for.")
            return
        follower = Follower(child, job, until, progress)
        follower.require(follower.await_completion())
    progress.say(f'Job "{child.id}" has completed.')
