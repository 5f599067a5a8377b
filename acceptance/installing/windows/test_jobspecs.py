"""A team that shares one state between Windows and Linux."""

import json

import pytest

from acceptance.support import CREATE, UPDATE, Expression
from acceptance.support.jobspecs import idle
from acceptance.support.workspace import Workspace
from tools import mirror

pytestmark = pytest.mark.core

PERFORM_EACH = """
import json
from nomad_provider.jobspec.files.functions import perform
print(json.dumps([perform(tuple(call)) for call in json.load(open("calls.json"))]))
"""
TEMPLATES = """
dynamic "template" {
  for_each = fileset("conf", "**/*.txt")
  content {
    destination = "local/${template.value}"
    data        = file("${dirname("conf/${template.value}")}/${basename(template.value)}")
  }
}
template {
  destination = replace(dirname("local/bin/run.bat/x"), "\\\\", "/")
  data        = base64decode(filebase64(abspath("run.bat")))
}
template {
  destination = "local/inline"
  data        = <<EOT
${var.greeting}
and more
EOT
}
"""


def test_the_file_functions_give_what_nomads_cli_gives_on_windows(wine):
    folder = wine.drive_c / "repo"
    texts = {"a.txt": "1\r\n2\r\n", "sub/b.txt": "1\r\n2\n", "sub/deep/c.txt": ""}
    for file, text in texts.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(text.encode())
    below = ["b.txt", "deep/c.txt"]
    expected = {
        ("fileset", ".", "**/*.txt"): list(texts),
        ("fileset", "C:/repo/sub", "**"): below,
        ("fileset", "C:\\repo\\sub\\", "**"): below,
        ("fileset", "/repo/sub", "**"): below,
        ("fileset", "C:/", "repo/*.txt"): ["repo/a.txt"],
        ("fileset", ".", "sub\\*.txt"): ["sub/b.txt"],
        ("fileset", "sub", "../{a,z}.txt"): ["../a.txt"],
        ("abspath", "sub\\..\\x"): "C:/repo/x",
        ("abspath", "/x"): "C:/x",
        ("abspath", ""): "C:/repo",
        ("basename", "C:\\a\\b\\"): "b",
        ("basename", "a/b\\c"): "c",
        ("basename", "C:/"): "\\",
        ("dirname", "a/b/c"): "a\\b",
        ("dirname", "C:/a"): "C:\\",
        ("dirname", "a"): ".",
        ("pathexpand", "~\\x/y"): "C:\\repo\\sub\\x\\y",
        ("fileexists", "~/b.txt"): True,
        ("fileexists", "C:\\repo\\none"): False,
        ("filebase64", "a.txt"): "MQ0KMg0K",
        ("file", "sub\\b.txt"): "1\r\n2\n",
        # Here Nomad's CLI would keep the line ends that Git has changed.
        ("file", "C:/repo/a.txt"): "1\n2\n",
    }
    (folder / "calls.json").write_text(json.dumps(list(expected)))
    script = f"import os; os.environ['HOME'] = 'C:/repo/sub'\n{PERFORM_EACH}"
    results = json.loads(wine.python(script, cwd=folder))
    assert dict(zip(expected, results, strict=True)) == expected


def test_neither_system_sees_a_difference_after_the_other_has_applied(
    terraform, nomad, name, tmp_path
):
    windows = terraform
    (tmp_path / "linux").mkdir()
    configuration = mirror.make_mirror(tmp_path / "mirror", fill=mirror.write_source_launcher)
    linux = Workspace(tmp_path / "linux", windows.cli, nomad, configuration)
    linux.write((windows.folder / "required.tf").read_text(), "required.tf")
    linux.run("init", "-no-color").succeeded()
    files = {
        "job.hcl": idle(name, top='variable "greeting" {}', task=TEMPLATES),
        "job.vars": "greeting = <<EOT\nhello\nthere\nEOT\n",
        "conf/a.txt": "one\ntwo\n",
        "conf/deep/b.txt": "three\nfour\n",
    }

    def check_out(edits):
        for workspace, line_end in ((linux, "\n"), (windows, "\r\n")):
            (workspace.folder / "conf/deep").mkdir(parents=True, exist_ok=True)
            for file, text in (files | edits).items():
                workspace.write(text.replace("\n", line_end), file)
            workspace.write("committed with\r\n", "run.bat")
            hcl2 = {"allow_fs": True, "var_files": [Expression('file("job.vars")')]}
            text = Expression('file("job.hcl")')
            workspace.declare("resource", "nomad_job", "this", jobspec=text, hcl2=hcl2)

    def apply(action, by, then_plan):
        by.apply({"nomad_job.this": action})
        then_plan.state_file.write_bytes(by.state_file.read_bytes())
        run = then_plan.plan()
        assert (run.actions, run.warnings) == ({}, "")
        (task,) = nomad.get("/v1/job/{}", name)["TaskGroups"][0]["Tasks"]
        templates = {each["DestPath"]: each["EmbeddedTmpl"] for each in task["Templates"]}
        return templates, by.state("nomad_job.this")["file_digests"]

    check_out({})
    first = apply(CREATE, by=windows, then_plan=linux)
    assert first[0]["local/deep/b.txt"] == "three\nfour\n"
    assert first[0]["local/bin/run.bat"] == "committed with\r\n"
    check_out({"conf/a.txt": "edited\n"})
    apply(UPDATE, by=linux, then_plan=windows)
    check_out({})
    assert apply(UPDATE, by=linux, then_plan=windows) == first
