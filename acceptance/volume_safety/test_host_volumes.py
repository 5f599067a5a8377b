"""Dynamic host volumes."""

import json
import os
import signal
from pathlib import Path

import pytest

from acceptance.support import CREATE, DELETE, NO_CHANGE, REPLACE, UPDATE, Expression, late
from acceptance.support.witness import unmatched_keys
from acceptance.volume_safety.support import (
    API_WRITER,
    HOST,
    HOST_PATH,
    HOST_REGISTRATION,
    READER,
    WRITER,
    handle,
    host_arguments,
    plant,
    taint,
    use_host_volume,
)
from nomad_schemas.volumes.host import HostVolume, HostVolumeRegistration
from tools.dev_agent import Agent, wait_for
from tools.fault_proxy import ALWAYS, HANG, Answer, Edited


@pytest.fixture
def registration(terraform, nomad, tmp_path, name):
    arguments = {"node_id": nomad.node_id, "host_path": str(tmp_path), "capability": WRITER}
    return lambda label: handle(terraform, HOST_REGISTRATION, {"name": name, **arguments}, label)


@pytest.mark.covers(HOST, "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, name):
    constraint = {"attribute": "${node.datacenter}", "value": "dc1"}
    volume = handle(terraform, HOST, host_arguments(name, constraint=constraint))
    volume.apply(CREATE, capacity_min="10GB", capacity_max="20GB", parameters={"mode": "0750"})
    volume_id = volume.state["id"]
    assert (volume.state["state"], volume.state["node_id"]) == ("ready", nomad.node_id)
    assert unmatched_keys(HostVolume, nomad.get(HOST_PATH, volume_id)) == []
    volume.verify_import(f"{volume_id}@default")

    read = terraform.read(HOST, id=volume_id)
    assert (read["capacity_min"], read["capacity_min_bytes"]) == ("9.3 GiB", 10**10)
    assert read["constraint"] == [{**constraint, "operator": "="}]
    same_place = {"node_id": nomad.node_id.upper(), "node_pool": "", "plugin_id": ""}
    volume.apply(UPDATE, parameters={"mode": "0750"}, **same_place)
    assert nomad.get(HOST_PATH, volume_id)["RequestedCapacityMaxBytes"] == 0
    nomad.delete(HOST_PATH, volume_id)
    volume.verify_gone()


@pytest.mark.covers(HOST_REGISTRATION, "lifecycle", "import", "deleted_outside")
def test_lifecycle_of_a_registration(terraform, nomad, registration, tmp_path):
    file, volume = plant(tmp_path), registration("this")
    volume.apply(CREATE, capacity="10GB", parameters={"a": "b"})
    volume_id = volume.state["id"]
    assert unmatched_keys(HostVolumeRegistration, nomad.get(HOST_PATH, volume_id)) == [
        "HostVolumeRegistration.constraint"  # Nomad leaves out an empty list
    ]
    volume.verify_import(volume_id)
    volume.apply(UPDATE, capability=READER)
    assert nomad.get(HOST_PATH, volume_id)["CapacityBytes"] == 0

    volume.remove()
    renamed = registration("renamed")
    renamed.plan_fails("moved", capability=READER)
    terraform.write(f"moved {{\n from = {volume.address}\n to = {renamed.address}\n}}")
    terraform.apply({})
    nomad.delete(HOST_PATH, renamed.state["id"])
    renamed.verify_gone()
    assert file.exists()


def test_tainted_renamed_and_protected(terraform, proxy, name):
    first, second = (handle(terraform, HOST, host_arguments(name), n) for n in ("first", "second"))
    first.apply(CREATE, deletion_protection=True)
    file = plant(Path(first.state["host_path"]))
    first.remove()
    second.plan_fails("deletion_protection", "`moved` block")
    terraform.write(f"moved {{\n from = {first.address}\n to = {second.address}\n}}")
    second.apply(UPDATE)
    taint(terraform, second.address)
    second.plan_fails("already exists", "terraform untaint")

    # Where other nodes may be free, the name alone proves nothing.
    proxy.inject(Answer(403, "Permission denied"), "GET /v1/nodes", times=ALWAYS)
    second.apply_fails(REPLACE, "terraform untaint")
    terraform.run("untaint", second.address).succeeded()
    terraform.write("")
    second.remove()
    first.plan_fails("one address", "moved")
    terraform.declare("provider", "nomad", address=late(proxy.address))
    first.plan_fails("one address")
    terraform.remove("provider", "nomad")
    first.plan_fails("one address", flags=["-refresh=false"], node_id=late(proxy.node_id))
    assert file.exists()

    first.plan_fails("one address", allow_replacement=True)


def test_a_shifted_count(terraform, name):
    def volumes(*suffixes):
        names = json.dumps([f"{name}-{suffix}" for suffix in suffixes])
        arguments = host_arguments(Expression(f"{names}[count.index]"))
        terraform.declare("resource", HOST, "these", count=len(suffixes), **arguments)

    volumes("a", "b")
    terraform.try_apply().succeeded()
    paths = [i["attributes"]["host_path"] for i in terraform.stored()["resources"][0]["instances"]]
    file = plant(Path(paths[1]))
    volumes("b")
    terraform.try_apply().failed("The name is taken", "`moved` blocks", "earlier apply")

    terraform.declare("resource", HOST, "b", **host_arguments(f"{name}-b"))
    terraform.write(f"moved {{\n from = {HOST}.these[1]\n to = {HOST}.b\n}}")
    volumes()
    assert terraform.try_apply().succeeded().actions == {f"{HOST}.these[0]": DELETE}
    assert file.exists()


def test_a_registered_path_is_not_deleted(terraform, registration, name):
    volume = handle(terraform, HOST, host_arguments(f"{name}-created"))
    volume.configure()
    terraform.try_apply().succeeded()
    path = volume.state["host_path"]
    file, successor = plant(Path(path)), registration("this")
    volume.remove()
    successor.plan_fails("another resource manages it", "terraform state rm", host_path=path)
    terraform.run("state", "rm", volume.address).succeeded()
    assert terraform.try_apply().succeeded().actions == {successor.address: CREATE}
    terraform.destroy()
    assert file.exists()


def test_a_registration_never_deletes_what_a_plugin_made(terraform, nomad, registration, name):
    body = {"Volume": {"Name": name, "PluginID": "mkdir", "RequestedCapabilities": [API_WRITER]}}
    made = nomad.put(HOST_PATH, "create", body=body)["Volume"]
    file, volume = plant(Path(made["HostPath"])), registration("this")
    volume.configure(host_path=made["HostPath"], allow_replacement=True)
    terraform.run("import", volume.address, made["ID"]).succeeded()
    for flag in ("-destroy", f"-replace={volume.address}"):
        run = terraform.try_apply(flag)
        assert file.exists()
        run.failed("terraform state rm", HOST)

    terraform.run("state", "rm", volume.address).succeeded()
    volume.remove()
    owner = handle(terraform, HOST, host_arguments(name))
    owner.configure()
    terraform.run("import", owner.address, made["ID"]).succeeded()
    terraform.assert_settled()
    assert "data will be deleted" in terraform.destroy().warnings
    assert not file.exists()


def test_one_list_spares_the_reads_of_many(terraform, nomad, proxy, tmp_path, name):
    place = {"node_id": nomad.node_id, "host_path": str(tmp_path), "capability": WRITER}
    names = Expression(f'"{name}-${{count.index}}"')
    terraform.declare("resource", HOST_REGISTRATION, "each", count=30, name=names, **place)
    terraform.try_apply().succeeded()
    edited, gone, *_ = (
        i["attributes"] for i in terraform.stored()["resources"][0]["instances"][::-1]
    )
    volume = nomad.get(HOST_PATH, edited["id"]) | {"Parameters": {"a": "b"}}
    nomad.put(HOST_PATH, "register", body={"Volume": volume})
    nomad.delete(HOST_PATH, gone["id"])

    before = len(proxy.seen("GET /v1/volume/host/.*"))
    actions = terraform.plan("-parallelism=1").actions
    assert actions == {f"{HOST_REGISTRATION}.each[{i}]": a for i, a in ((29, UPDATE), (28, CREATE))}
    # Nine before the list is due, the two that it cannot vouch for, and the plan of the update.
    assert len(proxy.seen("GET /v1/volume/host/.*")) - before <= 12


def test_in_use(terraform, nomad, name):
    volume = handle(terraform, HOST, host_arguments(name))
    volume.apply(CREATE, timeouts={"create": "30s", "delete": "2s"})
    file = plant(Path(volume.state["host_path"]))
    job = use_host_volume(nomad, name)
    terraform.try_apply("-destroy").failed("in use", job)
    edit = {"capability": [WRITER, READER]}
    run = volume.apply_fails(UPDATE, "in use", job, timeouts={"create": "1s"}, **edit)
    assert job in run.warnings

    nomad.delete("/v1/job/{}", job)
    volume.apply(UPDATE, **edit)
    assert file.exists()


def test_ctrl_c_saves_the_volume_untainted(terraform, proxy, name):
    volume = handle(terraform, HOST, host_arguments(name))
    volume.configure()
    waiting = proxy.inject(HANG, "GET /v1/volume/host/.*")
    applying = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: waiting.hits, "the provider to wait")
    os.killpg(applying.pid, signal.SIGINT)
    terraform.finish(applying)
    assert not volume.tainted
    terraform.assert_settled()


