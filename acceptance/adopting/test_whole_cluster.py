"""Exporting everything, and adopting the result."""

import json

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import (
    AWKWARD,
    FLAG,
    META,
    ODD_JOB_IDS,
    SECRET,
    VAR_FILE,
    WEB,
    indexes,
)
from acceptance.adopting.reading import arguments, reference, text
from acceptance.support.workspace import Workspace
from tools.fault_proxy import FaultProxy
from tools.programs import program


@pytest.mark.both_clis
def test_the_module_only_imports(
    cluster, export, tmp_path, cli_name, cli_configuration, running_provider
):
    before, folder = indexes(cluster), tmp_path / "module"
    export(cluster, "module", "--source=hashicorp/nomad", "--with-variables")
    holders = [name for name, body in reading.files(folder).items() if SECRET in body]
    assert holders == ["private/team_nomad_jobs_web.items.json"]
    terraform = Workspace(folder, program(cli_name), cluster, cli_configuration)
    terraform.run("fmt", "-check", "-diff", "-recursive").succeeded()
    terraform.run("init").succeeded()
    terraform.attach(running_provider)

    planned = terraform.planned()
    assert reading.real_changes(planned) == {}
    marked = {f"nomad_job.{name}" for name in ("flagged", "fragile", "filed", "scaled")}
    marked.add("nomad_job.csi-hostpath")
    assert {address for address, c in planned.items() if c["actions"] != ["no-op"]} <= marked
    imported = {address: change["importing"]["id"] for address, change in planned.items()}
    assert imported == reading.imports(folder / "imports.tf")
    terraform.run("apply", "saved").succeeded()
    (folder / "imports.tf").unlink()
    terraform.assert_settled()
    assert indexes(cluster) == before
    assert set(terraform.instance("nomad_job.team_stateful")["dependencies"]) >= {
        "nomad_csi_volume_registration.team_data_0",
        "nomad_job.csi-hostpath",
        "nomad_namespace.team",
    }


def test_what_is_written_and_what_is_left_out(cluster, export, tmp_path):
    with FaultProxy(cluster) as proxy:
        summary = export(proxy, "deep/module")
    assert {r.path for r in proxy.requests if r.method != "GET"} == {"/v1/jobs/parse"}
    folder = tmp_path / "deep/module"
    files, resources = reading.files(folder), reading.resources(folder)
    assert reading.files(tmp_path).keys() == {f"deep/module/{name}" for name in files}
    assert not [name for name, body in files.items() if SECRET in body or cluster.token in body]
    assert 'source  = "localhost/local/nomad"' in files["providers.tf"]

    imports = reading.imports(folder / "imports.tf")
    assert imports.keys() == resources.keys()
    plain = ("web", "posted", "flagged", "fragile", "filed", "scaled", "report", "csi-hostpath")
    assert {id for address, id in imports.items() if address.startswith("nomad_job.")} == {
        *(f"{job_id}@default" for job_id in (*plain, *ODD_JOB_IDS)),
        *("web@team", "stateful@team"),
    }
    for line in (
        "15 jobs in jobs.tf",
        "2 jobs in jobs-team.tf",
        "1 namespace: built into Nomad (default)",
        "2 node pools: built into Nomad (all, default)",
        "1 job: stopped (stopped@default)",
        "1 job: finished (done@default)",
        "1 job: launched by periodic or parameterized jobs",
        "1 variable: secret",
        "1 ACL token: secret",
        "quotas, Sentinel policies: this needs Nomad Enterprise",
        "Read jobs/ before you commit it",
        "the job: nomad_job.fragile.",
        "the counts that run now: nomad_job.scaled.",
        "1 scheduler configuration: has Nomad's defaults",
        "CSI snapshots, node drains: not looked for",
        "cd deep/module\n  terraform init\n  terraform plan",
    ):
        assert line in summary
    assert "hides" not in summary

    check_jobs(files, resources)
    check_arguments_and_references(files, resources)


def check_jobs(files, resources):
    assert files["jobs/web.nomad.hcl"] == files["jobs/team_web.nomad.hcl"] == WEB
    assert arguments(resources["nomad_job.web"]) == {"jobspec"}
    assert json.loads(files["private/flagged.flags.json"]) == {"value": FLAG}
    var_files = reference(resources["nomad_job.filed"]["hcl2"][0]["var_files"])
    assert var_files == 'sensitive([file("${path.module}/private/filed.1.vars.hcl")])'
    assert files["private/filed.1.vars.hcl"] == VAR_FILE
    assert "count = 3" in files["jobs/scaled.nomad.hcl"]
    assert json.loads(files["private/scaled.flags.json"]) == {"value": "x"}
    posted = json.loads(files["jobs/posted.nomad.json"])
    assert list(posted) == ["ID", "Priority", "TaskGroups"]
    group = posted["TaskGroups"][0]
    assert (list(group), group["Count"]) == (["Name", "Count", "Tasks", "Update"], 0)
    assert group["Tasks"][0]["Templates"] == [
        {
            "DestPath": "local/motd",
            "EmbeddedTmpl": '${NOMAD_TASK_DIR} %{ if } {{ env "NOMAD_JOB_ID" }} "Grüße" \\\n',
        }
    ]


def check_arguments_and_references(files, resources):
    def needs(address):
        return list(map(reference, resources[address]["depends_on"]))

    team = resources["nomad_namespace.team"]
    assert text(team["description"]) == AWKWARD
    assert len(team["meta"]) == len(META)
    assert arguments(resources["nomad_namespace.team-b"]) == {"name"}
    assert reference(resources["nomad_job.team_web"]["namespace"]) == "nomad_namespace.team.name"
    link = resources["nomad_acl_role.ops"]["policy"][0]["name"]
    assert reference(link) == "nomad_acl_policy.acl_policy_1-readers.name"
    rule = resources["nomad_acl_binding_rule.ci"]
    assert reference(rule["auth_method"]) == "nomad_acl_auth_method.ci.name"
    assert reference(rule["bind_name"]) == "nomad_acl_role.ops.name"
    csi = "nomad_csi_volume_registration.team_data_0"
    assert needs("nomad_job.team_stateful") == [csi, "nomad_dynamic_host_volume.team_scratch"]
    assert needs(csi) == ["nomad_job.csi-hostpath"]
    assert needs("nomad_job.scaled") == ["nomad_node_pool.gpu"]
    assert "nomad_dynamic_host_volume_registration.team_logs_d" in resources
