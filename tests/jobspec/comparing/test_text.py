import json

import pytest

from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.jobspec.source import clean

JOB = """job "web" {
  type        = "service"
  datacenters = ["a", "b"]
  meta        = { x = 1, y = "two" }

  group "web" {
    count = 1 + 2
    constraint { attribute = meta["rack"] }
    task "one" {
      env { NOTE = "a  b # not a comment" }
      template {
        data = <<EOT
  kept as is // too
EOT
      }
    }
    task "two" {}
  }
}
"""


def test_clean_removes_a_byte_order_mark_and_carriage_returns():
    assert clean("\ufeff" + JOB.replace("\n", "\r\n")) == JOB


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ('job "web" {', '\ufeff# A comment\n\njob /* "x" */ web { // another'),
        ("    count = 1 + 2", "\tcount=1+2  "),
        ('["a", "b"]', '[\n"a", # first\n"b"\n]'),
        ('{ x = 1, y = "two" }', '{\ny = "two"\nx = 1,\n}'),
        (
            'type        = "service"\n  datacenters = ["a", "b"]',
            'datacenters=["a","b"]\ntype="service"',
        ),
        ('{ attribute = meta["rack"] }', '{\nattribute = meta["rack"]\n}'),
        ('task "two" {}', 'task "two" {\n\n}'),
    ],
)
def test_layout_does_not_count(old, new):
    assert old in JOB
    assert same_text(JOB, JOB.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a  b", "a b"),
        ("# not a comment", "# NOT a comment"),
        ("  kept", "kept"),
        ("// too", "// also"),
        ('["a", "b"]', '["b", "a"]'),
        ("x = 1", 'x = "1"'),
        ('meta["rack"]', 'meta[ "rack" ]'),
        ('    task "two" {}\n', ""),
        ("1 + 2", "1 +\n2"),
        ("count = 1 + 2", "count = 1 + 2\ncount = 1 + 2"),
        ('{ attribute = meta["rack"] }', '{ attribute = meta["rack"]\n}'),
        ("x = 1,", "x = 1,,"),
        ('task "two" {}', 'task "two" {} /* unclosed'),
    ],
)
def test_content_and_mistakes_count(old, new):
    assert old in JOB
    assert not same_text(JOB, JOB.replace(old, new))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ('task "a" {}\ntask "b" {}', 'task "b" {}\ntask "a" {}'),
        ('m = { a = 1, "a" = 2 }', 'm = { "a" = 2, a = 1 }'),
        ("m = { (x) = 1, (y) = 2 }", "m = { (y) = 2, (x) = 1 }"),
        ("n = a-b", "n = a - b"),
        ('n = "${attr.cpu.arch}"', 'n = "${ attr.cpu.arch }"'),
        ('{"ID": "a", "Meta": {"k": "v"}}', '{"ID": "a", "Meta": {"K": "v"}}'),
        ('{"ID": "a", "New": 1}', '{"ID": "a", "New": true}'),
        (
            '{"job": {"j": {"task": {"a": {}, "b": {}}}}}',
            '{"job": {"j": {"task": {"b": {}, "a": {}}}}}',
        ),
        ("n = " + "[" * 5000, "n =  " + "[" * 5000),
    ],
    ids=range(9),
)
def test_lookalikes_are_not_the_same(a, b):
    assert not same_text(a, b)


def test_json_layout_does_not_count():
    job = {"ID": "web", "TaskGroups": [{"Name": "web", "Count": 2}]}
    assert same_text(json.dumps(job), json.dumps({"Job": job}, indent="\t", sort_keys=True))
