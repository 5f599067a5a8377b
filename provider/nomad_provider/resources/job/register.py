"""Registering a job without overwriting an edit that the plan did not see."""

from collections.abc import Callable

from nomad_provider.client import Deadline, Json
from nomad_provider.resources.job.address import Address
from nomad_provider.resources.job.refusals import NOT_THERE_YET, SECONDS_TO_APPEAR

_OVERTAKEN = "Enforcing job modify index"


def as_new_version(job: Json, live: Json) -> Json:
    """Make Nomad run a job again. It ignores an identical one, and has no way to insist.

    Naming a datacenter twice is a change that means nothing, and that restarts no running task.
    """
    datacenters = list(dict.fromkeys(job.get("Datacenters") or ["*"]))
    repeated = datacenters[-1:] if live["Datacenters"] == datacenters else []
    return {**job, "Datacenters": datacenters + repeated}


def register(
    address: Address,
    just_read: Json | None,
    prepare: Callable[[Json | None], Json],
    is_ours: Callable[[Json], bool],
    **request: object,
) -> int:
    """Register what `prepare` makes of the live job, and return Nomad's index of the write.

    `just_read` is the live job. Should that be stale, Nomad refuses, and it is read again.
    `is_ours` recognises the result, should the reply be lost.
    """
    first = [just_read]

    def attempt() -> int:
        live = first.pop() if first else address.find()
        job, index = prepare(live), live["JobModifyIndex"] if live else 0

        def landed() -> Json | None:
            now: Json | None = address.find()
            return now if now and now["JobModifyIndex"] != index and is_ours(now) else None

        body = {"Job": job, "EnforceIndex": True, "JobModifyIndex": index, **request}
        reply = address.nomad.put("/v1/jobs", body=body, landed=landed, **address.scope)
        return int(reply["JobModifyIndex"])

    return address.nomad.retry(
        attempt, on=(_OVERTAKEN, *NOT_THERE_YET), until=Deadline(SECONDS_TO_APPEAR)
    )


def stored_at(address: Address, index: int) -> Json:
    """Return the version that a write made, even if somebody has written another since."""
    live: Json = address.get()
    if live["JobModifyIndex"] <= index:  # for an identical job, Nomad 1.11 reports a later index
        return live
    return next((v for v in address.versions() if v["JobModifyIndex"] <= index), live)
