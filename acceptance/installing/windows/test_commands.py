"""`install`, `uninstall` and `export`, run by the .exe."""

import json
import shutil
import stat

import pytest

from acceptance.installing.packaging import ports
from acceptance.installing.windows.wine import SECONDS, TARGET
from acceptance.support.jobspecs import idle
from acceptance.support.user import printed_block
from nomad_provider import __version__
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE

pytestmark = pytest.mark.core


@pytest.fixture
def app_data(wine):
    folder = wine.drive_c / "users/Zoë B/AppData/Roaming"
    folder.mkdir(parents=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def run(wine, app_data):
    def as_that_user(*arguments, program=wine.executable, **options):
        # Wine sets APPDATA itself, whatever the caller's environment holds.
        script = wine.drive_c / "as-user.bat"
        script.write_text('@set "APPDATA=%CHOSEN%"\n@%*\n')
        command = (wine.path(program), *arguments)
        return wine.run(*command, program=script, CHOSEN=wine.path(app_data), **options)

    return as_that_user


def files_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}


def test_install_and_uninstall(wine, run, app_data):
    mirror = app_data / "HashiCorp/Terraform/plugins"
    assert f"in {wine.path(mirror)}." in run("install")
    package = mirror / LOCAL_SOURCE / __version__ / TARGET.name
    assert files_in(package) == files_in(wine.unpacked)
    installed = package / TARGET.executable

    # Windows cannot delete a program that runs, and a refusal must leave it whole.
    identity = ports.cli_identity()
    with ports.launched(wine.command(installed), identity[0]) as (parent, line):
        assert "must also not be in use" in run("install", status=1)
        assert "must also not be in use" in run("uninstall", program=installed, status=1)
        assert files_in(package) == files_in(wine.unpacked)
        assert ports.is_served(ports.announced_port(line), identity)
        parent.kill()
        parent.communicate(timeout=SECONDS)  # the pipe closes when the provider has gone

    (app_data / "terraform.rc").write_bytes(b"provider_installation {\r\n  direct {}\r\n}\r\n")
    output = run("install", "--as-hashicorp", "2.6.1")
    assert wine.path(app_data / "terraform.rc") in output
    path = json.dumps(wine.path(mirror), ensure_ascii=False)
    assert f"path    = {path}" in printed_block("provider_installation", output)
    assert run("uninstall").count("Removed ") == 3
    assert list(mirror.iterdir()) == []


def test_a_build_that_would_hide_ours_is_reported(wine, run, app_data):
    rival = app_data / "terraform.d/plugins" / HASHICORP_SOURCES[0] / "2.6.1" / TARGET.name
    rival.mkdir(parents=True)
    (rival / "terraform-provider-nomad.exe").touch()
    assert f"Move {wine.path(rival)}" in run("install", "--as-hashicorp", "2.6.1", status=1)


def test_without_the_zips_launcher_install_asks_for_the_zip(wine):
    script = "from nomad_provider.cli import main; main()"
    assert "Download the zip for windows_amd64" in wine.python(script, "install", status=1)


@pytest.mark.both_clis
def test_an_export_plans_only_imports_and_keeps_its_secrets(wine, terraform, nomad, name):
    nomad.put("/v1/namespace/{}", name, body={"Name": name})
    for job in ("nul", "web", "Web"):
        nomad.run_job(idle(job, job=f'namespace = "{name}"\nmeta {{\nowner = "Zoë"\n}}'))
    nomad.put("/v1/var/db", body={"Items": {"password": "sésame"}}, namespace=name)
    output = wine.run(
        *("export", "my module", "--namespace", name, "--with-variables"),
        *("--source", "hashicorp/nomad"),
        cwd=terraform.folder,
        NOMAD_ADDR=nomad.address,
        NOMAD_TOKEN=nomad.token,
    )
    assert '  cd "my module"\n' in output
    assert "not private" not in output
    module = terraform.folder / "my module"
    assert not any(b"\r" in (module / file).read_bytes() for file in files_in(module))
    # Wine turns an access list into a mode, and counts the user's group as the user.
    assert not (module / "private").stat().st_mode & stat.S_IROTH

    (terraform.folder / "required.tf").unlink()
    shutil.copytree(module, terraform.folder, dirs_exist_ok=True)
    assert "5 to import, 0 to add, 0 to change, 0 to destroy" in terraform.plan().output
