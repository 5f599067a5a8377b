import re

import pytest

from acceptance.support import UPDATE
from acceptance.support.jobspecs import NOWHERE, env, idle, jobspec


def test_a_changed_job_is_explained_without_values(jobs, terraform, nomad):
    changes = {
        "restart": ({}, {"task": env("hush")}),
        "inplace": ({"count": 2}, {"count": 2, "update": "max_parallel = 3"}),
        "canary": ({"update": "canary = 1"}, {"update": "canary = 1", "task": env("hush")}),
        "large": ({}, {"memory": 999_999}),
        "nowhere": ({}, {"group": NOWHERE}),
    }
    for key, (before, _) in changes.items():
        jobs.declare(key, jobspec(jobs.id(key), **before), detach=False)
    assert jobs.create().warnings == ""
    for key, (_, after) in changes.items():
        jobs.change(key, jobspec=jobspec(jobs.id(key), **after))
    updates = dict.fromkeys(changes, UPDATE)

    told = jobs.plan(**updates).warnings
    assert "hush" not in told
    for words in (
        "A change of VALUE restarts allocations",
        'group "main" > task "app" > Env > VALUE: added',
        "1 to restart",
        'Group "main" has warnings: Update max parallel',
        "1 to start as canaries",
        "memory is exhausted on 1 node",
        "${attr.kernel.name}",
    ):
        assert words in told
    assert "to update in place" not in told

    terraform.environment["NOMAD_TOKEN"] = nomad.new_token('namespace "*" { policy = "read" }')
    assert jobs.plan(**updates).warnings == ""

    terraform.use(nomad)
    terraform.declare("provider", "nomad", explain_job_changes=False)
    assert jobs.plan(**updates).warnings == ""


def test_a_volume_that_the_plan_creates_is_not_missing(jobs, terraform, name):
    def mounting(kind, source, more=""):
        modes = 'access_mode = "single-node-writer"\nattachment_mode = "file-system"'
        return {
            "group": f'volume "v" {{\ntype = "{kind}"\nsource = "{source}"\n{modes}\n{more}\n}}',
            "task": 'volume_mount {\nvolume = "v"\ndestination = "/v"\n}',
        }

    jobs.declare("edited", jobspec(jobs.id("edited")), detach=False)
    jobs.create()
    modes = {"capability": {"access_mode": "single-node-writer", "attachment_mode": "file-system"}}
    for key, volume in (("csi", name), ("each", f"{name}-each[0]")):
        names = {"volume_id": volume, "name": volume, "plugin_id": "later"}
        terraform.declare("resource", "nomad_csi_volume", key, **names, **modes)
    host = {"name": name, "plugin_id": "mkdir", **modes}
    terraform.declare("resource", "nomad_dynamic_host_volume", "host", **host)
    after = ["nomad_csi_volume.csi", "nomad_csi_volume.each", "nomad_dynamic_host_volume.host"]
    for key, parts in {
        "csi": mounting("csi", name),
        "each": mounting("csi", f"{name}-each", "per_alloc = true"),
        "host": mounting("host", name),
        "edited": mounting("csi", name),
        "typo": mounting("csi", "absent"),
    }.items():
        jobs.declare(key, jobspec(jobs.id(key), **parts), depends_on=after)
    warnings = terraform.plan().warnings
    assert re.findall(r'Job "(\S+)" needs attention', warnings) == [jobs.id("typo")]
    assert warnings.count("cannot be placed") == warnings.count("add depends_on") == 1
    assert 'Allocations of group "main": 1 to restart.' in warnings


@pytest.mark.slow
def test_warnings_that_need_no_action_for_each_job_are_folded(jobs, terraform):
    for key in map("j{}".format, range(30)):
        parts = {"task": 'scaling "cpu" {\nmax = 500\n}'}
        jobs.declare(key, idle(jobs.id(key), **parts))
    jobs.create()
    shown = terraform.run("plan", "-no-color").succeeded().output
    assert shown.count("Warning: ") == shown.count("(and 29 more similar warnings") == 1


@pytest.mark.slow
def test_one_edit_of_many_services_gives_one_warning(jobs, terraform):
    def declare(memory):
        for key in map("j{}".format, range(4)):
            text = jobspec(jobs.id(key), top='variable "memory" {}', memory="var.memory")
            jobs.declare(key, text, hcl2={"vars": {"memory": str(memory)}}, detach=False)

    declare(32)
    jobs.create()
    declare(16)
    shown = terraform.run("plan", "-no-color").succeeded().output
    assert shown.count("Warning: ") == shown.count("MemoryMB: 32 -> 16") == 1
    assert "(and 3 more similar warnings" in shown
    assert "task_groups" not in shown
