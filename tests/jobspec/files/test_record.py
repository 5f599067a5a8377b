"""What is kept of the files that a job reads, and what a plan shows of them."""

import hashlib
import shutil

import pytest

from nomad_provider.jobspec.files.calls import calls_outside_task_texts
from nomad_provider.jobspec.files.functions import perform
from nomad_provider.jobspec.files.record import (
    names_changed,
    public_digests,
    record_of,
    short_reads,
)
from nomad_provider.jobspec.hcl.syntax import outline


def record(results):
    return record_of(results, lambda call: "secret" in call)


def digests(results, salt="web"):
    return public_digests(record(results), short_reads(results), salt)


def test_digests_name_each_file_and_hide_a_short_one():
    pin, long = ("file", "pin"), ("file", "long")
    results = {pin: "4711", long: "x" * 2000, ("fileset", ".", "*"): [], ("file", "secret"): ""}
    shown = digests(results)
    assert shown.keys() == {"pin", "long", "fileset(., *)"}
    assert shown["pin"] not in hashlib.sha256(b'"4711"').hexdigest()
    assert shown["pin"] != digests(results, "api")["pin"]
    assert dict(digests(results | {pin: "4712"}).items() - shown.items()).keys() == {"pin"}


def test_a_job_pays_for_one_slow_digest(monkeypatch):
    slow, paid = hashlib.pbkdf2_hmac, []
    monkeypatch.setattr(hashlib, "pbkdf2_hmac", lambda *args: paid.append(args) or slow(*args))
    before = {("file", f"{n}.conf"): str(n) for n in range(100)}
    shown = digests(before)
    assert (len(set(shown.values())), len(paid)) == (100, 1)


def test_a_file_that_is_gone_has_changed(tmp_path):
    (path := tmp_path / "motd").write_text("one")
    files = record({("file", str(path)): "one", ("file", "secret"): ""})
    assert names_changed(files) == []
    path.unlink()
    assert names_changed(files) == [str(path)]


@pytest.mark.parametrize(
    ("function", "argument", "rest", "name"),
    [
        ("abspath", "app.conf", "", "app.conf"),
        ("abspath", ".", "/app.conf", "app.conf"),
        ("abspath", "../shared.conf", "", "../shared.conf"),
        ("pathexpand", "~/shared.conf", "", "~/shared.conf"),
    ],
)
def test_a_record_holds_in_a_copy_of_the_folder(
    tmp_path, monkeypatch, function, argument, rest, name
):
    def read_in(checkout):
        monkeypatch.chdir(tmp_path / checkout / "module")
        monkeypatch.setenv("HOME", str(tmp_path / checkout))
        path = perform((function, argument))
        return {(function, argument): path, ("file", path + rest): perform(("file", path + rest))}

    (tmp_path / "a/module").mkdir(parents=True)
    for file in ("a/module/app.conf", "a/shared.conf"):
        (tmp_path / file).write_text("one")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    files, shown = record(results := read_in("a")), digests(results)
    assert list(shown) == [name]
    assert (digests(read_in("b")), names_changed(files)) == (shown, [])
    for file in ("b/module/app.conf", "b/shared.conf"):
        (tmp_path / file).write_text("two")
    assert names_changed(files) == [name]


def test_a_path_that_was_written_as_absolute_stays_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "app.conf").write_text("one")
    assert list(digests({("file", str(path)): "one"})) == [str(path)]


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        ('task "t" {\ntemplate {\ndata = file("a")\n}\n}', False),
        ('dynamic "template" {\nfor_each = fileset(".", "*")\ncontent {}\n}', False),
        ('task "t" {\nmeta {\na = "${file("a")}"\n}\n}', True),
        ('locals {\na = file("a")\n}', True),
        ('dynamic "group" {\nfor_each = fileset(".", "*")\ncontent {}\n}', True),
    ],
)
def test_where_a_file_can_shape_the_job(text, outside):
    assert calls_outside_task_texts(outline(text)) == outside
