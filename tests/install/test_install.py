"""A filesystem mirror, and the advice that goes with it. test_commands.py has the command line."""

import os
import sys

import pytest

from nomad_provider import commands
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.install import advice, mirror
from nomad_provider.install.names import EXECUTABLE, HASHICORP_SOURCES, LOCAL_SOURCE, NAME, PLATFORM


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def put(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("platform", "data_home", "folder"),
    [
        ("linux", "", ".local/share/terraform/plugins"),
        ("linux", "relative", ".local/share/terraform/plugins"),
        ("linux", "{home}/data", "data/terraform/plugins"),
        ("darwin", "{home}/data", "Library/Application Support/io.terraform/plugins"),
    ],
)
def test_the_default_mirror_is_one_that_terraform_searches(
    tmp_path, monkeypatch, platform, data_home, folder
):
    monkeypatch.setenv("XDG_DATA_HOME", data_home.format(home=tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        found = mirror.default_folder()
    assert found == tmp_path / folder


def test_an_install_from_the_zip_replaces_an_earlier_one_and_copies_no_stranger(
    tmp_path, monkeypatch
):
    folder = tmp_path / "mirror" / LOCAL_SOURCE / "1.0.0"
    mirror.install(tmp_path / "mirror", [LOCAL_SOURCE], "1.0.0")
    assert names_in(folder) == sorted([f"{PLATFORM}/{NAME}", "receipt", "start"])
    unzipped = ["_internal/lib/a.py", "licenses/python.txt", EXECUTABLE]
    for name in (*unzipped, "holiday.jpg"):
        put(tmp_path / "downloads" / name)
    monkeypatch.setitem(sys._xoptions, "launcher", str(tmp_path / "downloads" / EXECUTABLE))
    mirror.install(tmp_path / "mirror", [LOCAL_SOURCE], "1.0.0")
    assert names_in(folder) == sorted([*(f"{PLATFORM}/{name}" for name in unzipped), "receipt"])
    assert os.access(folder / PLATFORM / EXECUTABLE, os.X_OK)


def test_a_rival_under_one_source_stops_the_install_under_both(tmp_path):
    put(tmp_path / HASHICORP_SOURCES[1] / f"{NAME}_2.6.1_{PLATFORM}.zip")
    before = names_in(tmp_path)
    with pytest.raises(ProviderError, match="There is already a"):
        mirror.install(tmp_path, HASHICORP_SOURCES, "2.6.1")
    assert names_in(tmp_path) == before


def test_without_a_home_folder_nothing_lands_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "nowhere")
    with pytest.raises(ProviderError, match="name a folder with --mirror"):
        mirror.install(mirror.default_folder(), [LOCAL_SOURCE], "1.0.0")
    assert names_in(tmp_path) == []


def test_uninstall_leaves_an_empty_mirror_since_init_fails_without_it(
    tmp_path, monkeypatch, capsys
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", [NAME, *arguments, "--mirror", "~/m"])
        commands.run()
        return capsys.readouterr().out

    assert f'include = ["{LOCAL_SOURCE}"]' in run("install")
    assert 'version = "2.6.1"' in run("install", "--as-hashicorp", "v2.6.1")
    assert run("uninstall").count("Removed ") == 3
    assert list((tmp_path / "m").iterdir()) == []
    assert run("uninstall").startswith("Nothing was installed")


@pytest.mark.parametrize(
    ("file", "variable", "is_read"),
    [
        (".terraform.d/mirror.tfrc.json", {}, True),
        (".terraform.d/mirror.txt", {}, False),
        ("config/opentofu/a.tfrc", {"XDG_CONFIG_HOME": "config"}, True),
        ("own.rc", {"TERRAFORM_CONFIG": "own.rc"}, True),
        (".terraformrc", {"TERRAFORM_CONFIG": "own.rc"}, False),
    ],
)
def test_the_advice_names_the_file_that_hides_the_mirror(
    tmp_path, monkeypatch, file, variable, is_read
):
    put(tmp_path / ".tofurc", "# provider_installation {}\n")
    put(tmp_path / file, '{"provider_installation": {}}')
    for name, value in variable.items():
        monkeypatch.setenv(name, value)
    text = advice.after_install(mirror.default_folder())
    assert (file in text, "filesystem_mirror" in text) == (is_read, is_read)
