from nomad_provider.base import DataSource
from nomad_provider.jobspec import json_job
from nomad_provider.jobspec.parser_api import RejectedError, parse_hcl
from nomad_provider.jobspec.source import check_size, invalid
from nomad_provider.jobspec.text import clean
from nomad_schemas.core import replace
from nomad_schemas.job_parser import JobParser


class JobParserReader(DataSource[JobParser], name="nomad_job_parser"):
    def read(self, config: JobParser) -> JobParser:
        hcl, variables = clean(config.hcl), clean(config.variables)
        check_size(hcl, variables, path=("hcl",))
        try:
            job = parse_hcl(self.nomad, hcl, variables, canonicalize=config.canonicalize)
        except RejectedError as error:
            detail = error.explain(lambda line: f"variables:{line}")
            raise invalid(detail, ("variables" if error.blames_variables else "hcl",)) from None
        return replace(config, id=job["ID"], json=json_job.encode(job))
