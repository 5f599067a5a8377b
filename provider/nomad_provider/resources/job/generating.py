"""The arguments that describe a running job, for `export` and `-generate-config-out`."""

from nomad_provider.client import Json, Nomad
from nomad_provider.diagnostics.report import Report
from nomad_provider.generation.text import BYTE_ORDER_MARK, is_damaged
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import job_fields, marker
from nomad_provider.resources.job.cache import JobCache
from nomad_provider.resources.job.job_fields import has_secrets
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import source_of
from nomad_schemas.core import replace
from nomad_schemas.job import Job


def describe(address: Address, job: Job, report: Report) -> Job:
    """A source that no longer gives the job would undo the later changes at its first edit."""
    if has_secrets(job):  # its JSON would hold them
        report.warn(
            "The generated configuration is incomplete",
            f'Job "{job.id}" was run with write-only variables. Fill in hcl2.vars_wo.',
        )
        return replace(job, jobspec=marker.unmarked(job.jobspec))
    if not matches_source(job):
        live = address.get()
        job = with_live_counts(address.nomad, job, live) or as_json(address.nomad, job, live)
    # `jsonencode` sorts keys, and in HCL's JSON syntax their order is that of groups and tasks.
    if is_damaged(job.jobspec) or (not job.json and job.jobspec.lstrip().startswith("{")):
        return replace(job, jobspec=BYTE_ORDER_MARK + job.jobspec)
    return job


def matches_source(job: Job) -> bool:
    return marker.unmarked(job.jobspec) == job.jobspec


def as_json(nomad: Nomad, job: Job, live: Json) -> Job:
    from nomad_provider.jobspec.stored.readable import readable_json  # no plan needs it

    return replace(job, jobspec=readable_json(Parser(nomad), live), json=True)


def with_live_counts(nomad: Nomad, job: Job, live: Json) -> Job | None:
    """Write the live counts into the author's text. Return None unless that gives the live job."""
    from nomad_provider.jobspec.hcl.counts import with_counts  # no plan needs it

    cache, source = JobCache(nomad), source_of(job)
    if job.json or source.allow_fs or not (written := cache.parse_stored(source, job.namespace)):
        return None
    # An autoscaler's count is no difference, and the written one may be its lower limit.
    before, autoscaled = job_fields.counts(written.canonical), job_fields.autoscaled(live)
    scaled = {
        name: count or 0
        for name, count in job_fields.counts(live).items()
        if count != before.get(name) and name not in autoscaled
    }
    edited = replace(job, jobspec=with_counts(marker.unmarked(job.jobspec), scaled))
    wanted = cache.parse_stored(source_of(edited), job.namespace) if scaled else None
    return edited if wanted and not JobRecord().differences(nomad, wanted, live, job) else None
