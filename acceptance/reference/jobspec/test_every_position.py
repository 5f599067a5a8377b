"""A computed file call in place of each value of the large jobspecs, against Nomad's own command.

With EVERY_POSITION=1, each position is also tried alone in each form, instead of a sample.
"""

import os
import random
from pathlib import Path

import pytest

from nomad_provider.jobspec.hcl.edits import Edit, edited
from nomad_provider.jobspec.hcl.expressions import expressions_in
from nomad_provider.jobspec.hcl.syntax import outline, position

# What a job or group hands down to its tasks, and more durations. Nomad decodes these apart.
INHERITED = """variable "id" {}
job "inherited" {
  meta = { a = "b" }
  vault { role = "job" }
  secret "of_job" {
    provider = "nomad"
    path     = "job"
    config { namespace = "job" }
  }
  task "alone" {
    kill_timeout = "7s"
    env          = { a = "b" }
  }
  group "g" {
    shutdown_delay = "3s"
    vault {
      role = "group"
      env  = false
    }
    secret "of_group" {
      provider = "nomad"
      path     = "group"
      config { namespace = "group" }
    }
    task "t" {
      constraint { distinct_hosts = true }
    }
  }
}
"""
JOBSPECS = {
    "everything": Path(__file__).with_name("everything.nomad.hcl").read_text(),
    "newest": Path(__file__).with_name("newest.nomad.hcl").read_text(),
    "inherited": INHERITED,
}
FORMS = [
    'file("${local.name}N")',
    '"${file("${local.name}N")}${""}"',
    'try(file("${local.name}N"), "swallowed")',
    'try(file("${local.name}-none"), file("${local.name}N"))',
    'can(file("${local.name}N")) ? file("${local.name}N") : "swallowed"',
    'file(file("${local.name}N.path"))',
    'join("", [for f in fileset(".", "${local.name}N") : file(f)])',
    "local.readN",
]
OPTIONS = {"allow_fs": True, "variables": {"id": "j"}}

pytestmark = pytest.mark.parametrize("text", JOBSPECS.values(), ids=JOBSPECS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def positions(text):
    return [e for e in expressions_in(outline(text)) if e.tokens[0].text != "var"]


def with_calls(text, forms):
    """Move the values at some positions to files. `forms` maps a position's number to a call."""
    edits, local_values = [], ['name = lower("VALUE")']
    for number, form in forms.items():
        tokens = positions(text)[number].tokens
        start, end = tokens[0].start, tokens[-1].end
        value, call = text[start:end], form.replace("N", str(number))
        if not value.startswith('"'):
            call, value = f"jsondecode({call})", value.replace("a =", '"a":')
        Path(f"value{number}").write_text(value.strip('"'))
        Path(f"value{number}.path").write_text(f"value{number}")
        if form.startswith("local."):
            local_values.append(f'read{number} = file("${{local.name}}{number}")')
        edits.append(Edit(start, end, call))
    return edited(text, edits, 0, len(text)) + "locals {\n" + "\n".join(local_values) + "\n}\n"


def test_the_job_is_the_one_that_the_cli_makes(plain, by_cli, text):
    rng, numbers = random.Random(0), range(len(positions(text)))
    cases = [{number: rng.choice(FORMS) for number in numbers} for _ in range(2)]
    alone = [{number: form} for number in numbers for form in FORMS]
    cases += alone if os.environ.get("EVERY_POSITION") else rng.sample(alone, 2)
    for forms in cases:
        changed = with_calls(text, forms)
        assert plain(changed, **OPTIONS) == by_cli(changed, id="j"), forms


def test_a_missing_file_is_an_error_everywhere(refused, text):
    for number, expression in enumerate(positions(text)):
        changed = with_calls(text, {number: FORMS[number % 2]})
        Path(f"value{number}").unlink()
        detail = refused(changed, **OPTIONS).detail
        assert detail.startswith(f"input.hcl:{position(text, expression.name.start)[0]},")
        assert f'file("value{number}"): no file exists' in detail
