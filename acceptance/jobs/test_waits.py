import json
import re
import shlex

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, Expression
from acceptance.support.jobspecs import NO_RETRIES, NOWHERE, env, jobspec
from tools.dev_agent import HERE, wait_for
from tools.fault_proxy import ALWAYS, Answer

SHORT = {"create": "3s", "update": "3s"}
# Nomad gives up on a deployment only at its progress deadline.
IMPATIENT = (
    'update {\nmin_healthy_time = "1s"\nhealthy_deadline = "8s"\nprogress_deadline = "9s"\n}'
)


def errors_by_job(run, jobs):
    told = run.errors.split('Job "')[1:]
    return {
        key: next((t for t in told if t.startswith(jobs.id(key))), "") for key in jobs.arguments
    }


@pytest.mark.core
def test_a_failure_names_its_cause_and_taints_a_new_job(jobs, terraform):
    for kind in ("service", "batch", "system", "sysbatch"):
        text = jobspec(jobs.id(f"{kind}-job"), type=kind, group=NOWHERE)
        jobs.declare(f"{kind}-job", text, detach=False, timeouts=SHORT)
    jobs.declare("large", jobspec(jobs.id("large"), memory=999_999), detach=False, timeouts=SHORT)
    crash = jobspec(jobs.id("crash"), script="exit 7", group=f"{NO_RETRIES}\n{IMPATIENT}")
    jobs.declare("crash", crash, detach=False)
    missing = jobspec(jobs.id("missing"), type="batch", group=NO_RETRIES)
    jobs.declare("missing", missing.replace("/bin/sh", "/no/such/program"), detach=False)
    errors = errors_by_job(terraform.try_apply().failed(), jobs)
    for kind in ("service", "batch", "system", "sysbatch"):
        assert '"${attr.kernel.name} = ..." filters out' in errors[f"{kind}-job"], errors
    assert "memory is exhausted" in errors["large"]
    assert 'Task "app" of group "main"' in errors["crash"]
    assert "exit code 7" in errors["crash"]
    assert "/no/such/program" in errors["missing"]
    assert jobs.state("crash")["deployment_status"] == "failed"
    jobs.plan(**dict.fromkeys(jobs.arguments, REPLACE))


def test_a_failed_update_stays_visible_and_is_retried(jobs, terraform, nomad, proxy, tmp_path):
    ready = tmp_path / "ready"

    def declare(script):
        for key, update in (
            ("plain", "canary = 1\nauto_promote = true"),
            ("revert", "auto_revert = true"),
        ):
            group = f"{NO_RETRIES}\n{IMPATIENT}"
            text = jobspec(jobs.id(key), script=script, update=update, group=group)
            jobs.declare(key, text, detach=False)

    declare("exec sleep 3600")
    jobs.create()
    survivors = jobs.running("plain")
    declare(f"test -e {ready} && exec sleep 3600")
    terraform.try_apply().failed("exit code 1", "rolling back to job version 0")
    wait_for(lambda: jobs.live("revert")["Stable"], "the rollback")
    assert jobs.running("plain") == survivors
    failed = jobs.state("plain")["deployment_id"]

    # Nomad can collect a failed deployment while its allocation stays.
    proxy.inject(Answer(200, "[]"), "GET .*/deployments", times=ALWAYS)
    terraform.use(proxy)
    jobs.plan(plain=UPDATE, revert=UPDATE)
    terraform.use(nomad)

    ready.touch()
    run = jobs.apply(plain=UPDATE, revert=UPDATE)
    assert "The last apply of this job has not succeeded" in run.warnings
    assert jobs.state("plain")["deployment_id"] != failed
    assert jobs.state("plain")["deployment_status"] == "successful"
    assert str(ready) in jobs.task("revert")["Config"]["args"][1]
    assert not any(
        v["Stop"] for v in nomad.get("/v1/job/{}/versions", jobs.id("plain"))["Versions"]
    )


@pytest.mark.slow
def test_the_same_jobspec_is_deployed_once_its_database_is_back(jobs, terraform, proxy, tmp_path):
    """Nomad makes no deployment while the failed allocation waits for its reschedule delay."""
    delays = {"updated": "1h", "created": "1h", "patient": "25s", "never": None}
    script = f"test -e {tmp_path}/ready && exec sleep 3600"
    jobs.declare("updated", jobspec(jobs.id("updated")), detach=False)
    jobs.create()
    for key, delay in delays.items():
        later = f'restart {{\nattempts = 0\n}}\nreschedule {{\ndelay = "{delay}"\n}}'
        text = jobspec(
            jobs.id(key), script=script, group=f"{later if delay else NO_RETRIES}\n{IMPATIENT}"
        )
        jobs.declare(key, text, detach=False, timeouts={"create": "60s", "update": "60s"})
    terraform.try_apply().failed("exit code 1")
    (tmp_path / "ready").touch()
    proxy.inject(Answer(403, "Permission denied"), "PUT .*patient/evaluate", times=ALWAYS)
    terraform.use(proxy)
    errors = errors_by_job(terraform.try_apply().failed("nomad job stop -purge"), jobs)
    assert [key for key in delays if errors[key]] == ["never"]
    proxy.purge_job(jobs.id("never"))
    terraform.try_apply().succeeded()
    for key in delays:
        assert jobs.state(key)["deployment_status"] == "successful"
        assert len(jobs.running(key)) == 1
    jobs.plan()


