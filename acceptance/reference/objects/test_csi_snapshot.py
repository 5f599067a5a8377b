import json
import shutil
import sys
from pathlib import Path

import pytest

from acceptance.reference.objects.volumes import csi_volume
from acceptance.support import CREATE, REPLACE, UPDATE, late
from tools import dev_agent
from tools.fault_proxy import LOSE_REPLY, Answer


@pytest.fixture
def listing_root(nomad):
    """The data folder of a plugin, `listing`, that can list its snapshots."""
    root = nomad.folder / "csi-listing"
    nomad.run_job(
        (dev_agent.HERE / "csi-plugin.nomad.hcl").read_text(),
        python=sys.executable,
        script=Path(__file__).with_name("listing_plugin.py"),
        data_root=root,
        plugin_id="listing",
    )
    nomad.wait_for_csi_plugin("listing")
    yield root
    nomad.purge_job("csi-listing")


def last_request(root, method):
    calls = map(json.loads, (root / "calls.jsonl").read_text().splitlines())
    return [call["request"] for call in calls if call["method"] == method][-1]


@pytest.mark.covers("nomad_csi_snapshot", "lifecycle", "import", "deleted_outside")
def test_lifecycle(listing_root, terraform, proxy, name):
    def data():
        return (listing_root / "snapshots" / snapshot.state["id"] / "data").read_text()

    snapshot = terraform.resource("nomad_csi_snapshot", volume_id=name, secrets={"key": "a=b"})
    with csi_volume(proxy, name, "listing") as external_id:
        file = listing_root / "volumes" / external_id / "data"
        file.write_text("first")
        earlier = {"Snapshots": [{"SourceVolumeID": name, "Name": "on the first page"}]}
        proxy.put("/v1/volumes/snapshot", body=earlier)
        snapshot.apply(CREATE, name="one", parameters={"tier": "cold"})
        assert (snapshot.state["ready"], snapshot.state["external_volume_id"]) == (
            True,
            external_id,
        )
        assert last_request(listing_root, "CreateSnapshot")["parameters"] == {"tier": "cold"}
        file.write_text("second")
        assert data() == "first"
        assert snapshot.verify_import(f"listing:{snapshot.state['id']}", UPDATE)["ready"]

        first = listing_root / "snapshots" / snapshot.state["id"]
        lost = proxy.inject(LOSE_REPLY, "PUT /v1/volumes/snapshot")
        assert "data will be deleted" in snapshot.apply(REPLACE, name="two").warnings
        assert (data(), first.exists(), lost.hits) == ("second", False, 1)
        assert last_request(listing_root, "DeleteSnapshot")["secrets"] == {"key": "a=b"}
    terraform.assert_settled()
    shutil.rmtree(listing_root / "snapshots" / snapshot.state["id"])
    snapshot.verify_gone()


def test_the_data_is_never_lost_by_surprise(terraform, nomad, csi_root, name):
    snapshot = terraform.resource("nomad_csi_snapshot")
    with csi_volume(nomad, name):
        snapshot.apply(CREATE, name=name, volume_id=name)
        data = csi_root / "snapshots" / snapshot.state["id"]
        (data / "mark").touch()
        overlapping = {"create_before_destroy": True}
        snapshot.configure(name=name, volume_id=name, lifecycle=overlapping)
        snapshot.apply(REPLACE, f"-replace={snapshot.address}")
        same = {"name": name, "volume_id": name}
        snapshot.plan_fails("parameters cannot change", "its name", parameters={"a": "b"}, **same)
        snapshot.apply(UPDATE, parameters=late({}), **same)
        snapshot.apply_fails(UPDATE, "volume_id cannot change", name=name, volume_id=late("other"))
        # The alternative is to delete it, and fail to take another.
        snapshot.plan_fails("Volume not found", name=f"{name}-2", volume_id="other")

        snapshot.apply(UPDATE, deletion_protection=True, **same)
        terraform.try_plan("-destroy").failed("The snapshot is protected")
        snapshot.plan_fails("deletion_protection", name=f"{name}-2", volume_id=name)
        snapshot.apply(UPDATE, **same)

        snapshot.remove()
        renamed = terraform.resource("nomad_csi_snapshot", "renamed")
        renamed.plan_fails("moved", name=name, volume_id=late(name))
        renamed.remove()
    assert (data / "mark").exists()
    assert "The snapshot's data will be deleted" in terraform.destroy().warnings
    assert not data.exists()


