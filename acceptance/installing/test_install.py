"""From a wheel, a git URL and the zip to a working plan, as the installing guide says."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions

import pytest

from acceptance.support import CREATE
from acceptance.support.jobspecs import idle
from acceptance.support.programs import pinned
from acceptance.support.user import LOCK, READ_POOL, assert_reads_nomad, init, printed_block
from nomad_provider import __version__
from nomad_provider.install.names import NAME, PLATFORM
from tools import ROOT, mirror
from tools.dev_agent import clean_environment
from tools.programs import package

PINS = ROOT / "requirements" / "runtime.txt"


def run(*command):
    path = f"{pinned('git').parent}:{os.environ['PATH']}"  # pip looks for git there
    subprocess.run(command, check=True, env=clean_environment(PATH=path))


def pip_install(environment, *arguments):
    """Make a new environment, and return the provider's command in it."""
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = (sys.executable, "-m", "pip", "--python", environment / "bin" / "python")
    run(*pip, "install", "--quiet", "--no-compile", *arguments)
    return environment / "bin" / NAME


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = ("wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", folder)
    run(sys.executable, "-m", "pip", *build, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel):
    return pip_install(wheel.with_name("an environment"), "--constraint", PINS, wheel)


@pytest.mark.parametrize("version", os.environ.get("PYTHON_VERSIONS", "this").split())
def test_wheel_runs_a_job_on_python(version, request, wheel, user, tmp_path, name):
    """`make test-pythons` names versions, and each gets the libraries that pip would choose."""
    if version == "this":
        command = request.getfixturevalue("from_wheel")
    else:
        run(package("python", version) / "bin" / "python", "-m", "venv", tmp_path / "environment")
        command = tmp_path / "environment" / "bin" / NAME
        run(command.with_name("pip"), "install", "--quiet", "--no-compile", wheel)
    workspace = user.workspace(
        "terraform", printed_block("terraform", user.run(command, "install"))
    )
    workspace.write("from a file", "text")
    text = idle(
        name,
        top='# A comment.\nvariable "word" {}\nvariable "numbers" { type = list(number) }',
        job='meta {\nall = "${var.word}, ${var.numbers[1]}, ${file("text")}"\n}',
    )
    hcl2 = {"allow_fs": True, "vars": {"word": "é", "numbers": "[1, 2]"}}
    workspace.declare("resource", "nomad_job", "this", jobspec=text, hcl2=hcl2)
    init(workspace).succeeded()
    workspace.apply({"nomad_job.this": CREATE})
    assert user.agent.get("/v1/job/{}", name)["Meta"] == {"all": "é, 2, from a file"}
    workspace.destroy()


def test_wheel_depends_on_all_that_the_zip_bundles(from_wheel):
    folders = list(from_wheel.parent.parent.glob("lib/*/site-packages"))
    installed = {package.name.lower() for package in distributions(path=folders)}
    installed.remove("regex")  # python-hcl2 needs it, but the zip has only that package's grammar
    assert installed == {NAME, *re.findall(r"^(\S+)==", PINS.read_text().lower(), re.MULTILINE)}


@pytest.mark.both_clis
def test_wheel_installs_and_uninstalls(user, from_wheel, cli_name):
    output = user.run(from_wheel, "install")
    workspace = user.workspace(cli_name, printed_block("terraform", output) + READ_POOL)
    # The working directory must not be on the provider's import path.
    workspace.write("raise SystemExit('shadowed')", "grpc.py")
    init(workspace).succeeded()
    assert_reads_nomad(workspace)
    user.run(from_wheel, "uninstall")
    assert not list(user.home.rglob("nomad"))


@pytest.mark.slow
def test_git_url_installs_and_shares_a_lock_file(user, from_wheel, tmp_path):
    del user.environment["XDG_DATA_HOME"]
    configuration = printed_block("terraform", user.run(from_wheel, "install")) + READ_POOL
    first = user.workspace("terraform", configuration)
    init(first).succeeded()

    repository = tmp_path / "repository"
    for folder in ("provider", "schemas"):
        shutil.copytree(ROOT / folder, repository / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore", *ROOT.glob("LICEN[CS]E*")):
        shutil.copy(ROOT / file, repository)
    git = (pinned("git"), "-C", repository, "-c", "user.name=Test", "-c", "user.email=t@invalid")
    for step in (("init",), ("add", "."), ("commit", "--message", "Working tree")):
        user.run(*git, *step)
    user.run(pip_install(tmp_path / "environment", f"git+{repository.as_uri()}"), "install")

    second = user.workspace("terraform", configuration)
    shutil.copy(first.folder / LOCK, second.folder)
    init(second, "-lockfile=readonly").succeeded()
    assert_reads_nomad(second)
    shutil.rmtree(tmp_path / "environment")
    assert "python is gone" in " ".join(second.run("validate", "-no-color").output.split())


@pytest.mark.both_clis
def test_standing_in_replaces_a_locked_provider(user, from_wheel, cli_name):
    # A configuration with no required_providers at all means hashicorp/nomad.
    workspace = user.workspace(cli_name, READ_POOL)
    # `init` unpacks a zip into the workspace, as it does a download from a registry.
    elsewhere = workspace.folder / "terraform.d/plugins" / workspace.host / "hashicorp/nomad"
    elsewhere.mkdir(parents=True)
    with zipfile.ZipFile(elsewhere / f"{NAME}_2.5.2_{PLATFORM}.zip", "w") as other_build:
        script = zipfile.ZipInfo(NAME)
        script.external_attr = 0o755 << 16
        # OpenTofu can miss the line of a program that exits at once.
        other_build.writestr(script, "#!/bin/sh\necho the-other-build\nexec sleep 5\n")
    init(workspace).succeeded()
    shutil.rmtree(elsewhere)

    output = user.run(from_wheel, "install", "--as-hashicorp", "2.5.2")
    init(workspace).succeeded()
    assert "the-other-build" in workspace.run("validate", "-no-color").output

    assert f"block from {LOCK}" in output
    lock = (workspace.folder / LOCK).read_text()
    workspace.write(lock.replace(printed_block('provider ".*/nomad"', lock), ""), LOCK)
    init(workspace).succeeded()
    assert_reads_nomad(workspace)


@pytest.mark.both_clis
def test_zip_installs_under_explicit_cli_settings(user, cli_name, tmp_path):
    downloads, settings = tmp_path / "downloads", user.home / ".terraformrc"
    mirror.unpack(downloads)
    (executable,) = downloads.glob(f"{NAME}_v*")
    zipped = {path.relative_to(downloads) for path in downloads.rglob("*")}
    (downloads / "unrelated.txt").touch()
    original = b"provider_installation {\r\n  direct {}\r\n}\r\n"
    settings.write_bytes(original)
    output = user.run(executable, "install")
    assert settings.read_bytes() == original
    assert str(settings) in output
    shutil.rmtree(downloads)
    (installed,) = user.home.rglob(f"nomad/{__version__}/{PLATFORM}")
    assert {path.relative_to(installed) for path in installed.rglob("*")} == zipped

    settings.write_text(printed_block("provider_installation", output))
    workspace = user.workspace(cli_name, printed_block("terraform", output) + READ_POOL)
    init(workspace).succeeded()
    assert_reads_nomad(workspace)
    user.run(installed / executable.name, "uninstall")
    assert not list(user.home.rglob("nomad"))