def test_a_volume_whose_node_is_gone_is_destroyed(terraform, name):
    # The client must not notice the purge, and register again, while the test runs.
    with Agent(settings='server { min_heartbeat_ttl = "30m" }') as agent:
        terraform.use(agent)
        volume = handle(terraform, HOST, host_arguments(name))
        volume.apply(CREATE)
        file = plant(Path(volume.state["host_path"]))
        agent.put("/v1/node/{}/purge", agent.node_id)
        rules = 'namespace "default" { capabilities = ["host-volume-write"] }'
        terraform.environment["NOMAD_TOKEN"] = agent.new_token(rules)
        command = f"volume delete -type=host -force -namespace=default {volume.state['id']}"
        terraform.try_apply("-destroy").failed(f"nomad {command}")
        terraform.use(agent)
        assert "The volume's node is gone" in terraform.destroy().warnings
        assert file.exists()


def test_a_volume_that_is_not_ready_fails_the_apply(terraform, nomad, proxy, name):
    volume = handle(terraform, HOST, host_arguments(name, timeouts={"create": "1s"}))
    pending = Edited(lambda live: live.update(State="pending"))
    proxy.inject(pending, "GET /v1/volume/host/.*", times=ALWAYS)
    volume.apply_fails(CREATE, "not ready", "terraform untaint")
    file = plant(Path(nomad.get(HOST_PATH, volume.state["id"])["HostPath"]))
    volume.plan_fails("terraform untaint")  # a retry in CI
    terraform.run("untaint", volume.address).succeeded()
    volume.apply_fails(UPDATE, "not ready")
    proxy.heal()
    wait_for(lambda: nomad.get(HOST_PATH, volume.state["id"])["State"] == "ready", "the node")
    terraform.assert_settled()
    assert file.exists()


def test_the_data_is_not_deleted_for_a_pool_that_does_not_exist(terraform, name):
    volume = handle(terraform, HOST, host_arguments(name, allow_replacement=True))
    volume.apply(CREATE)
    volume.plan_fails("node pool does not exist", node_pool=name)
    volume.plan(NO_CHANGE, node_pool="default")
