"""Text and jobs mean the same after they have been written."""

import json
import random
from pathlib import Path

import pytest

from acceptance.adopting.cluster import parsed, post
from acceptance.support.client import connect
from nomad_provider.commands.export.hcl import Comment, WrittenAttribute, WrittenBlock, document
from nomad_provider.jobspec.comparing.compare import changes_between
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.jobspec.stored.readable import readable_json

PIECES = [*'$$%%{{}~"\\#  \t\r\n\n\n', "${", "%{", "EOT", "for", "null", "a", "é", "日", "😀"]
PIECES += ["\0", "\x1b", "\u2028", "\xa0", "\ufeff", "\U000e0001", "q\u0301"]
JOBSPECS = Path(__file__).parents[1] / "reference" / "jobspec"
SMALL = """variable "id" {}
job "small" {
  id = var.id
  datacenters = ["nowhere"]
  %s
  group "g" {
    %s
    task "t" {
      driver = "docker"
      config { image = "t" }
    }
  }
}"""
ZEROS = """count = 0
restart { attempts = 0 }
reschedule {
  attempts  = 0
  unlimited = false
}
scaling {
  enabled = false
  max     = 0
}"""


def test_any_text_is_read_back_by_terraform_as_it_was(terraform):
    chance = random.Random(13)

    def text(pieces, ending=""):
        return "".join(chance.choices(pieces, k=chance.randrange(12))) + ending

    lines = ["\n", "\n", " ", "\t", "${a}", "%{b}", "$", "%", "{", "EOT", "é", "x", "\\", '"']
    values = {text(PIECES): text(PIECES) for _ in range(300)}
    values |= {f"lines{n}": text(lines, "\n") for n in range(300)}
    comments = [Comment([text(PIECES)]) for _ in range(50)]
    written = document(
        [*comments, WrittenBlock('output "all"', [WrittenAttribute("value", values)])]
    )
    assert written.count("<<-EOT") > 20
    terraform.write(written)
    terraform.run("fmt", "-check", "-diff", "main.tf").succeeded()
    terraform.try_apply().succeeded()
    assert terraform.outputs["all"] == values


@pytest.mark.parametrize(
    "text",
    [
        pytest.param((JOBSPECS / "everything.nomad.hcl").read_text(), id="everything"),
        pytest.param((JOBSPECS / "newest.nomad.hcl").read_text(), id="newest"),
        pytest.param(SMALL % ("update { max_parallel = 0 }", ZEROS), id="zeros"),
        pytest.param(SMALL % ('type = "system"', ""), id="system"),
        pytest.param(SMALL % ('type = "batch"\nperiodic { cron = "0 0 1 1 *" }', ""), id="cron"),
    ],
)
def test_nomad_stores_the_same_job_from_its_readable_json(nomad, name, text):
    def stored(job):
        post(nomad, job)
        document = nomad.get("/v1/job/{}", name)
        nomad.purge_job(name)
        return document

    original = stored(parsed(nomad, text, id=name))
    readable = readable_json(Parser(connect(nomad)), original)
    assert changes_between(stored(json.loads(readable)), original) == []
    for default_or_server_made in ('"Dispatched"', "connect-proxy", "attr.consul.version", "Splay"):
        assert default_or_server_made not in readable
