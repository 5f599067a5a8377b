"""Stopping a job, and waiting for its tasks to end."""

from nomad_provider.client import Deadline
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import refusals
from nomad_provider.resources.job.job_fields import waits
from nomad_schemas.job import Job

# On a disconnected node, where the status is unknown, the tasks go on.
_NOT_ENDED = ("pending", "running", "unknown")


def stop(address: Address, job: Job, until: Deadline, report: Report) -> None:
    purges = bool(job.purge_on_destroy)
    if not (waits(job) or job.stop_children_on_destroy):
        address.deregister(purge=purges)
        return
    # The purge comes last. It hides the job's allocations, and it takes the job from the state,
    # so that no later destroy could finish what this one fails to.
    address.deregister(purge=False)
    children = address.children() if job.stop_children_on_destroy else []
    jobs = [*(address._replace(id=child["ID"]) for child in children), address]
    for child in jobs[:-1]:
        child.deregister(purge=False)
    try:
        for each in jobs if waits(job) else ():
            await_end(each, until)
    except CancelledError as error:
        if purges:
            raise
        report.warn(f'Job "{address.id}" was stopped, but its tasks may not have ended', str(error))
    for each in jobs if purges else ():
        if (live := each.find()) and not live["Stop"]:
            raise refusals.edited_since_plan(live)
        each.deregister(purge=True)


def await_end(address: Address, until: Deadline) -> None:
    """Wait until a stopped job's allocations have ended, or somebody has started it again."""
    for allocations in address.watch("/allocations", until, every=2, all=True):
        running = [a for a in allocations if a["ClientStatus"] in _NOT_ENDED]
        if not running:
            return
        if any(a["DesiredStatus"] == "run" for a in running):
            live = address.find()
            if live and not live["Stop"]:
                return
    raise ProviderError(
        f'Job "{address.id}" was stopped, but its tasks have not ended',
        f"After {until.seconds:g} s, some were still running, or on a node that is disconnected. "
        "Apply again, or allow more time in the timeouts block. To stop waiting, apply "
        "`stopped = true` with `detach = true`.",
    )
