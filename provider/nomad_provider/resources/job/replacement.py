"""The changes that Nomad cannot make to a job, because they make it another."""

from nomad_provider.client import Json
from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.job import traits
from nomad_provider.resources.job.address import Address
from nomad_provider.resources.job.wanted import Wanted
from nomad_schemas.job import Job


def moves(prior: Job, address: Address) -> list[str]:
    """Name the attributes by which an address is not the prior job's."""
    now = {"name": address.id, "namespace": address.namespace, "region": address.region}
    return [name for name, value in now.items() if value and value != getattr(prior, name)]


def leaves_old_job(moved: list[str], flags: Job) -> bool:
    return moved == ["name"] and not flags.deregister_on_id_change


def plan(change: Change[Job], prior: Job, wanted: Wanted, live: Json | None) -> str:
    """Plan a replacement if one is needed, and say what happens to the old job."""
    address, flags = wanted.address, change.planned
    if moved := moves(prior, address):
        if leaves_old_job(moved, flags):
            return f'It is left running, and "{address.id}" is registered.'
        change.replaced_by = moved
        return f'It is replaced by "{address.id}" in the namespace "{address.namespace}".'
    if live is None or (old := traits.kind(live)) == (new := traits.kind(wanted.canonical)):
        return ""
    reason = f"Nomad cannot turn a {old} job into a {new} job"
    if not (flags.deregister_on_destroy or live["Stop"]):
        raise ProviderError(
            reason,
            "The job would have to be stopped, which deregister_on_destroy = false forbids. "
            "Remove that argument, or give the job a new ID.",
            ("deregister_on_destroy",),
        )
    if prior.deregister_on_destroy:  # otherwise its delete would do nothing, so update swaps
        # Terraform heeds only an attribute that changes, and modify_index always does.
        candidates = ("type", "periodic_config", "jobspec")
        changed = (name for name in candidates if getattr(flags, name) != getattr(prior, name))
        change.replaced_by = [next(changed, "modify_index")]
    return f"{reason}, so it is stopped, purged with its history and registered anew."
