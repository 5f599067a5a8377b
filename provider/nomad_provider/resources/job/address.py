"""The address of the job that a state or a jobspec means."""

from nomad_provider.client import Nomad
from nomad_provider.operations.address import Address
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import Wanted
from nomad_schemas.job import Job

__all__ = ["Address", "address_for", "address_of"]


def address_of(nomad: Nomad, state: Job, record: JobRecord) -> Address:
    return Address(nomad, state.id, state.namespace or "default", record.region)


def address_for(nomad: Nomad, wanted: Wanted) -> Address:
    return Address(nomad, wanted.id, wanted.namespace, wanted.region)
