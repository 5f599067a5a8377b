import pytest

from acceptance.support import CREATE
from acceptance.support.jobspecs import idle
from nomad_provider.jobspec.source import MAX_BYTES

LINE = "Lines of a template, such as a dashboard or a seed file.\n"


@pytest.fixture
def declare(terraform, name):
    """Return a function that declares a job of about this size, and returns its template."""

    def declare(size):
        data = LINE * (size // len(LINE))
        template = f'template {{\ndestination = "local/big"\ndata = <<EOT\n{data}EOT\n}}'
        terraform.write(idle(name, task=template), "big.nomad")
        terraform.write('resource "nomad_job" "big" { jobspec = file("big.nomad") }')
        return data

    return declare


@pytest.mark.slow
def test_a_jobspec_of_five_megabytes(terraform, nomad, declare, name):
    data = declare(5_000_000)
    terraform.apply({"nomad_job.big": CREATE})
    (task,) = nomad.get("/v1/job/{}", name)["TaskGroups"][0]["Tasks"]
    assert task["Templates"][0]["EmbeddedTmpl"] == data


def test_a_jobspec_past_the_limit_is_refused_without_asking_nomad(terraform, proxy, declare):
    declare(MAX_BYTES + 100)
    terraform.try_plan().failed("16 MiB")
    assert proxy.requests == []
