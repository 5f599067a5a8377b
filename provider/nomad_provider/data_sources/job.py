from nomad_provider.framework.base import DataSource
from nomad_provider.resources.job import job_fields, outputs
from nomad_schemas.core import from_api
from nomad_schemas.job import JobLookup


class JobReader(DataSource[JobLookup], name="nomad_job"):
    def read(self, config: JobLookup) -> JobLookup:
        job = self.nomad.get("/v1/job/{}", config.job_id, namespace=config.namespace)
        return from_api(
            JobLookup,
            job,
            datacenters=job_fields.datacenters(job),
            task_groups=outputs.task_groups(job),
        )
