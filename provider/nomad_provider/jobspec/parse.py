"""A source to a job."""

import json
from typing import NamedTuple

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.jobspec.files import Record
from nomad_provider.jobspec.source import Source
from nomad_provider.jobspec.text import clean


class Parsed(NamedTuple):
    job: Json
    canonical: Json
    files: Record


def parse(nomad: Nomad, source: Source) -> Parsed:
    if source.is_json:
        job = parse_json(source.text)
        return Parsed(job, job, [])
    variables = json.dumps({**source.variables, **source.secret_variables})
    body = {"JobHCL": clean(source.text), "Variables": variables}
    try:
        job, canonical = (
            nomad.ask("/v1/jobs/parse", body={**body, "Canonicalize": flag}, namespace="*")
            for flag in (False, True)
        )
    except NomadError as error:
        if error.status != 400:
            raise
        raise ProviderError("Invalid jobspec", error.text, ("jobspec",)) from None
    return Parsed(job, canonical, [])


def parse_json(text: str) -> Json:
    try:
        document = json.loads(clean(text))
    except ValueError as error:
        raise ProviderError("Invalid jobspec", str(error), ("jobspec",)) from None
    job: Json = document.get("Job", document)
    return job
