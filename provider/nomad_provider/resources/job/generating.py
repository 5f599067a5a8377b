"""The arguments that describe a running job, for `export` and `-generate-config-out`."""

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.diagnostics.report import Report
from nomad_provider.generation.text import BYTE_ORDER_MARK, is_damaged
from nomad_provider.jobspec.files.calls import may_call
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import job_fields, marker
from nomad_provider.resources.job.job_fields import has_secrets
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import JobCache, source_of
from nomad_schemas.core import replace
from nomad_schemas.job import Job

#: Nomad's defaults for `job_tracked_versions` and `job_max_source_size`.
_VERSIONS_KEPT, _LONGEST_SOURCE = 6, 1_000_000


def describe(address: Address, job: Job, report: Report) -> Job:
    """Leave out the values that may be secret, in such a way that no plan works without them."""

    def warn(detail: str) -> None:
        report.warn("The generated configuration is incomplete", f'Job "{job.id}" {detail}')

    # A source that no longer gives the job would undo the later changes at its first edit.
    if not (matches_source(job) or has_secrets(job)):
        live = address.get()
        job = with_live_counts(address.nomad, job, live) or as_json(address.nomad, job, live)
    if text_holds_values(address.nomad, job):
        warn(
            "can be written only as JSON, with the values of its variables and files, which may be "
            "secret. Fill in jobspec, or use `terraform-provider-nomad export`."
        )
        return replace(job, jobspec="", hcl2=None)
    if job.hcl2 and (job.hcl2.vars or job.hcl2.var_files or has_secrets(job)):
        warn(
            "was run with variables, which may be secret. Fill in hcl2.vars_wo, or replace "
            "vars_wo_version with vars or var_files. `nomad job inspect -hcl -with-vars` shows "
            "those that Nomad has kept."
        )
        # A version without vars_wo fails validation. Otherwise the defaults would be deployed.
        hcl2 = replace(job.hcl2, vars=None, var_files=None, vars_wo_version=1)
        job = replace(job, jobspec=marker.unmarked(job.jobspec), hcl2=hcl2)
    # `jsonencode` sorts keys, and in HCL's JSON syntax their order is that of groups and tasks.
    if is_damaged(job.jobspec) or (not job.json and job.jobspec.lstrip().startswith("{")):
        return replace(job, jobspec=BYTE_ORDER_MARK + job.jobspec)
    return job


def matches_source(job: Job) -> bool:
    return marker.unmarked(job.jobspec) == job.jobspec


def text_holds_values(nomad: Nomad, job: Job) -> bool:
    """Tell whether the jobspec is JSON that was made from variables or files."""
    if not job.json:
        return False
    return job.hcl2 is not None or _had_values(nomad, job)


def _had_values(nomad: Nomad, job: Job) -> bool:
    """Look at the earlier versions, since an edit through the API stores no source."""
    newest = int(job.version or 0)
    for version in range(max(0, newest + 1 - _VERSIONS_KEPT), newest):
        try:
            kept = nomad.find(
                "/v1/job/{}/submission", job.id, namespace=job.namespace, version=version
            )
        except NomadError as error:
            if not error.says("invalid URL escape"):  # which it says of a variable with a "%"
                raise
            return True
        if kept and (kept["VariableFlags"] or kept["Variables"] or may_call(kept["Source"])):
            return True
    return len(job.jobspec) > _LONGEST_SOURCE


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
