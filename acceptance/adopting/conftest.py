import os
import subprocess
import sys

import pytest

from acceptance.adopting.cluster import build
from tools.bundle import SOURCES
from tools.dev_agent import Agent, clean_environment


@pytest.fixture(scope="package")
def cluster():
    """An agent of its own, as these tests look at everything in it. They change nothing."""
    with Agent() as agent:
        build(agent)
        yield agent


@pytest.fixture
def start_export(tmp_path, wine):
    provider = wine.command(wine.executable) if wine else [sys.executable, "-m", "nomad_provider"]

    def start(agent, *options, token=None, **streams):
        environment = clean_environment(
            PYTHONPATH=os.pathsep.join(map(str, SOURCES)),
            NOMAD_ADDR=agent.address,
            NOMAD_TOKEN=agent.token if token is None else token,
        )
        return subprocess.Popen(
            [*provider, "export", *options],
            cwd=tmp_path,
            env=environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    return start


@pytest.fixture
def export(start_export):
    """Run the command, and return its summary, or its error if it is to fail."""

    def run(agent, *options, status=0, **settings):
        process = start_export(agent, *options, **settings)
        summary, error = process.communicate(timeout=300)
        assert process.returncode == status, error
        assert "Traceback" not in error
        fails = status not in (0, 3)
        assert not (summary if fails else error)
        return error if fails else summary

    return run
