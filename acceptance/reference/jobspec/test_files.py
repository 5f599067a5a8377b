import json
import random

import pytest

from nomad_provider.jobspec.files.record import files_changed

CONTENT = '\ufeffline\r\n"${x}" %{ y } $${z} \\n é\x00\x0c'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    files = {"a.txt": CONTENT, "b.txt": "bee", "name": "b.txt", ".hidden": "", "x[1].md": ""}
    for name, content in (files | {"d/c.txt": "sea", "d/e/f.yml": "k: v", "é.txt": "e"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    (tmp_path / "binary").write_bytes(b"\xff\x00")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "d"))
    return tmp_path


def jobspec(*expressions, head=""):
    meta = "".join(f"    m{n} = jsonencode({e})\n" for n, e in enumerate(expressions))
    return f'{head}job "j" {{\n  meta {{\n{meta}  }}\n}}\n'


@pytest.fixture
def check(plain, by_cli):
    def agrees_with_the_cli(text):
        job, expected = plain(text, allow_fs=True), by_cli(text)
        assert (job["Meta"], job["TaskGroups"]) == (expected["Meta"], expected["TaskGroups"])

    return agrees_with_the_cli


@pytest.mark.core
def test_every_function(check):
    paths = ["", ".", "/", "//a//", "a/b/", "a/../..", "/a/b.c", "~", "~/x/../y", "a~"]
    patterns = ["*", "**", "**/*.txt", "d/**/*", "?.txt", "[a-b].*", "[^a].txt", "{a,b}.txt"]
    patterns += ["x\\\\[1\\\\].md", "none", "../*.txt", "d/e", "[!a].txt", "[^!].txt"]
    patterns += [
        "[a\\\\-c].txt",
        "[b-a].txt",
        "[^].txt",
        "{a\\\\,b,b}.txt",
        "[{a].txt",
        "d/**",
        "d**",
    ]
    check(
        jobspec(
            *(
                f'{f}("{p}")'
                for f in ("abspath", "basename", "dirname", "pathexpand")
                for p in paths
            ),
            *(f'fileset("{root}", "{pattern}")' for root in (".", "d/") for pattern in patterns),
            *(f'{f}("{p}")' for f in ("file", "filebase64") for p in ("a.txt", "~/c.txt", "é.txt")),
            'filebase64("binary")',
            'fileexists("none/../a.txt")',
            'fileexists("none")',
            '{for k, v in fileset(".", "?.txt") : k => file(v)}',
        )
    )


def test_choices_may_nest_and_span_folders(check):  # in Nomad 1.6's own command they may not
    check(jobspec('fileset(".", "*.{md,t{x,y}t}")', 'fileset(".", "{a,d/c}.txt")'))


def test_arguments_are_evaluated_by_nomad(check):
    head = """variable "dir" { default = "d" }
locals {
  loud  = upper(local.text)
  twice = "${local.loud}${local.loud}"
  other = local.twice
}
locals {
  text = file("${var.dir}/c.txt")
  next = try(file(local.path), "swallowed")
}
"""
    check(
        jobspec(
            "local.other",
            'file(file("name"))',
            'file(["b.txt"]...)',
            'file /* c */ (\n"b.txt", # c\n)',
            'fileexists("none") ? file("none") : "absent"',
            'try(file("none"), file("${var.dir}/none"), file("${var.dir}/c.txt"))',
            '[for f in ["none", "b.txt", "binary"] : [can(file(f)), try(file(f), "")]]',
            'try([for f in ["b.txt"] : try(jsondecode(file(f)), file(file(lower("NAME"))))], 0)',
            'try(yamldecode(file("${var.dir}/e/f.yml")).k, "swallowed")',
            head=head.replace("local.path", '"${var.dir}/e/f.yml"'),
        )
    )


def test_calls_in_blocks_of_every_kind(check):
    check("""job "j" {
  task "t" {
    config {
      first = try(file(lower("NONE")), "")
      args  = [for f in ["none", "nothing", "name", "d/c.txt"] : try(file(f), "-")]
    }
    dynamic "template" {
      for_each = fileset(".", "?.txt")
      content {
        destination = basename(template.value)
        data        = <<-EOT
          %{ if fileexists(template.value) ~} ${file(template.value)} %{~ endif } ${attr.cpu.arch}
        EOT
      }
    }
  }
}""")


def test_fallbacks_in_and_around_dynamic_blocks(check):
    check("""job "j" {
  dynamic "task" {
    for_each = { first = "none", second = "b", third = "nothing", fourth = "d/c" }
    labels   = [try(file("${task.value}.txt"), task.key)]
    content {
      config {
        text = try(file("${task.value}.txt"), "none ${attr.cpu.arch}")
        mount { source = try(file("d/${task.key}"), file(task.value), "neither") }
      }
      dynamic "service" {
        for_each = try(fileset(dirname(task.value), "?.txt"), [])
        iterator = each
        content { name = try(file("d/${each.key}"), basename(each.value)) }
      }
    }
  }
  task "around" {
    config {
      text = try(file(lower("NONE")), file(lower("NAME")))
      dynamic "mount" {
        for_each = []
        content { source = try(file("${mount.value}.txt"), file(lower("D/E/F.YML")), "swallowed") }
      }
    }
  }
}""")


def test_locals_that_are_chosen_by_name(check):
    head = """locals {
  a = file(lower("NAME"))
  b = file(local["a"])
  c = basename(local[lower("B")])
  d = dirname("${local.c}/x")
}
"""
    check(jobspec("local.d", head=head))


