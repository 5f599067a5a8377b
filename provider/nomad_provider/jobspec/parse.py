"""A source to a job."""

from typing import NamedTuple

from nomad_provider.client import Json, Nomad
from nomad_provider.jobspec import json_job
from nomad_provider.jobspec.defaults import with_defaults
from nomad_provider.jobspec.files import Record
from nomad_provider.jobspec.hcl_job import HclJob
from nomad_provider.jobspec.source import MAX_BYTES, Source, check_size
from nomad_provider.jobspec.text import clean

__all__ = ["MAX_BYTES", "Parsed", "parse", "parse_json"]


class Parsed(NamedTuple):
    #: What to register: only what the jobspec says, fields unknown to this provider included.
    job: Json
    #: What to compare: the job with Nomad's defaults filled in.
    canonical: Json
    #: What `files_changed` needs. It is JSON, and holds no file's contents.
    files: Record


def parse(nomad: Nomad, source: Source) -> Parsed:
    if source.is_json:
        job = parse_json(source.text)
        return Parsed(job, with_defaults(nomad, job), [])
    check_size(source.text, *source.variables.values(), *source.secret_variables.values())
    return Parsed(*HclJob(nomad, source._replace(text=clean(source.text))).parse())


def parse_json(text: str) -> Json:
    """Return the job of a JSON jobspec, without asking Nomad."""
    check_size(text)
    return json_job.decode(clean(text))
