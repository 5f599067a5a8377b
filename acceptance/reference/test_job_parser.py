import json
import re

import pytest

JOBSPEC = """variable "note" {}
job "parsed" {
  meta {
    z = var.note
    a = "é"
  }
  task "t" {
    driver = "docker"
    config {
      image = "t"
      args  = [1, 1.5]
    }
  }
}
"""


def test_json_is_what_nomads_own_client_writes(terraform, nomad):
    saved = "\ufeff" + JOBSPEC.replace("\n", "\r\n")
    result = terraform.read("nomad_job_parser", hcl=saved, variables=json.dumps({"note": "<&>"}))
    printed = nomad.cli("job", "run", "-output", "-var=note=<&>", "-", input=JOBSPEC).stdout
    assert f'{{"Job":{result["json"]}}}' == re.sub(r"\s", "", printed)
    assert (result["id"], result["canonicalize"]) == ("parsed", False)


def test_no_variables_are_null_as_in_the_go_provider(terraform):
    assert terraform.read("nomad_job_parser", hcl='job "j" {}')["variables"] is None


def test_errors_point_at_their_argument(terraform):
    terraform.declare("data", "nomad_job_parser", "a", hcl='job "j" {\n  bogus = 1\n}')
    terraform.declare("data", "nomad_job_parser", "b", hcl=JOBSPEC, variables="\nnote = nope")
    group = 'job "j" {\ngroup "g" {\n%s\n}\n}'
    panics, swallowed = 'shutdown_delay = "${nope()}s"', 'vault { role = file("role") }'
    terraform.declare("data", "nomad_job_parser", "c", hcl=group % panics)
    terraform.declare("data", "nomad_job_parser", "d", hcl=group % swallowed)
    terraform.try_plan().failed(
        "input.hcl:2,3-8: Unsupported argument",
        "variables:2: Variables",
        "input.hcl:3,21-25: Call to unknown function",
        "filesystem function disabled",
    )


@pytest.mark.example("data-sources/nomad_job_parser")
def test_example(example):
    terraform = example()
    assert terraform.outputs == {"replicas": 3}
    assert json.loads(terraform.state("data.nomad_job_parser.cache")["json"])["Priority"] == 50
