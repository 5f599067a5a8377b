import json

import pytest

from acceptance.support.client import connect
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.parsing.hcl_job import HclJob
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.jobspec.source import Source


@pytest.fixture(scope="session")
def reader(nomad):
    """The provider's client, with a token that may only read, and not in the default namespace."""
    token = nomad.new_token('namespace "elsewhere" { policy = "read" }')
    return connect(nomad, secret_id=token)


@pytest.fixture
def parsed(reader):
    return lambda text, **options: Parser(reader).parse(Source(text, **options))


@pytest.fixture
def plain(reader):
    """Return the job without defaults, which is the form that `nomad job run -output` prints."""
    return lambda text, **options: HclJob(reader, Source(text, **options)).parse(canonicalize=False)


@pytest.fixture
def refused(parsed):
    def error_of(text, **options):
        with pytest.raises(ProviderError) as raised:
            parsed(text, **options)
        return raised.value

    return error_of


@pytest.fixture
def by_cli(nomad):
    """Return the job that Nomad's own command makes of a jobspec, or None if it refuses."""

    def job_of(text, *arguments, **variables):
        flags = [f"-var={name}={value}" for name, value in variables.items()]
        run = nomad.cli("job", "run", "-output", *arguments, *flags, "-", input=text, check=False)
        return None if run.returncode else json.loads(run.stdout)["Job"]

    return job_of
