from functools import partial

from nomad_provider.client import Json
from nomad_provider.framework.base import DataSource
from nomad_provider.jobspec.files.calls import find_call_sites, may_call
from nomad_provider.jobspec.hcl.expressions import expressions_in
from nomad_provider.jobspec.parsing import json_job
from nomad_provider.jobspec.parsing.parser_api import CrashError, RejectedError, parse_hcl
from nomad_provider.jobspec.parsing.probe import raise_hidden_error
from nomad_provider.jobspec.source import check_size, clean, invalid
from nomad_schemas.core import replace
from nomad_schemas.job_parser import JobParser


class JobParserReader(DataSource[JobParser], name="nomad_job_parser"):
    def read(self, config: JobParser) -> JobParser:
        hcl, variables = clean(config.hcl), clean(config.variables or "")
        check_size(hcl, variables, path=("hcl",))
        try:
            job = self._parse(hcl, variables, canonicalize=config.canonicalize)
        except RejectedError as error:
            detail = error.explain(lambda line: f"variables:{line}")
            raise invalid(detail, ("variables" if error.variables_line else "hcl",)) from None
        return replace(config, id=job["ID"], json=json_job.encode(job))

    def _parse(self, hcl: str, variables: str, *, canonicalize: bool) -> Json:
        parse = partial(parse_hcl, self.nomad, variables=variables)
        try:
            job = parse(hcl, canonicalize=canonicalize)
        except CrashError:
            raise_hidden_error(parse, hcl, expressions_in)
            raise
        if may_call(hcl):  # in some blocks Nomad makes "" of a call that it refuses
            raise_hidden_error(parse, hcl, lambda b: (c.expression for c in find_call_sites(b)))
        return job
