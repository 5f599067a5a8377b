"""The command line, where no CLI is needed to see the result."""

import os
import subprocess
import sys

import pytest

from nomad_provider import __version__
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE, NAME, PLATFORM

BLOCK = "provider_installation {\n  direct {}\n}\n"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, status=0, **variables):
        done = subprocess.run(
            [sys.executable, "-m", "nomad_provider", *arguments],
            env={"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path), **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_run_by_hand_it_prints_help_or_its_version(run):
    assert all(word in run() for word in ("usage:", "uninstall", "--debug"))
    assert run("--version") == f"{NAME} {__version__}\n"


@pytest.mark.parametrize("version", ["2.6", "latest", "../2.6.1", "2.06.1", ""])
def test_a_bad_version_installs_nothing(run, tmp_path, version):
    assert "such as 2.6.1" in run("install", "--as-hashicorp", version, status=2)
    assert not list(tmp_path.iterdir())


def test_uninstall_removes_every_install_and_nothing_else(run, tmp_path):
    for other in ("2.4.0/linux_amd64", "2.6.1/plan9_amd64"):
        put(tmp_path / "mirror" / HASHICORP_SOURCES[0] / other / NAME, "another build")
    before = set(tmp_path.rglob("*"))
    for options in ([], [], ["--as-hashicorp", "v2.6.1"], ["--as-hashicorp", "2.5.0"]):
        assert f'path    = "{tmp_path}/mirror"' in run("install", "--mirror", "mirror", *options)
    assert run("uninstall", "--mirror", "~/mirror").count("Removed") == 5
    assert set(tmp_path.rglob("*")) == before
    assert "Nothing was installed" in run("uninstall")


@pytest.mark.parametrize("rival", [f"2.6.1/{PLATFORM}/{NAME}", f"{NAME}_2.6.1_{PLATFORM}.zip"])
def test_a_build_that_would_hide_ours_is_reported(run, tmp_path, rival):
    put(tmp_path / ".terraform.d/plugins" / HASHICORP_SOURCES[1] / rival, "another build")
    before = files(tmp_path)
    assert "There is already" in run("install", "--as-hashicorp", "2.6.1", status=1)
    assert files(tmp_path) == before


def test_a_mirror_that_cannot_be_written_is_named(run, tmp_path):
    put(tmp_path / "file", "")
    assert str(tmp_path / "file") in run("install", "--mirror", "file", status=1)


@pytest.mark.parametrize(
    ("name", "text", "variables", "in_force"),
    [
        (".terraformrc", "\ufeff" + BLOCK.replace("\n", "\r\n"), {}, True),
        (".tofurc", BLOCK, {}, True),
        (".terraform.d/a.tfrc.json", '{"provider_installation": {}}', {}, True),
        ("chosen", BLOCK, {"TF_CLI_CONFIG_FILE": "chosen"}, True),
        (".terraformrc", BLOCK, {"TF_CLI_CONFIG_FILE": "chosen"}, False),
        (".terraformrc", "# provider_installation {}\ndisable_checkpoint = true\n", {}, False),
    ],
)
def test_cli_settings_are_read_but_never_written(run, tmp_path, name, text, variables, in_force):
    put(tmp_path / name, text)
    before = files(tmp_path)
    output = run("install", **variables)
    assert (f'exclude = ["{LOCAL_SOURCE}"]' in output) == in_force
    assert (name in output) == in_force
    assert before.items() < files(tmp_path).items()
    run("uninstall", **variables)
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["full"], 1, "full is not an empty folder"),
        (["full/main.tf"], 1, "is not a folder"),
        (["full", "--append"], 1, "main.tf uses: It has a syntax error"),
        (["new", "--state=missing"], 1, "Cannot read the state in missing"),
        ([], 2, "name a FOLDER"),
        (["new", "--check"], 2, "--check writes nothing"),
        (["new", "--json"], 2, "--json needs --check"),
        (["--check", "--state=-", "--state=-"], 2, "only one --state"),
        (["new"], 1, "Set NOMAD_ADDR"),
        (["new", "--type=variable"], 1, "add --with-variables"),
        (["new", "--type=jobs"], 2, "is not one of namespace, node_pool, job,"),
        (["new", "--namespace=a/b"], 2, "letters, digits and dashes"),
        (["new", '--source=a/b"}'], 2, "such as hashicorp/nomad"),
    ],
)
def test_an_export_that_cannot_start_touches_nothing(run, tmp_path, options, status, words):
    put(tmp_path / "full/main.tf", "mine")
    assert words in run("export", *options, status=status)
    assert [path.name for path in tmp_path.rglob("*")] == ["full", "main.tf"]