def test_a_deployment_that_cannot_be_read_fails(jobs, terraform, proxy):
    proxy.inject(Answer(500, "broken"), "GET /v1/deployment/.*", times=ALWAYS)
    terraform.use(proxy)
    jobs.declare("web", jobspec(jobs.id("web")), detach=False)
    terraform.declare("resource", "terraform_data", "later", depends_on=["nomad_job.web"])
    terraform.try_apply().failed("broken")
    assert "terraform_data.later" not in terraform.run("state", "list").output


@pytest.mark.slow
def test_a_release_without_a_deployment_has_to_be_healthy_in_full(jobs, terraform):
    rules = 'update {\nmax_parallel = 0\nmin_healthy_time = "30s"\n}\n'
    rules += 'migrate {\nmin_healthy_time = "1s"\n}\n'
    late = jobspec(jobs.id("late"), script="sleep 5; exit 7", group=rules + NO_RETRIES)
    jobs.declare("late", late, detach=False)
    apart = 'constraint {\noperator = "distinct_hosts"\nvalue = "true"\n}'
    half = jobspec(jobs.id("half"), count=2, update="max_parallel = 0", group=apart)
    jobs.declare("half", half, detach=False, timeouts={"create": "8s"})
    errors = errors_by_job(terraform.try_apply().failed(), jobs)
    assert "exit code 7" in errors["late"]
    assert "distinct_hosts" in errors["half"]


def test_a_failed_download_shows_no_credentials(jobs, terraform, proxy):
    host = proxy.address.removeprefix("http://")
    proxy.inject(Answer(404), "GET /app.*", times=ALWAYS)
    sources = {
        "refused": f"http://me:hunter2@{host}/app.zip?token=hunter3",
        "malformed": f"http://me:hunter2/hunter3@{host}/app.zip",
    }
    for key, source in sources.items():
        task = f'artifact {{\nsource = "{source}"\n}}'
        text = jobspec(jobs.id(key), type="batch", group=NO_RETRIES, task=task)
        jobs.declare(key, text, detach=False)
    errors = errors_by_job(terraform.try_apply().failed(), jobs)
    for error in errors.values():
        assert f"{host}/app.zip" in error
        assert "hunter" not in error


@pytest.mark.launched
def test_the_log_shows_how_a_release_goes(jobs, terraform, tmp_path):
    terraform.environment |= {"TF_LOG_PROVIDER": "info", "TF_LOG_PATH": str(tmp_path / "log")}
    jobs.declare("web", jobspec(jobs.id("web")), detach=False)
    jobs.create()
    assert "is successful: 1 of 1 allocations are healthy" in (tmp_path / "log").read_text()


def test_a_failed_task_leads_to_its_log(jobs, terraform, nomad, namespace):
    script = "seq 100 >&2; echo the disk is $((40 + 2))% full >&2; exit 1"
    parts = {"type": "batch", "script": script, "group": NO_RETRIES}
    narrow = nomad.new_token('namespace "*" { capabilities = ["submit-job", "read-job"] }')
    providers = [
        {"alias": "quiet"},
        {"alias": "shown", "show_task_logs": True},
        {"alias": "narrow", "show_task_logs": True, "secret_id": narrow},
    ]
    for block in providers:
        key = block["alias"]
        terraform.write(json.dumps({"provider": {"nomad": block}}), f"{key}.tf.json")
        text = jobspec(jobs.id(key), job=f'namespace = "{namespace}"', **parts)
        logging = text.replace("disabled = true", "max_files = 1")
        jobs.declare(key, logging, run_once=True, provider=f"nomad.{key}")
    errors = errors_by_job(terraform.try_apply().failed(), jobs)
    terraform.destroy()
    assert errors["shown"].rstrip().endswith("\n  100\n  the disk is 42% full")
    assert "42%" not in errors["quiet"] + errors["narrow"]
    assert "exit code 1" in errors["narrow"]
    assert "read-logs" in errors["narrow"]
    command = re.search("run: nomad (alloc logs .*)", errors["quiet"])[1]
    assert "the disk is 42% full" in nomad.cli(*shlex.split(command)).stdout


def test_an_update_that_no_node_takes_names_the_constraint(jobs, terraform):
    jobs.declare("web", jobspec(jobs.id("web")), detach=False)
    jobs.create()
    jobs.change("web", jobspec=jobspec(jobs.id("web"), group=NOWHERE), timeouts=SHORT)
    run = terraform.try_apply()
    assert "cannot be placed" in run.warnings
    assert "plan9" not in run.warnings + run.errors  # the value may be sensitive
    run.failed('the constraint "${attr.kernel.name} = ..." filters out 1 node')


