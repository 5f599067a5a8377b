"""Which work a dispatch asks for, and the idempotency tokens under which Nomad knows it.

Given a token again, Nomad answers with the child that it has made already. A token is
`WORK-ORIGIN-N`: a digest of the arguments, a digest of the child that an update leaves behind, and
the number of children that were passed over. Nothing in it is random, so any machine finds the
child of an apply that was killed, for as long as Nomad keeps that child.
"""

from collections.abc import Iterator
from itertools import count

from nomad_provider.client import Json
from nomad_provider.operations.address import Address
from nomad_provider.operations.children import dispatched_from
from nomad_provider.support.digests import digest
from nomad_schemas.core import fields, known
from nomad_schemas.operations.launches import DispatchedJob

_ARGUMENTS = ("job_id", "namespace", "meta", "payload", "payload_wo_version", "triggers")


def _digest(*values: object) -> str:
    return digest(values)[:24]


def digest_of(model: DispatchedJob) -> str | None:
    """Digest the arguments that say which work is wanted, if they are all known."""
    values = {name: getattr(model, name) for name in _ARGUMENTS}
    values["namespace"] = values["namespace"] or "default"
    given = {name: value for name, value in values.items() if value not in (None, 0, "", {})}
    return _digest(given) if known(given) else None


def differs(prior: DispatchedJob, planned: DispatchedJob) -> bool:
    """Tell whether the arguments ask for another child, or may, since they are unknown."""
    # A run that has taken place is not repeated for these. A schedule has runs still to come.
    of_schedule = ("priority", "id_prefix") if prior.status == "scheduled" else ()
    return any(
        not fields(DispatchedJob)[name].same(getattr(prior, name), getattr(planned, name))
        for name in (*_ARGUMENTS, *of_schedule)
    )


def tokens(address: Address, parent: Json, plan: DispatchedJob, origin: str) -> Iterator[str]:
    """Yield the tokens to try, without end. `origin` is the ID of an update's prior child."""
    work = _digest(parent["CreateIndex"], digest_of(plan))
    own = f"{work}-{_digest(origin)[:8]}"
    # Counting alone would stop at the gap that a collected child leaves.
    prefix = own if origin else work
    unretired = f'DispatchIdempotencyToken matches "^{prefix}-" and Stable == false'
    for child in dispatched_from(address, unretired):
        if job := child.find():
            yield job["DispatchIdempotencyToken"]
    yield from (f"{own}-{number}" for number in count())
