"""`wait_for_cluster`, with a gateway in front of an agent that is not up yet."""

import json
import os
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from acceptance.reference.acl.objects import SigningKey, new_jwt_method
from acceptance.support import CREATE, UPDATE, late
from acceptance.support.client import connect
from acceptance.support.jobspecs import idle
from nomad_provider.client import Deadline, NomadError
from tools.dev_agent import wait_for
from tools.fault_proxy import ALWAYS, Answer, FaultProxy

LEADER = "GET /v1/status/leader"
BAD_GATEWAY = Answer(502, "<html>Bad Gateway</html>")


def declare(terraform, name, count=1):
    terraform.declare("resource", "nomad_job", "web", jobspec=idle(name))
    for n in range(count):
        terraform.declare(
            "resource", "nomad_variable", f"v{n}", path=f"{name}/{n}", items={"a": "1"}
        )
    return {"nomad_job.web": CREATE, **{f"nomad_variable.v{n}": CREATE for n in range(count)}}


def start_waiting(terraform, proxy, *arguments):
    """Start an apply behind a gateway that says 502, and return once it has asked a few times."""
    proxy.requests.clear()
    proxy.inject(BAD_GATEWAY, times=ALWAYS)
    process = terraform.start("apply", "-json", "-auto-approve", *arguments)
    # Each of the first plan calls may ask once, in the plan and in the apply.
    wait_for(lambda: len(proxy.seen(LEADER)) > 6 or process.poll() is not None, "the wait")
    assert process.poll() is None, terraform.finish(process).output
    assert all(request.matches(LEADER) for request in proxy.requests)
    return process


@pytest.fixture
def waiting(terraform, proxy):
    terraform.use(proxy)
    terraform.declare("provider", "nomad", wait_for_cluster="1h")


@pytest.mark.both_clis
def test_a_plan_does_not_wait_and_its_apply_does(terraform, proxy, waiting, name):
    actions = declare(terraform, name)
    process = start_waiting(terraform, proxy)
    proxy.heal()
    run = terraform.finish(process).succeeded()
    assert (run.actions, run.warnings) == (actions, "")
    assert len(proxy.seen("PUT /v1/jobs")) == 1


def test_an_address_that_is_unknown_at_plan(terraform, nomad, name):
    terraform.declare("provider", "nomad", address=late(nomad.address), wait_for_cluster="1h")
    terraform.apply(declare(terraform, name))


@pytest.mark.slow
@pytest.mark.both_clis
def test_a_plan_that_saw_the_cluster_is_applied_after_an_outage(terraform, proxy, waiting, name):
    """It promises nothing that came from the cluster, and is applied in a fresh checkout."""
    declare(terraform, name)
    assert terraform.planned()["nomad_job.web"]["after_unknown"]["name"]
    elsewhere = terraform.sibling()
    process = start_waiting(elsewhere, proxy, "saved")
    proxy.heal()
    elsewhere.finish(process).succeeded()
    elsewhere.assert_settled()
    elsewhere.destroy()


@pytest.mark.slow
@pytest.mark.launched
@pytest.mark.both_clis
def test_two_blocks_of_which_one_finds_its_cluster_down(terraform, nomad, proxy, waiting, name):
    """One is up at plan and down at the start of the apply, and the other the reverse."""
    with FaultProxy(nomad) as other:
        settings = {"alias": "other", "address": other.address, "wait_for_cluster": "1h"}
        terraform.write(json.dumps({"provider": {"nomad": settings}}), "other.tf.json")
        declare(terraform, name)
        text = idle(f"{name}-2")
        terraform.declare("resource", "nomad_job", "other", jobspec=text, provider="nomad.other")
        other.inject(BAD_GATEWAY, times=ALWAYS)
        terraform.plan("-out=saved")
        other.heal()
        process = start_waiting(terraform, proxy, "saved")
        proxy.heal()
        terraform.finish(process).succeeded()
        terraform.assert_settled()
        terraform.destroy()


@pytest.mark.slow
def test_a_refresh_waits_too_and_a_timeout_keeps_the_state(terraform, proxy, waiting, name):
    terraform.apply(declare(terraform, name))
    terraform.declare("resource", "nomad_job", "web", jobspec=idle(name, job="priority = 60"))
    process = start_waiting(terraform, proxy)
    proxy.heal()
    assert terraform.finish(process).succeeded().actions == {"nomad_job.web": UPDATE}

    terraform.declare("provider", "nomad", wait_for_cluster="1s")
    terraform.plan("-destroy", "-out=saved")
    proxy.inject(BAD_GATEWAY, times=ALWAYS)
    terraform.try_plan().failed("502", "waited 1 s")
    terraform.run("apply", "-json", "saved").failed("502", "waited 1 s")
    proxy.heal()
    terraform.assert_settled()


@pytest.mark.slow
@pytest.mark.parametrize("parallelism", [1, 10])
def test_thirty_objects_share_one_limit(terraform, proxy, name, parallelism):
    terraform.use(proxy)
    terraform.declare("provider", "nomad", wait_for_cluster="2s")
    actions = declare(terraform, name, 29)
    proxy.inject(BAD_GATEWAY, times=ALWAYS)
    run = terraform.try_apply(f"-parallelism={parallelism}").failed("raise wait_for_cluster")
    assert run.errors.count("waited 2 s") == 30
    assert len(proxy.requests) <= 2 * parallelism + 6  # one wait asks twice a second
    assert "may have made the change" not in run.errors
    proxy.heal()
    terraform.apply(actions)


@pytest.mark.slow
@pytest.mark.launched
def test_ctrl_c_ends_the_wait(terraform, proxy, waiting, name):
    actions = declare(terraform, name)
    process = start_waiting(terraform, proxy)
    os.killpg(process.pid, signal.SIGINT)
    terraform.finish(process).failed("Interrupted")
    proxy.heal()
    terraform.apply(actions)


@pytest.mark.slow
def test_a_login_waits_too(terraform, proxy, name):
    key = SigningKey()
    new_jwt_method(proxy, name, JWTValidationPubKeys=[key.public_pem])
    proxy.put("/v1/acl/binding-rule", body={"AuthMethod": name, "BindType": "management"})
    terraform.use(proxy)
    login = {"auth_method": name, "login_token": key.jwt(aud="nomad")}
    terraform.declare("provider", "nomad", wait_for_cluster="1h", secret_id="", auth_jwt=login)
    actions = declare(terraform, name)
    process = start_waiting(terraform, proxy)
    proxy.heal()
    assert terraform.finish(process).succeeded().actions == actions
    assert len(proxy.seen("PUT /v1/acl/login")) == 1


def test_a_socket_that_does_not_exist_yet_is_waited_for(nomad):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ThreadPoolExecutor() as background:
        client = connect(nomad, address=f"unix://{folder}/api.sock", wait_for_cluster="2m")
        assert not client.startup.is_up()
        regions = background.submit(client.get, "/v1/regions")
        with FaultProxy(nomad, socket_path=f"{folder}/api.sock"):
            assert regions.result() == ["global"]


def test_servers_without_a_leader_are_not_up(proxy):
    proxy.inject(Answer(200, '""'), LEADER, times=ALWAYS)
    with pytest.raises(NomadError, match="have not elected a leader"):
        connect(proxy).startup.wait_until(Deadline(0), "the limit")
