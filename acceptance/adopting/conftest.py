import os
import subprocess
import sys

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import SECRET, build
from acceptance.support.workspace import Workspace
from tools.bundle import SOURCES
from tools.dev_agent import Agent, clean_environment
from tools.programs import program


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


@pytest.fixture
def namespace(nomad, name):
    nomad.put("/v1/namespace", body={"Name": name})
    yield name
    for job in nomad.get("/v1/jobs", namespace=name):
        nomad.purge_job(job["ID"], name)
    for volume in nomad.get("/v1/volumes", namespace=name, type="host") or ():
        nomad.delete("/v1/volume/host/{}", volume["ID"], namespace=name)


@pytest.fixture
def adopt(nomad, tmp_path, cli_name, cli_configuration, running_provider):
    """Return the folder `module` as a workspace, and a function that applies its imports."""
    terraform = Workspace(tmp_path / "module", program(cli_name), nomad, cli_configuration)

    def apply_imports():
        if not (terraform.folder / ".terraform").exists():
            terraform.run("init").succeeded()
            terraform.attach(running_provider)
        planned = terraform.planned()
        assert reading.real_changes(planned) == {}
        assert SECRET not in terraform.run("show", "-no-color", "saved").succeeded().output
        terraform.run("apply", "saved").succeeded()
        (tmp_path / "state").write_text(terraform.run("state", "pull").succeeded().output)
        return {address for address, change in planned.items() if "importing" in change}

    return terraform, apply_imports
