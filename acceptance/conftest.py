import os
import re
import shutil
import socket
import uuid
from contextlib import nullcontext

import nomad as python_nomad
import pytest

from acceptance.installing.windows.wine import Wine
from acceptance.support import CREATE, REPLACE, UPDATE
from acceptance.support.jobs import Jobs
from acceptance.support.running_provider import RunningProvider
from acceptance.support.user import User
from acceptance.support.workspace import Workspace
from tools import ROOT, mirror
from tools.dev_agent import IS_ROOT, Agent
from tools.fault_proxy import FaultProxy
from tools.programs import program

REQUIRED = (
    'terraform {\n  required_providers {\n    nomad = { source = "hashicorp/nomad" }\n  }\n}\n'
)
# These folders test the process and its channel, so they launch it exactly as a user does.
LAUNCHING_FOLDERS = ("faults", "getting_started", "installing", "packaging", "publishing")
#: The CLIs and `export` then run the zip for Windows.
UNDER_WINE = bool(os.environ.get("UNDER_WINE"))
# Collecting garbage is a fifth of a short command's CPU time, and other workers need the cores.
THRIFTY_GO = {"GOGC": "off", "GOMEMLIMIT": "512MiB", "GOMAXPROCS": "1"}


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_clis"):
        chosen = os.environ.get("ACCEPTANCE_CLI")
        is_core = metafunc.definition.get_closest_marker("core")
        tofu = pytest.param("tofu", marks=() if is_core else pytest.mark.slow)
        metafunc.parametrize("cli_name", [chosen] if chosen else ["terraform", tofu])


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_root") and not IS_ROOT:
        pytest.skip("needs root: only the exec driver can claim a CSI volume")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Fail a test whose `covers` marker claims something that it did not do."""
    result = yield
    for marker in item.iter_markers("covers"):
        type_name, *aspects = marker.args
        seen = {aspect for of, aspect in item.funcargs["terraform"].witnessed if of == type_name}
        if CREATE in seen and seen & {UPDATE, REPLACE}:
            seen.add("lifecycle")
        assert set(aspects) <= seen, f"the test does not cover {set(aspects) - seen}"
    return result


@pytest.fixture
def cli_name():
    return os.environ.get("ACCEPTANCE_CLI", "terraform")


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    """None, unless the tests run under Wine."""
    with Wine(tmp_path_factory.mktemp("wine")) if UNDER_WINE else nullcontext() as wine:
        yield wine


@pytest.fixture(scope="session")
def cli_configuration(tmp_path_factory, wine):
    fill = mirror.write_source_launcher if os.environ.get("FROM_SOURCE") else mirror.unpack
    return mirror.make_mirror(
        tmp_path_factory.mktemp("mirror"), fill=wine.write_wrapper if wine else fill
    )


@pytest.fixture(scope="session")
def running_provider():
    with RunningProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def nomad():
    """This worker's agent, with ACLs on. Tests share it, so they use names of their own."""
    with Agent() as agent:
        yield agent


@pytest.fixture
def proxy(request, nomad):
    """Stands in front of the agent, for `terraform.use`. It records requests and spoils some."""
    with FaultProxy(nomad) as proxy:
        yield proxy
    workspace = request.node.funcargs.get("terraform")
    if workspace and workspace.agent is proxy:  # its own teardown may still be to come
        workspace.use(nomad)


@pytest.fixture(scope="session")
def csi_root(nomad):
    """The data folder of the healthy CSI plugin `hostpath`."""
    return nomad.start_csi_plugin()


@pytest.fixture(scope="session")
def initialised(tmp_path_factory, nomad, cli_configuration):
    """Return a folder in which a CLI has run `init`, to be copied."""
    folders = {}

    def folder_for(cli):
        if cli not in folders:
            workspace = Workspace(tmp_path_factory.mktemp("init"), cli, nomad, cli_configuration)
            workspace.write(REQUIRED, "required.tf")
            workspace.run("init", "-no-color").succeeded()
            folders[cli] = workspace.folder
        return folders[cli]

    return folder_for


@pytest.fixture(scope="session")
def new_workspace(nomad, cli_configuration, initialised):
    """Return a function that makes an initialised workspace in a new folder."""

    def make(cli_name, folder):
        cli = program(cli_name)
        shutil.copytree(initialised(cli), folder, symlinks=True)
        workspace = Workspace(folder, cli, nomad, cli_configuration)
        workspace.environment.update(THRIFTY_GO)
        return workspace

    return make


@pytest.fixture
def terraform(request, tmp_path, cli_name, new_workspace):
    workspace = new_workspace(cli_name, tmp_path / "workspace")
    # The version matrix chooses each CLI in turn, and so launches the core tests under both.
    is_chosen = cli_name == os.environ.get("ACCEPTANCE_CLI", "terraform")
    launches = UNDER_WINE or request.node.get_closest_marker("launched")
    if not launches and request.path.parent.name not in LAUNCHING_FOLDERS:
        is_core = is_chosen and request.node.get_closest_marker("core")
        workspace.attach(request.getfixturevalue("running_provider"), only_checks=bool(is_core))
    yield workspace
    workspace.tear_down()


@pytest.fixture
def name(request):
    """A name that no other test uses."""
    return f"{re.sub('[^a-z]+', '-', request.node.name[5:25]).strip('-')}-{uuid.uuid4().hex[:6]}"


@pytest.fixture
def example(request, terraform):
    """Return a function that applies the test's `example` folders, with these variables."""

    def apply(**variables):
        for index, marker in enumerate(request.node.iter_markers("example")):
            folder = ROOT / "examples" / marker.args[0]
            shutil.copytree(folder, terraform.folder, dirs_exist_ok=True)
            for file in folder.glob("*.tf"):
                (terraform.folder / file.name).unlink()
                text = file.read_text().replace("localhost/local/nomad", "hashicorp/nomad")
                terraform.write(text, f"{index}-{file.name}")  # the harness's mirror has that name
                if "required_providers" in file.read_text():
                    (terraform.folder / "required.tf").unlink(missing_ok=True)
        terraform.environment.update({f"TF_VAR_{k}": str(v) for k, v in variables.items()})
        run = terraform.try_apply().succeeded()
        assert set(run.actions.values()) <= {CREATE}
        terraform.assert_settled()
        applied.append(run)
        return terraform

    applied = []
    yield apply
    assert applied, "the example was never applied"


@pytest.fixture
def jobs(terraform, nomad, name, monkeypatch):
    """Jobs are read back through python-nomad, which shares no code with the provider."""
    for variable in [key for key in os.environ if key.startswith("NOMAD_")]:
        monkeypatch.delenv(variable)
    client = python_nomad.Nomad(
        address=nomad.address, token=nomad.token, timeout=60, session=nomad.http
    )
    return Jobs(terraform, nomad, client, name)


@pytest.fixture
def namespace(nomad, name):
    nomad.put("/v1/namespace", body={"Name": name})
    return name


@pytest.fixture
def user(tmp_path, nomad):
    # A proxy that refuses connections, so that a CLI can never fall back on a public registry.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        yield User(tmp_path, nomad, proxy=f"http://127.0.0.1:{dead_end.getsockname()[1]}")
