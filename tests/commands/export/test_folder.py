"""Reading a folder that has files, and writing to one."""

import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from nomad_provider.commands.export.existing import read_existing
from nomad_provider.commands.export.folder import File, usable_folder, write
from nomad_provider.diagnostics.errors import ProviderError

MAIN = """\ufeff# resource "nomad_job" "commented" {}
resource nomad_job bare {
  jobspec = <<EOT
resource "nomad_job" "in_a_text" {
EOT
}
data "nomad_job" "read" { job_id = data.nomad_job.other.id }
removed {
  from = nomad_job.gone
}
import {
  to = nomad_job.bare
  id = "bare@default"
}"""
JSON = '{"resource": [{"nomad_job": {"generated": {}}}], "terraform": {"backend": {"local": {}}}}'


def folder_with(tmp_path, files):
    write(tmp_path, [File(*each) for each in files.items()])
    return tmp_path


def test_a_secret_file_that_its_drive_shows_to_others_is_named(tmp_path, monkeypatch):
    files = [File("plain.tf", ""), File("private/secret", "", secret=True)]
    assert write(tmp_path / "disk", files) == []
    assert stat.S_IMODE((tmp_path / "disk/private").stat().st_mode) == 0o700
    touch = Path.touch
    monkeypatch.setattr(Path, "touch", lambda path, *_, **__: touch(path) or path.chmod(0o755))
    assert write(tmp_path / "stick", files) == [tmp_path / "stick/private/secret"]


def test_the_names_that_a_folder_uses(tmp_path):
    files = {
        "main.tf": MAIN.replace("\n", "\r\n"),
        "more.tf.json": JSON,
        "Jobs.tofu": 'resource "nomad_namespace" "a" {}',
        ".#main.tf": "an editor's {",
        "modules/child/main.tf": 'resource "nomad_job" "child" {}',
        "jobs/API.nomad.hcl": "",
    }
    existing = read_existing(folder_with(tmp_path, files))
    assert existing.resources == {"nomad_job.bare", "nomad_job.generated", "nomad_namespace.a"}
    assert existing.mentioned == {"nomad_job.bare", "nomad_job.gone"}
    assert existing.imports == {("nomad_job", '"bare@default"'): "nomad_job.bare"}
    assert (existing.jobspec_stems, existing.has_terraform_block) == ({"api"}, True)
    assert {"main", "more", "jobs"} <= existing.file_stems


@pytest.mark.parametrize(
    ("name", "text", "uses_nomad"),
    [
        ("a.tf", 'terraform {\nrequired_providers {\nnomad = { source = "a/b" }\n}\n}', True),
        ("a.tf.json", '{"terraform": {"required_providers": {"nomad": {}}}}', True),
        ("a.tf", 'provider "nomad" {}', True),
        ("a.tf", 'data "nomad_regions" "a" {}', True),
        ("a.tf", 'terraform {}\nmodule "nomad" {}\nresource "aws_instance" "nomad" {}', False),
    ],
)
def test_whether_a_folder_uses_the_provider(tmp_path, name, text, uses_nomad):
    assert read_existing(folder_with(tmp_path, {name: text})).uses_nomad == uses_nomad


@pytest.mark.parametrize(("name", "text"), [("a.tf", "a {}\nb )"), ("a.tf.json", "{\n,")])
def test_a_file_with_a_syntax_error_is_named(tmp_path, name, text):
    with pytest.raises(ProviderError, match=f"{name} uses: .* line 2"):
        read_existing(folder_with(tmp_path, {name: text}))


def test_a_new_repository_counts_as_empty(tmp_path):
    folder_with(tmp_path, dict.fromkeys([".git/HEAD", ".gitignore", "README.md", "LICENSE"], ""))
    with usable_folder(tmp_path):
        write(tmp_path, [File("readme.tf", "")])
    with pytest.raises(ProviderError, match="--append"), usable_folder(tmp_path):
        pass


@pytest.mark.parametrize("folder", [".", "new/module"])
def test_a_write_that_fails_leaves_the_folder_as_it_was(tmp_path, folder):
    files = [File("a.tf", ""), File("jobs/b", ""), File("a.tf/impossible", "")]
    with pytest.raises(NotADirectoryError), usable_folder(tmp_path / folder):
        write(tmp_path / folder, files)
    assert not list(tmp_path.iterdir())


def test_a_file_that_has_appeared_is_neither_overwritten_nor_removed(tmp_path):
    folder_with(tmp_path, {"jobs/mine": "mine"})
    with pytest.raises(FileExistsError), usable_folder(tmp_path, append=True):
        write(tmp_path, [File("a.tf", ""), File("jobs/b", ""), File("jobs/mine", "")])
    assert [(p.name, p.read_text()) for p in tmp_path.rglob("*") if p.is_file()] == [("mine",) * 2]


INTERRUPTED = """
import signal, sys
from pathlib import Path
from nomad_provider.commands.export.folder import File, usable_folder, write
from nomad_provider.commands.export.folder import Interrupts

def files():
    yield File("a.tf", "")
    signal.raise_signal(number)
    signal.raise_signal(number)
    yield File("jobs/b", "")

number, folder = int(sys.argv[1]), Path("module")
signal.signal(number, getattr(signal, sys.argv[2]))
interrupts = Interrupts()
with usable_folder(folder):
    write(folder, interrupts.only_between(files()))
"""


@pytest.mark.parametrize(
    ("number", "inherited", "left"),
    [
        (signal.SIGHUP, "SIG_DFL", []),
        (signal.SIGTERM, "SIG_DFL", []),
        (signal.SIGHUP, "SIG_IGN", ["a.tf", "b", "jobs", "module"]),  # as under nohup
    ],
)
def test_a_signal_leaves_all_or_nothing(tmp_path, number, inherited, left):
    script = f"import sys; sys.path[:0] = {sys.path}\n{INTERRUPTED}"
    command = [sys.executable, "-c", script, str(int(number)), inherited]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ("KeyboardInterrupt" in done.stderr) == (not left)
    assert sorted(path.name for path in tmp_path.rglob("*")) == left


def test_secret_values_get_a_folder_of_their_own(tmp_path):
    assert read_existing(folder_with(tmp_path, {"Private/mine": ""})).private == "private_2"


@pytest.mark.parametrize(
    ("text", "may_manage"),
    [
        ('resource "nomad_job" "a" {}', True),
        ('module "a" {}', True),
        ('resource "nomad_job" "a" {}\nimport {\nto = nomad_job.a\nid = "a"\n}', False),
        ('resource "aws_instance" "a" {}', False),
    ],
)
def test_whether_only_a_state_can_tell_what_a_folder_manages(tmp_path, text, may_manage):
    assert read_existing(folder_with(tmp_path, {"a.tf": text})).may_manage_objects == may_manage


def test_a_file_in_another_encoding_is_named(tmp_path):
    (tmp_path / "a.tf").write_text('provider "nomad" {}', encoding="utf-16")
    with pytest.raises(ProviderError, match=r"a\.tf uses: .*UTF-16"):
        read_existing(tmp_path)
