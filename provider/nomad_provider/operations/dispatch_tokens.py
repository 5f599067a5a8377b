"""The idempotency tokens of `nomad_job_dispatch`, by which an apply finds an earlier one's child.

Given a token again, Nomad answers with the child that it has made already. A token has two parts.
The first is a digest of the work. The second is random, as the same work may be wanted again.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.lifecycle.write_only import slow_digest
from nomad_provider.operations.address import Address
from nomad_provider.operations.local_note import LocalNote
from nomad_schemas.core import fields, known
from nomad_schemas.operations.jobs import DispatchedJob


def _digest(value: object) -> str:
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def arguments_digest(model: DispatchedJob) -> str | None:
    """Digest the arguments that say which work is wanted, if they are all known."""
    arguments = [getattr(model, name) for name, f in fields(DispatchedJob).items() if f.replace]
    return _digest([value or None for value in arguments]) if known(arguments) else None


def work_digest(parent: Json, plan: DispatchedJob) -> str:
    # An ephemeral payload may be new in each apply. With a version, that is still the same work.
    secret = plan.payload_wo if plan.payload_wo_version is None else None
    sealed = secret and slow_digest(secret, plan.job_id)
    return _digest([parent["CreateIndex"], arguments_digest(plan), sealed, plan.detach])


def work_of(token: str) -> str:
    return token.partition("-")[0]


class DispatchTokens:
    """A token is noted in the data folder from before its dispatch until its child has completed.

    Within one apply, each token goes to one resource, although several may want the same work.
    """

    def __init__(self, _: Nomad) -> None:
        self._guard = Lock()
        self._taken: set[str] = set()

    def new(self, work: str) -> str:
        token = f"{work}-{os.urandom(8).hex()}"
        self.take(token)
        return token

    def take(self, token: str) -> bool:
        """Take a token and note it, unless another resource has taken it."""
        with self._guard:
            if token in self._taken:
                return False
            self._taken.add(token)
            _note(token).write(" ".join({*_note(token).read().split(), token}))
            return True

    def take_noted(self, work: str) -> str | None:
        """Take the token of an apply in this folder that did not see its child complete."""
        with self._guard:
            noted = _note(work).read().split()
        return next(filter(self.take, noted), None)

    def take_running(self, parent: Address, work: str) -> str | None:
        """Take the token of a child that is doing this work now, whoever dispatched it."""
        return next(filter(self.take, _running(parent, work)), None)

    def forget(self, token: str) -> None:
        """From now on, a dispatch of the same work is a new one."""
        with self._guard:
            if others := set(_note(token).read().split()) - {token}:
                _note(token).write(" ".join(others))
            else:
                _note(token).remove()


def _note(token: str) -> LocalNote:
    return LocalNote("dispatch", work_of(token))


def _running(parent: Address, work: str) -> Iterator[str]:
    query = f'DispatchIdempotencyToken matches "^{work}-" and Status != "dead"'
    with suppress(NomadError):  # a token may have read-job without list-jobs
        listed = parent.nomad.get_all(
            "/v1/jobs", prefix=f"{parent.id}/dispatch-", filter=query, **parent.scope
        )
        for entry in listed:
            if child := parent._replace(id=entry["ID"]).find():
                yield child["DispatchIdempotencyToken"]
