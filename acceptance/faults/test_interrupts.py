"""Each wait here would last minutes, or end in an error of its own, if Ctrl-C did not end it."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from acceptance.support import CREATE, DELETE, Expression
from acceptance.support.jobspecs import NOWHERE, idle, jobspec
from acceptance.volume_safety.support import CSI, claim, csi_arguments
from tools.dev_agent import wait_for
from tools.fault_proxy import ALWAYS, HANG, Answer, Landed

AN_HOUR = {"create": "1h", "update": "1h", "delete": "1h"}


def start_waiting(terraform, proxy, requests, *flags):
    """Start an apply, and return its process once all these requests have been made."""
    proxy.requests.clear()
    process = terraform.start("apply", "-json", "-auto-approve", "-parallelism=20", *flags)
    wait_for(lambda: all(map(proxy.seen, requests)) or process.poll() is not None, requests)
    assert process.poll() is None, terraform.finish(process).output
    return process


def interrupt(terraform, proxy, requests, *flags, by=signal.SIGINT):
    process = start_waiting(terraform, proxy, requests, *flags)
    os.killpg(process.pid, by)  # as a terminal does, so the provider gets it too
    run = terraform.finish(process)
    proxy.heal()
    return run


def blocking(path):
    return rf"GET /v1/{path}\?.*index=.*"


def interrupted(run):
    """Return the addresses that report an interruption. Terraform gives none for a delete."""
    diagnostics = (event["diagnostic"] for event in run.events if "diagnostic" in event)
    return {d.get("address") for d in diagnostics if "Interrupted" in d["summary"] + d["detail"]}


def saved(terraform):
    """Return whether each of the provider's resources in the state is tainted, by name."""
    return {
        resource["name"]: instance.get("status") == "tainted"
        for resource in terraform.stored()["resources"]
        for instance in resource["instances"]
        if resource["type"].startswith("nomad_")
    }


@pytest.mark.core
@pytest.mark.both_clis
def test_waits_for_jobs(terraform, proxy, name, tmp_path):
    gate = tmp_path / "gate"

    def declare(label, arguments, **parts):
        stubborn = f"trap '' INT TERM; until [ -e {gate} ]; do sleep 0.2; done"
        text = jobspec(f"{name}-{label}", script=stubborn, task='kill_timeout = "30s"', **parts)
        terraform.declare(
            "resource", "nomad_job", label, jobspec=text, timeouts=AN_HOUR, **arguments
        )

    declare("stop", {"detach": False})
    terraform.try_apply().succeeded()
    terraform.remove("resource", "nomad_job", "stop")
    declare("web", {"detach": False}, job=NOWHERE)
    declare("once", {"run_once": True}, type="batch")
    waits = ("deployment/.*", f"job/{name}-once/allocations", f"job/{name}-stop/allocations")
    try:
        run = interrupt(terraform, proxy, [blocking(path) for path in waits])
    finally:
        gate.touch()
    for label in ("web", "once"):
        assert f'-{label}" was registered, but not followed to the end: Interrupted' in run.warnings
    assert "its tasks may not have ended: Interrupted" in run.warnings
    assert saved(terraform) == {"web": False, "once": False}

    wait_for(lambda: proxy.get("/v1/job/{}", f"{name}-once")["Status"] == "dead", "the run's end")
    terraform.remove("resource", "nomad_job", "web")
    assert terraform.try_apply().succeeded().actions == {"nomad_job.web": DELETE}


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "cancelled in CI"])
@pytest.mark.slow
def test_waits_for_an_answer(terraform, proxy, name, by):
    terraform.declare("resource", "nomad_job", "landed", jobspec=idle(name))
    terraform.declare("resource", "nomad_variable", "hung", path=name, items={"a": "b"})
    terraform.declare("resource", "nomad_node_pool", "backoff", name=name)
    terraform.declare("resource", "nomad_namespace", "read", name=name)
    faults = {
        "PUT /v1/jobs": Landed(HANG),
        "PUT /v1/var/.*": HANG,
        "PUT /v1/node/pools": Answer(503),
        "GET /v1/namespace/.*": HANG,
    }
    for request, fault in faults.items():
        proxy.inject(fault, request, times=ALWAYS)
    run = interrupt(terraform, proxy, faults, by=by)
    unfinished = {"nomad_variable.hung", "nomad_node_pool.backoff", "nomad_namespace.read"}
    assert interrupted(run) >= unfinished
    assert "import it" in run.errors
    assert saved(terraform) == {"landed": False}
    terraform.apply(dict.fromkeys(unfinished, CREATE))
    assert proxy.get("/v1/job/{}", name)["Version"] == 0


def test_the_wait_for_a_namespace_to_empty(terraform, proxy, name):
    terraform.declare("resource", "nomad_namespace", "it", name=name)
    terraform.try_apply().succeeded()
    proxy.run_job(jobspec(name, job=f'namespace = "{name}"\n{NOWHERE}'))
    run = interrupt(terraform, proxy, ["DELETE .*"], "-destroy")
    proxy.purge_job(name, namespace=name)
    run.failed("Interrupted")
    assert saved(terraform) == {"it": False}


def test_waits_for_a_plugin(terraform, proxy, name):
    terraform.declare("resource", CSI, "it", **csi_arguments(name, plugin_id=f"{name}-volume"))
    terraform.declare("resource", "terraform_data", "later", input=f"{name}-data")
    plugin_id = Expression("terraform_data.later.output")
    terraform.declare("data", "nomad_plugin", "it", plugin_id=plugin_id, wait_for_healthy=True)
    run = interrupt(
        terraform, proxy, [f"GET /v1/plugin/csi/{name}-{k}" for k in ("volume", "data")]
    )
    assert interrupted(run) == {f"{CSI}.it", "data.nomad_plugin.it"}
    assert saved(terraform) == {}


@pytest.mark.needs_root
@pytest.mark.slow
def test_the_wait_for_a_claim(terraform, proxy, csi_root, name):
    terraform.declare("resource", CSI, "it", **csi_arguments(name))
    terraform.try_apply().succeeded()
    holder = claim(proxy, name)
    terraform.plan("-destroy", "-out=saved")  # the plan reads the volume too
    run = interrupt(terraform, proxy, [f"GET /v1/volume/csi/{name}"], "saved")
    proxy.delete("/v1/job/{}", holder)
    run.failed("Interrupted")
    assert saved(terraform) == {"it": False}
    assert not proxy.seen("DELETE .*")


@pytest.mark.both_clis
def test_the_provider_ends_when_terraform_is_killed(terraform, proxy, name):
    terraform.declare("resource", "nomad_job", "it", jobspec=idle(name))
    proxy.inject(Landed(HANG), "PUT /v1/jobs")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a socket's path must be short
        terraform.environment["TMPDIR"] = folder
        process = start_waiting(terraform, proxy, ["PUT /v1/jobs"])
        wait_for(lambda: proxy.find("/v1/job/{}", name), "the job")
        assert any(path.is_socket() for path in Path(folder).rglob("*"))
        process.kill()
        process.communicate()
        wait_for(lambda: not live_members(process.pid), "the provider to exit")
        assert not [path for path in Path(folder).rglob("*") if path.is_dir() or path.is_socket()]
    del terraform.environment["TMPDIR"]
    assert terraform.try_apply().succeeded().actions == {"nomad_job.it": CREATE}
    assert proxy.get("/v1/job/{}", name)["Version"] == 1  # a takeover makes a version


def live_members(group):
    """Return the states of a process group's members, without those that wait to be reaped."""
    table = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    return re.findall(rf"^ *{group} +([^Z ]\S*)", table, re.MULTILINE)
