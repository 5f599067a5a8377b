"""Stopping a job, unless another instance has just registered it."""

from collections.abc import Iterator
from contextlib import contextmanager

from nomad_provider.client import Deadline, Json
from nomad_provider.errors import ProviderError
from nomad_provider.resources._shared.turns import Turns
from nomad_provider.resources.job import traits
from nomad_provider.resources.job.address import Address

# With create_before_destroy, or after a rename, two instances in one run stand for one job.
# An address holds its client, so nothing carries over from one run to the next.
_registered: set[Address] = set()
_TURNS = Turns()


@contextmanager
def registering(address: Address) -> Iterator[None]:
    with _TURNS.at(address):
        yield
        _registered.add(address)


def stop(address: Address, *, purge: bool, children: bool) -> list[Address]:
    """Return the jobs that were stopped."""
    with _TURNS.at(address):
        if address in _registered:
            return []
        address.deregister(purge=purge)
    # Only now, so that none can be launched after the list is made.
    launched = _children(address) if children else []
    for child in launched:
        child.deregister(purge=purge)
    return [address, *launched]


def _children(parent: Address) -> list[Address]:
    listed = parent.nomad.get_all("/v1/jobs", prefix=f"{parent.id}/", **parent.scope)
    return [parent._replace(id=job["ID"]) for job in listed if job["ParentID"] == parent.id]


def await_end(address: Address, until: Deadline) -> bool:
    """Tell whether a stopped job's allocations ended in time."""
    for allocations in address.watch("/allocations", until, every=2, all=True):
        running = any(a["ClientStatus"] in ("pending", "running") for a in allocations)
        if not running or address in _registered:
            return True
    return False


def clear_the_way(address: Address, job: Json, until: Deadline) -> None:
    """Purge a stopped job that Nomad could not turn into this one."""
    live = address.find()
    # After a rename, the old instance's delete may be a moment behind.
    for _ in address.nomad.poll(Deadline(min(3, until.remaining))):
        if live is None or traits.kind(live) == traits.kind(job):
            return
        if live["Status"] == "dead" or live["Stop"]:
            await_end(address, until)
            address.deregister(purge=True)
            return
        live = address.find()
    raise ProviderError(
        f'Another kind of job is running as "{address.id}"',
        f"Nomad cannot turn it into a {traits.kind(job)} job, and it was left as it is. Stop it "
        "with `nomad job stop`, or choose another ID. Under create_before_destroy the old job is "
        "always still running at this point.",
        ("jobspec",),
    )