def test_snapshots_do_not_take_each_others_names(terraform, nomad, csi_root, name):
    def declare(*names):
        for label, each in zip("ab", names, strict=True):
            arguments = {"volume_id": name, "name": f"{name}-{each}"}
            terraform.declare("resource", "nomad_csi_snapshot", label, **arguments)

    with csi_volume(nomad, name):
        declare(1, 2)
        terraform.try_apply().succeeded()
        declare(2, 3)
        terraform.try_plan().failed("moved")
        declare(3, 2)
        terraform.apply({"nomad_csi_snapshot.a": REPLACE})


def test_a_snapshot_that_is_not_ready_fails_the_apply(terraform, proxy, csi_root, name):
    terraform.use(proxy)
    snapshot = terraform.resource("nomad_csi_snapshot", volume_id=name)
    with csi_volume(proxy, name):
        pending = json.dumps({"Snapshots": [{"ID": f"{name}-pending", "IsReady": False}]})
        proxy.inject(Answer(200, pending), "PUT /v1/volumes/snapshot", times=2)
        snapshot.apply_fails(CREATE, "not ready", name=name, timeouts={"create": "100ms"})
        assert snapshot.tainted
        snapshot.apply(REPLACE, name=name)
        assert snapshot.state["ready"]


@pytest.mark.example("resources/nomad_csi_snapshot")
def test_example(example, nomad, csi_root):
    with csi_volume(nomad, "orders"):
        terraform = example()
        assert (csi_root / "snapshots" / terraform.outputs["snapshot_id"]).is_dir()

        restored = nomad.get("/v1/volume/csi/orders-restored")["CreateIndex"]
        file = terraform.folder / "0-resource.tf"
        rotated = file.read_text().replace("before-upgrade", "before-next-upgrade")
        file.write_text(rotated.replace("[snapshot_id]", "[]"))
        terraform.try_apply().failed("untouched", "ignore_changes = [snapshot_id]")
        terraform.try_apply().failed("untouched", "ignore_changes = [snapshot_id]")  # CI retries
        file.write_text(rotated)
        terraform.assert_settled()
        assert nomad.get("/v1/volume/csi/orders-restored")["CreateIndex"] == restored


def test_a_tainted_snapshot_stays_if_its_volume_is_gone(terraform, nomad, csi_root, name):
    snapshot = terraform.resource("nomad_csi_snapshot")
    with csi_volume(nomad, name):
        snapshot.apply(CREATE, name=name, volume_id=name)
    data = csi_root / "snapshots" / snapshot.state["id"]
    terraform.run("taint", snapshot.address).succeeded()
    run = terraform.try_apply()
    assert data.exists()
    run.failed("The snapshot was not destroyed", "terraform untaint")
    terraform.run("untaint", snapshot.address).succeeded()
    terraform.assert_settled()


def test_an_unknown_name_replaces_the_snapshot_only_if_it_differs(terraform, nomad, csi_root, name):
    snapshot = terraform.resource("nomad_csi_snapshot", volume_id=name)
    with csi_volume(nomad, name):
        snapshot.apply(CREATE, name=name)
        first = csi_root / "snapshots" / snapshot.state["id"]
        (first / "mark").touch()
        snapshot.configure(name=late(name))
        terraform.try_apply().succeeded()
        assert (first / "mark").exists()

        assert "data will be deleted" in snapshot.apply(UPDATE, name=late(f"{name}-2")).warnings
        assert not first.exists()
        assert (csi_root / "snapshots" / snapshot.state["id"]).is_dir()


def test_an_unknown_name_costs_no_protected_or_only_snapshot(terraform, proxy, csi_root, name):
    terraform.use(proxy)
    snapshot = terraform.resource("nomad_csi_snapshot", volume_id=name)
    with csi_volume(proxy, name):
        snapshot.apply(CREATE, name=name, deletion_protection=True)
        first = snapshot.state["id"]
        snapshot.configure(name=late(f"{name}-2"), deletion_protection=True)
        terraform.try_apply().failed("is protected")
        snapshot.apply(UPDATE, name=name)

        pending = json.dumps({"Snapshots": [{"ID": f"{name}-pending", "IsReady": False}]})
        proxy.inject(Answer(200, pending), "PUT /v1/volumes/snapshot", times=2)
        snapshot.configure(name=late(f"{name}-3"), timeouts={"create": "100ms"})
        terraform.try_apply().failed("not ready")
        assert snapshot.state["id"] == first
        assert (csi_root / "snapshots" / first).is_dir()
