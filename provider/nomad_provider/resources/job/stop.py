"""Stopping a job, and waiting for its tasks to end."""

from nomad_provider.client import Deadline
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.resources.job.address import Address
from nomad_provider.resources.job.traits import waits
from nomad_schemas.job import Job


def stop(address: Address, job: Job, until: Deadline, report: Report) -> None:
    purge, launched = bool(job.purge_on_destroy), []
    if job.stop_children_on_destroy:
        # First, so that none is launched after the list is made. But a purged parent would leave
        # the state, so that no later destroy could stop a child that this one fails to stop.
        address.deregister(purge=False)
        launched = _children(address)
    for child in launched:
        child.deregister(purge=purge)
    if purge or not job.stop_children_on_destroy:
        address.deregister(purge=purge)
    await_stop(address, job, until, report, *launched)


def await_stop(
    address: Address, job: Job, until: Deadline, report: Report, *launched: Address
) -> None:
    try:
        if not waits(job) or all(await_end(each, until) for each in (address, *launched)):
            return
        detail = f"Some were still running after {until.seconds:g} s."
    except ProviderError as error:  # the job is stopped, and the state must say so
        detail = str(error)
    report.warn(f'Job "{address.id}" was stopped, but its tasks may not have ended', detail)


def _children(parent: Address) -> list[Address]:
    listed = parent.nomad.get_all("/v1/jobs", prefix=f"{parent.id}/", **parent.scope)
    return [parent._replace(id=job["ID"]) for job in listed if job["ParentID"] == parent.id]


def await_end(address: Address, until: Deadline) -> bool:
    """Tell whether a stopped job's allocations ended in time, or it was started again."""
    for allocations in address.watch("/allocations", until, every=2, all=True):
        running = [a for a in allocations if a["ClientStatus"] in ("pending", "running")]
        if not running:
            return True
        if any(a["DesiredStatus"] == "run" for a in running):
            live = address.find()
            if live and not live["Stop"]:
                return True
    return False
