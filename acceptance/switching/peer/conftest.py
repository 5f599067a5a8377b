"""`make test-peer`: this provider beside a binary of the Go provider 2.6.1, which PEER names."""

import os
from pathlib import Path

import pytest

from acceptance.switching import go_provider
from acceptance.switching.peer.trials import Trial

PEER = os.environ.get("PEER")
collect_ignore_glob = [] if PEER else ["test_*.py"]


@pytest.fixture(scope="session")
def providers(tmp_path_factory, cli_configuration):
    """The CLI configuration that installs each provider."""
    assert Path(PEER).is_file(), f"PEER must name the Go provider's binary, and {PEER} is no file"
    go = go_provider.make_mirror(tmp_path_factory.mktemp("go"), PEER)
    return {"go": go, "ours": cli_configuration}


@pytest.fixture
def trial(new_workspace, running_provider, tmp_path, providers, provider):
    trial = Trial(new_workspace("terraform", tmp_path / "workspace"), providers)
    if provider == "go":
        trial.run_with("go")
    else:
        trial.terraform.attach(running_provider)
    return trial