def test_the_working_directory_keeps_its_symbolic_link(check, folder, monkeypatch):
    (folder / "link").symlink_to("d/e")
    monkeypatch.chdir("link")
    for pwd in (folder / "link", folder, "link"):
        monkeypatch.setenv("PWD", str(pwd))
        check(jobspec('abspath("x")', 'abspath("../x")', 'file("../c.txt")'))


@pytest.mark.parametrize("pattern", ["[a", "[].txt", "[a-].txt", "{a"])
def test_a_malformed_pattern_is_an_error(refused, by_cli, pattern):
    text = jobspec(f'fileset(".", "{pattern}")')
    assert by_cli(text) is None
    assert "syntax error" in refused(text, allow_fs=True).detail


@pytest.mark.parametrize(
    ("role", "allow_fs", "message"),
    [
        ('file("b.txt")', False, "hcl2.allow_fs"),
        ('file("none")', True, 'input.hcl:3,20: file("none"): no file exists'),
        ('try(file("none"), file("nothing"))', True, "no file exists"),
        ("file(local.typo)", True, "input.hcl:3,30-35: Unsupported attribute"),
    ],
)
def test_a_failure_that_nomad_would_discard_is_an_error(refused, role, allow_fs, message):
    text = f'job "j" {{\n  group "g" {{\n    vault {{ role = {role} }}\n    task "t" {{}}\n  }}\n}}'
    assert message in refused(text, allow_fs=allow_fs).detail


def test_a_path_that_is_new_each_time_is_an_error(refused):
    assert "new arguments each time" in refused(jobspec("basename(uuidv4())"), allow_fs=True).detail


def random_expression(rng, depth):
    """Return a string expression in which real calls hide among things that look like them."""
    if not depth:
        return rng.choice(['file("b.txt")', 'basename ("x/y")', '"file(\\"none\\")"', "local.file"])
    inner = random_expression(rng, depth - 1)
    noise = "".join(
        rng.choices(["$${file(0)}", "%%{", "$ ", "% ", "#", "//", "/*", "}", "'", "file(0)"], k=2)
    )
    return rng.choice(
        [
            f'"{noise}\\"${{{inner}}}\\\\"',
            f'"%{{ if true }}${{~ {inner} ~}}%{{ endif }}{noise}"',
            f'(<<E{depth}\n"{noise}\\\nE{depth}x\n${{{inner}}}E{depth}\n  E{depth} \n)',
            f'(/* file("none") " */ {inner} # file("none") ${{\n)',
            f'{{ file = {inner}, b = "}}" }}.file',
            f'try(file("none"), {inner})',
            f"[for file in [{inner}] : file][0]",
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_the_scanner_finds_exactly_the_real_calls(check, seed):
    rng = random.Random(seed)
    expressions = [random_expression(rng, rng.randrange(5)) for _ in range(150)]
    check(jobspec(*expressions, head='locals { file = "f" }\n'))


@pytest.mark.parametrize(
    ("head", "expression"),
    [
        ("", 'file("b.txt")'),
        ("", 'try(basename("a/b"), "fallback")'),
        ('locals {\na = file("b.txt")\nb = local.a\nc = local.b\n}\n', "local.c"),
    ],
)
def test_calls_need_allow_fs(refused, head, expression):
    assert "hcl2.allow_fs" in refused(jobspec(expression, head=head)).detail


def test_a_call_that_is_never_made_needs_nothing(parsed):
    assert parsed(jobspec('false ? file("b.txt") : "no"')).job["Meta"] == {"m0": '"no"'}


@pytest.mark.parametrize(
    ("path", "reason"),
    [("none", "no file exists"), ("d", "not a regular file"), ("binary", "filebase64 reads any")],
)
def test_an_unreadable_file_is_named(refused, path, reason):
    head = f'locals {{\na = file(lower("{path}"))\nb = local.a\nc = local.b\n}}\n'
    detail = refused(jobspec("local.c", head=head), allow_fs=True).detail
    assert detail.startswith(f'input.hcl:2,5: file("{path}"): ')
    assert reason in detail


def test_errors_keep_their_columns(refused):
    text = jobspec('[file("b.txt"), file(file("name")), nope(1)]')
    harmless = refused(text.replace("file(", "sha1(")).detail
    assert harmless.startswith("input.hcl:3,57-61: Call to unknown function")
    assert refused(text, allow_fs=True).detail.split(";")[0] == harmless.split(";")[0]


@pytest.mark.parametrize("touched", ["b.txt", "optional", "d/new.txt"])
def test_the_record_notices_changes(parsed, folder, touched):
    text = jobspec('file("b.txt")', 'try(file("optional"), "")', 'fileset("d", "*.txt")')
    record = json.dumps(parsed(text, allow_fs=True).files)
    assert "bee" not in record.replace(json.loads(record)[0][1], "")
    (folder / "a.txt").write_text("not read")
    assert not files_changed(json.loads(record))
    (folder / touched).write_text("new")
    assert files_changed(json.loads(record))


def test_a_path_made_from_a_secret_is_neither_recorded_nor_shown(parsed, refused):
    text = jobspec("file(var.path)", head='variable "path" {}\n')
    record = parsed(text, allow_fs=True, secret_variables={"path": "b.txt"}).files
    assert "b.txt" not in json.dumps(record)
    assert files_changed(record)
    assert "planted" not in str(refused(text, allow_fs=True, secret_variables={"path": "planted"}))
