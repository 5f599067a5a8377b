"""The arguments that `-generate-config-out` writes for a job."""

from nomad_provider.jobspec.parse import Parser
from nomad_provider.jobspec.readable import readable_json
from nomad_provider.lifecycle.report import Report
from nomad_provider.resources.job import marker
from nomad_provider.resources.job.address import Address
from nomad_schemas.core import replace
from nomad_schemas.job import Job


def describe(address: Address, job: Job, report: Report) -> Job:
    """A source that the job has outgrown would undo those changes at its first edit."""
    if job.hcl2 and job.hcl2.vars_wo_version is not None:  # its JSON would hold the secrets
        report.warn(
            "The generated configuration is incomplete",
            f'Job "{job.id}" was run with write-only variables. Fill in hcl2.vars_wo.',
        )
        return replace(job, jobspec=marker.unmarked(job.jobspec))
    if marker.unmarked(job.jobspec) == job.jobspec:
        return job
    return replace(job, jobspec=readable_json(Parser(address.nomad), address.get()), json=True)
