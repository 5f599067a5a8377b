"""The file functions give what Go's `filepath` and the doublestar library give Nomad's CLI."""

import re

import pytest

from nomad_provider.jobspec.files.functions import Failure, perform
from nomad_provider.jobspec.files.record import files_changed, record_of
from nomad_provider.jobspec.source import MAX_BYTES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in ("a.txt", "b.txt", "c.md", ".hidden", "*.md", "sub/d.txt", "sub/deep/e.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"one\r\ntwo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "sub"))


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*", "*.md .hidden a.txt b.txt c.md"),
        ("?.txt", "a.txt b.txt"),
        ("*/*.txt", "sub/d.txt"),
        ("**/*.txt", "a.txt b.txt sub/d.txt sub/deep/e.txt"),
        ("sub/**", "sub/d.txt sub/deep/e.txt"),
        ("{a,c}.*", "a.txt c.md"),
        ("{sub/{d,x},b}.txt", "b.txt sub/d.txt"),
        ("[b-z].*", "b.txt c.md"),
        ("[^a].txt", "b.txt"),
        ("[!a].txt", "a.txt"),
        ("[z-a].txt", ""),
        (r"\*.md", "*.md"),
        ("missing/*", ""),
    ],
)
def test_fileset(pattern, names):
    assert perform(("fileset", ".", pattern)) == names.split()


def test_fileset_names_files_from_its_folder(tmp_path):
    assert perform(("fileset", f"{tmp_path}/sub/", "**")) == ["d.txt", "deep/e.txt"]


@pytest.mark.parametrize(
    ("function", "path", "value"),
    [
        ("file", "a.txt", "one\r\ntwo"),
        ("file", "~/d.txt", "one\r\ntwo"),
        ("filebase64", "missing/../a.txt", "b25lDQp0d28="),
        ("fileexists", "a.txt", True),
        ("fileexists", "z.txt", False),
        ("basename", "a/b/", "b"),
        ("basename", "//", "/"),
        ("basename", "", "."),
        ("dirname", "a", "."),
        ("dirname", "a/b/", "a/b"),
        ("dirname", "//a/../b/c", "/b"),
        ("pathexpand", "a/../~", "a/../~"),
    ],
)
def test_the_other_functions(function, path, value):
    assert perform((function, path)) == value


def test_abspath_keeps_the_link_by_which_the_user_came(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(tmp_path)
    monkeypatch.setenv("PWD", f"{tmp_path}/link")
    assert perform(("abspath", "x")) == f"{tmp_path}/link/x"
    monkeypatch.setenv("PWD", f"{tmp_path}/sub")  # as after `terraform -chdir`
    assert perform(("abspath", "x")) == f"{tmp_path.resolve()}/x"


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (("file", "z.txt"), "no file exists"),
        (("file", "sub"), "not a regular file"),
        (("fileexists", "sub"), "not a regular file"),
        (("file", "a.txt/x"), "not a directory"),
        (("file", "latin1"), "filebase64 reads any file"),
        (("file", "latin1"), "line 1 is not UTF-8.*Windows-1252"),
        (("file", "wide"), "saved as UTF-16"),
        (("file", "huge"), "more than 16 MiB"),
        (("pathexpand", "~other/x"), "only the current user"),
        *((("fileset", ".", bad), "syntax error") for bad in ("{a", "[a", "[]", "[a-]", "a\\")),
    ],
)
def test_a_failure_has_a_reason(tmp_path, call, reason):
    (tmp_path / "latin1").write_bytes(b"\xe9")
    (tmp_path / "wide").write_text("a", encoding="utf-16")
    with open("huge", "wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    assert re.search(reason, perform(call).reason)


@pytest.mark.parametrize(
    ("call", "edited"),
    [(("file", "a.txt"), "a.txt"), (("file", "new"), "new"), (("fileset", "sub", "*"), "sub/new")],
)
def test_a_record_notices_an_edit_and_holds_no_contents(tmp_path, call, edited):
    record = record_of({call: perform(call)}, lambda _: False)
    assert "two" not in str(record)
    (tmp_path / "b.txt").write_text("another file")
    assert not files_changed(record)
    (tmp_path / edited).write_text("three")
    assert files_changed(record)


def test_a_secret_path_is_not_recorded_and_so_may_always_have_changed():
    record = record_of({("file", "hunter2"): Failure("gone")}, lambda _: True)
    assert "hunter2" not in str(record)
    assert files_changed(record)