def test_a_success_after_the_wait_needs_no_second_apply(jobs, terraform, nomad):
    jobs.declare("slow", jobspec(jobs.id("slow"), count=0), detach=False)
    jobs.create()
    manual = jobspec(jobs.id("slow"), update='health_check = "manual"')
    jobs.change("slow", jobspec=manual, timeouts=SHORT)
    terraform.try_apply().failed("was not deployed within 3 s")
    jobs.plan(slow=UPDATE)
    deployment = jobs.state("slow")["deployment_id"]
    healthy = list(wait_for(lambda: jobs.running("slow"), "the task"))
    body = {"DeploymentID": deployment, "HealthyAllocationIDs": healthy}
    nomad.put("/v1/deployment/allocation-health/{}", deployment, body=body)
    wait_for(lambda: jobs.live("slow")["Stable"], "the deployment")
    jobs.plan()


@pytest.mark.core
def test_canaries(jobs):
    def declare(value):
        for key in ("manual", "promoted"):
            text = jobspec(jobs.id(key), update="canary = 1", task=env(value))
            jobs.declare(key, text, detach=False, promote_canaries=key == "promoted")

    declare("one")
    jobs.create()
    declare("two")
    run = jobs.apply(manual=UPDATE, promoted=UPDATE)
    assert run.warnings.count("has canaries that await promotion") == 1
    assert jobs.state("manual")["deployment_status"] == "running"
    assert jobs.state("promoted")["deployment_status"] == "successful"
    jobs.change("manual", promote_canaries=True)
    jobs.apply(manual=UPDATE)
    assert jobs.state("manual")["deployment_status"] == "successful"
    assert jobs.live("manual")["Version"] == 1


@pytest.mark.both_clis
def test_a_deployment_is_followed_with_blocking_queries(terraform, proxy, name):
    terraform.use(proxy)
    text = jobspec(name, group='update {\nmin_healthy_time = "3s"\n}')
    terraform.resource("nomad_job").apply(CREATE, jobspec=text, detach=False)
    first, *later = proxy.seen("GET /v1/deployment/.*")
    assert "index" not in first.query
    assert 1 <= len(later) <= 6
    assert all("index" in request.query for request in later)


@pytest.mark.core
def test_destroy(jobs, terraform, nomad):
    slow = "trap 'sleep 2; exit' TERM INT; while true; do sleep 0.1; done"
    jobs.declare("slow", jobspec(jobs.id("slow"), script=slow), detach=False, purge_on_destroy=True)
    jobs.declare("system", jobspec(jobs.id("system"), type="system"), detach=False)
    jobs.declare("left", jobspec(jobs.id("left"), count=0), deregister_on_destroy=False)
    for key in ("parent", "orphans"):
        text = jobspec(jobs.id(key), type="batch", job="parameterized {}")
        jobs.declare(key, text, detach=False, stop_children_on_destroy=key == "parent")
    jobs.create()
    child, orphan = (
        nomad.put("/v1/job/{}/dispatch", jobs.id(key), body={})["DispatchedJobID"]
        for key in ("parent", "orphans")
    )
    wait_for(lambda: nomad.live_allocations(child), "the child")
    terraform.destroy()
    assert not any(map(nomad.live_allocations, (jobs.id("slow"), jobs.id("system"), child)))
    assert nomad.find("/v1/job/{}", jobs.id("slow")) is None
    assert not jobs.live("left")["Stop"]
    assert not nomad.get("/v1/job/{}", orphan)["Stop"]
    nomad.delete("/v1/job/{}", orphan)


@pytest.mark.needs_root
@pytest.mark.parametrize("detach", [False, True])
def test_a_job_and_its_volume_come_down_in_one_run(jobs, terraform, nomad, csi_root, name, detach):
    capability = {"access_mode": "single-node-writer", "attachment_mode": "file-system"}
    volume = terraform.resource("nomad_csi_volume")
    volume.configure(volume_id=name, name=name, plugin_id="hostpath", capability=[capability])
    text = (HERE / "claim.nomad.hcl").read_text()
    hcl2 = {"vars": {"volume": Expression("nomad_csi_volume.this.volume_id")}}
    quick = text.replace('group "claim" {', 'update { min_healthy_time = "1s" }\ngroup "claim" {')
    jobs.declare("holder", quick, hcl2=hcl2, detach=detach)
    terraform.apply({volume.address: CREATE, "nomad_job.holder": CREATE})
    wait_for(lambda: nomad.get("/v1/volume/csi/{}", name)["WriteAllocs"], "the claim")
    folder = csi_root / "volumes" / volume.state["external_id"]
    assert folder.exists()
    terraform.destroy()
    assert not folder.exists()
