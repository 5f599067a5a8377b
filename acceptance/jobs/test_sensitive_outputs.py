"""Terraform does not pass an argument's sensitivity on to the outputs that repeat its value."""

import json

import pytest

from acceptance.support import Expression
from acceptance.support.jobspecs import idle

SECRET = "hush-hush"


def everywhere(name, value, top=""):
    meta = f'meta = {{ a = "{value}" }}'
    constraint = f'constraint {{\nattribute = "a"\noperator = "!="\nvalue = "{value}"\n}}'
    return idle(name, top=top, job=constraint, group=meta, task=meta)


@pytest.mark.both_clis
def test_no_command_prints_a_meta_or_a_constraints_value(terraform, nomad, name):
    terraform.write('variable "secret" { sensitive = true }')
    template = json.dumps(everywhere(name, "${var.secret}"))
    terraform.declare("resource", "nomad_job", "templated", jobspec=Expression(template))
    terraform.declare(
        "resource",
        "nomad_job",
        "passed",
        jobspec=everywhere(f"{name}-2", "${var.value}", top='variable "value" {}'),
        hcl2={"vars": {"value": Expression("var.secret")}},
    )
    terraform.write('output "count" { value = nomad_job.passed.task_groups[0].count }', "out.tf")

    for version, command in ((1, "apply"), (2, "apply"), (2, "destroy")):
        terraform.environment["TF_VAR_secret"] = f"{SECRET}-{version}"
        output = terraform.run(command, "-auto-approve", "-no-color").succeeded().output
        assert "task_groups" in output
        assert SECRET not in output
        [group] = nomad.get("/v1/job/{}", name)["TaskGroups"]
        assert group["Meta"] == {"a": f"{SECRET}-{version}"}
