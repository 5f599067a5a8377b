"""`--state`, `--check` and `--append`, on a cluster where people go on running jobs by hand."""

import json

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import SECRET, VARIABLE
from acceptance.support import UPDATE
from acceptance.support.jobspecs import idle
from tools.dev_agent import Agent
from tools.fault_proxy import Answer

VOLUME = 'volume "v" {\ntype = "host"\nsource = "%s"\n}'
CAPABILITIES = [{"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}]
SCHEDULER = "/v1/operator/scheduler/configuration"


@pytest.mark.both_clis
def test_jobs_that_were_added_by_hand_are_found_and_adopted(
    nomad, namespace, proxy, export, adopt, tmp_path
):
    def run_job(job_id, **parts):
        nomad.run_job(text := idle(job_id, job=f'namespace = "{namespace}"', **parts))
        return text

    (terraform, apply_imports), prefix = adopt, f"nomad_job.{namespace}"
    narrow = ("--namespace", namespace, "--exclude", "scratch-*")
    volume = {"Name": namespace, "PluginID": "mkdir", "RequestedCapabilities": CAPABILITIES}
    nomad.put("/v1/volume/host/create", namespace=namespace, body={"Volume": volume})
    nomad.run_job(idle("web", job=f'namespace = "{namespace}"', **VARIABLE), value=SECRET)
    (terraform.folder / ".git").mkdir(parents=True)
    assert "match nothing:\n  scratch-*" in export(
        nomad, "module", "--source=hashicorp/nomad", *narrow
    )
    assert len(apply_imports()) == 3
    (terraform.folder / "imports.tf").unlink()

    run_job("WEB")
    run_job("scratch-1")
    run_job("stateful", group=VOLUME % namespace)
    author = run_job(
        "scaled", top="# By hand.", task='constraint {\nattribute = "a"\nvalue = "b"\n}'
    )
    body = {"Count": 3, "Target": {"Group": "main"}}
    nomad.put("/v1/job/scaled/scale", namespace=namespace, body=body)
    before, state = reading.files(terraform.folder, "*.tf", "jobs/*"), tmp_path / "state"

    with state.open() as piped:
        found = export(proxy, "--check", "--json", "--state=-", *narrow, stdin=piped, status=3)
    assert [(each["type"], each["import_id"]) for each in json.loads(found)["unmanaged"]] == [
        ("nomad_job", f"{job_id}@{namespace}") for job_id in ("WEB", "scaled", "stateful")
    ]
    assert not [request for request in proxy.requests if request.path.startswith("/v1/job/")]
    shown = export(nomad, "--check", "--state=state", *narrow, status=3)
    assert f"nomad_job  scaled@{namespace}" in shown
    assert "3 not managed, 3 managed" in shown

    assert "--append needs --state" in export(nomad, "module", "--append", *narrow, status=1)
    append = ("module", "--append", "--state=state", *narrow)
    proxy.inject(Answer(500, "disk on fire"), "GET /v1/job/stateful")
    assert "disk on fire" in export(proxy, *append, status=1)
    assert reading.files(terraform.folder, "*.tf", "jobs/*") == before
    summary = export(nomad, *append)
    after = reading.files(terraform.folder, "*.tf", "jobs/*")
    added = {name: text for name, text in after.items() if name not in before}
    assert before.items() < after.items()
    assert {name for name in added if "/" not in name} == {"imports.tf", f"jobs-{namespace}.tf"}
    assert SECRET not in found + shown + summary + str(added)
    assert "nothing to add" in export(nomad, *append)  # though the imports are not applied yet

    stateful = reading.resources(terraform.folder)[f"{prefix}_stateful"]
    assert reading.reference(stateful["namespace"]) == f"nomad_namespace.{namespace}.name"
    assert list(map(reading.reference, stateful["depends_on"])) == [
        f"nomad_dynamic_host_volume.{namespace}_{namespace}"
    ]
    imported = apply_imports()
    assert (len(imported), f"{prefix}_web" in imported) == (3, False)
    assert "Nothing to adopt" in export(nomad, "--check", "--state=state", *narrow)

    # The scaled job has its author's text, and an edit of that keeps the live count.
    file = f"jobs/{namespace}_scaled.nomad.hcl"
    assert added[file] == author.replace("count = 0", "count = 3")
    terraform.write(added[file].replace("sleep 3600", "sleep 7200"), file)
    terraform.apply({f"{prefix}_scaled": UPDATE})
    assert nomad.get("/v1/job/scaled", namespace=namespace)["TaskGroups"][0]["Count"] == 3


def test_a_check_says_what_it_could_not_see(nomad, namespace, proxy, export):
    token = nomad.new_token(f'namespace "{namespace}" {{ capabilities = ["list-jobs"] }}')
    result = json.loads(export(nomad, "--check", "--json", "--include=typo-*", token=token))
    assert (result["unmanaged"], result["unmatched_patterns"]) == ([], ["typo-*"])
    assert "ACL binding rules" in result["not_checked"][-2]
    assert "hides from this token" in result["not_checked"][-1]
    narrow = ("--check", "--json", "--type=job", "--namespace", namespace)
    assert json.loads(export(nomad, *narrow))["not_checked"] == []
    for blind in ("--type=acl_binding_rule", "--namespace=default"):
        assert "may not list" in export(nomad, "--check", blind, token=token, status=1)
    proxy.inject(Answer(405, ""), "GET /v1/jobs")
    assert "Cannot check jobs" in export(proxy, "--check", status=1)


def test_a_check_names_the_variables_and_tokens_that_it_does_not_count(cluster, export):
    accessor = cluster.get("/v1/acl/token/self")["AccessorID"]
    lines = json.loads(export(cluster, "--check", "--json", status=3))["not_checked"]
    for words in ("(nomad/jobs/web@team)", accessor, "dynamic node metadata"):
        assert any(words in line for line in lines)
    assert not any("built into Nomad" in line or "Enterprise" in line for line in lines)


@pytest.mark.slow
@pytest.mark.both_clis
def test_scheduler_settings_and_node_metadata(export, adopt):
    terraform, apply_imports = adopt
    with Agent() as agent:
        terraform.use(agent)

        def set_meta(**meta):
            agent.request("POST", "/v1/client/metadata", node_id=agent.node_id, body={"Meta": meta})

        assert "1 scheduler configuration: has Nomad's defaults" in export(agent, "--check")
        settings = agent.get(SCHEDULER)["SchedulerConfig"]
        agent.put(SCHEDULER, body=settings | {"SchedulerAlgorithm": "spread"})
        set_meta(rack="r1")
        summary = export(agent, "module", "--source=hashicorp/nomad")
        assert f"only by --type node_meta ({agent.node_id}/rack)" in summary
        assert apply_imports() == {"nomad_scheduler_config.scheduler"}
        assert "Nothing to adopt" in export(agent, "--check", "--state=state")

        for keys in (["rack"], ["row"]):
            set_meta(**dict.fromkeys(keys, "r1"))
            export(agent, "module", "--append", "--state=state", "--type=node_meta")
            (address,) = apply_imports()
            assert list(terraform.state(address)["meta"]) == keys
        assert "Nothing to adopt" in export(agent, "--check", "--state=state", "--type=node_meta")
