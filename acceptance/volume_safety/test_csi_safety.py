"""The plans that would lose a CSI volume's data, and the way out of each refusal."""

from types import SimpleNamespace

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    HOST,
    REGISTRATION,
    csi_arguments,
    handle,
    host_arguments,
    plant_in,
    taint,
    write_csi,
)

EXISTS = ("already exists", "terraform untaint", "`moved`", "terraform import")


@pytest.fixture
def filled(terraform, nomad, csi_root, name):
    """Return a function that creates a volume with a file in it."""

    def create(**arguments):
        volume = handle(terraform, CSI, csi_arguments(name))
        volume.configure(**arguments)
        terraform.try_apply().succeeded()
        return volume, refill()

    def refill():
        return plant_in(csi_root, nomad.get(CSI_PATH, name))

    return SimpleNamespace(create=create, refill=refill)


@pytest.mark.both_clis
def test_changes_that_nomad_refuses(terraform, filled, name):
    volume, file = filled.create(capacity_min="2GiB")
    edits = {"name": f"{name}-2", "parameters": {"a": "b"}, "capacity_max": "1GiB"}
    volume.plan_fails("- name", "- parameters", "- capacity_max", "allow_replacement", **edits)
    assert file.exists()
    run = volume.apply(REPLACE, allow_replacement=True, **edits)
    assert "data will be deleted" in run.warnings
    assert not file.exists()

    volume.configure(name=name)
    terraform.try_apply("-destroy").failed("terraform destroy -refresh=false")
    terraform.destroy("-refresh=false")


@pytest.mark.core
@pytest.mark.both_clis
def test_deletion_protection(terraform, filled, name):
    trigger = {"lifecycle": {"replace_triggered_by": ["terraform_data.trigger"]}}
    terraform.declare("resource", "terraform_data", "trigger", input=1)
    volume, file = filled.create(deletion_protection=True, **trigger)
    by_request = f"-replace={volume.address}"
    terraform.try_plan("-destroy").failed("deletion_protection")
    volume.plan_fails("deletion_protection", flags=[by_request], deletion_protection=False)
    volume.plan_fails("deletion_protection", volume_id=f"{name}-2", allow_replacement=True)
    terraform.declare("resource", "terraform_data", "trigger", input=2)
    volume.plan_fails("deletion_protection", deletion_protection=True, **trigger)
    terraform.declare("resource", "terraform_data", "trigger", input=1)

    # Without a refresh, the plan of a tainted resource can only warn, and the delete refuses.
    taint(terraform, volume.address)
    volume.plan_fails("deletion_protection", "terraform untaint", allow_replacement=True)
    volume.apply_fails(REPLACE, "deletion_protection", flags=["-refresh=false"])
    assert file.exists()

    terraform.run("untaint", volume.address).succeeded()
    volume.apply(UPDATE, deletion_protection=False, **trigger)
    assert terraform.try_apply(by_request).succeeded().actions == {volume.address: REPLACE}
    assert not file.exists()
    file = filled.refill()
    terraform.declare("resource", "terraform_data", "trigger", input=2)
    assert terraform.try_apply().succeeded().actions[volume.address] == REPLACE
    assert not file.exists()


@pytest.mark.core
@pytest.mark.both_clis
def test_tainted(terraform, filled, name):
    volume, file = filled.create()
    taint(terraform, volume.address)
    volume.plan_fails(*EXISTS)
    # The plan sees only the new ID, so it is the delete that refuses.
    volume.apply_fails(REPLACE, "terraform untaint", volume_id=f"{name}-2", name=f"{name}-2")
    terraform.run("untaint", volume.address).succeeded()
    volume.configure()
    terraform.assert_settled()
    assert file.exists()

    taint(terraform, volume.address)
    run = volume.apply(REPLACE, allow_replacement=True)
    assert "will be deleted" in run.warnings
    assert not file.exists()

    taint(terraform, volume.address)
    volume.configure()
    terraform.destroy("-refresh=false")


@pytest.mark.slow
@pytest.mark.xfail(strict=True, reason="Terraform makes the same calls as for a -replace")
def test_tainted_under_create_before_destroy(terraform, filled, name):
    first = {"lifecycle": {"create_before_destroy": True}}
    volume, file = filled.create(**first)
    taint(terraform, volume.address)
    volume.configure(volume_id=f"{name}-2", name=f"{name}-2", **first)
    terraform.try_apply()
    assert file.exists()


@pytest.mark.both_clis
def test_renamed(terraform, filled, name):
    old, file = filled.create()
    old.remove()
    new = handle(terraform, CSI, csi_arguments(name), "new")
    new.plan_fails(*EXISTS)
    # As in a renamed module that also holds the namespace and the plugin.
    new.plan_fails("moved", namespace=late("default"), plugin_id=late("hostpath"))
    new.configure()
    terraform.write(f"moved {{\n from = {old.address}\n to = {new.address}\n}}")
    terraform.apply({})

    new.remove()
    old.configure()
    terraform.write(f'import {{\n id = "{name}"\n to = {old.address}\n}}')
    old.plan_fails("another resource manages it", "terraform state rm")
    terraform.run("state", "rm", new.address).succeeded()
    assert terraform.try_apply().succeeded().actions == {}
    assert file.exists()

    terraform.write("")
    old.remove()
    new.plan_fails("moved", allow_replacement=True)
    assert "data will be deleted" in terraform.try_apply(f"-target={old.address}").warnings
    new.apply(CREATE)
    assert not file.exists()


@pytest.mark.both_clis
def test_create_before_destroy(terraform, filled, name):
    first = {"lifecycle": {"create_before_destroy": True}}
    volume, file = filled.create(**first)
    by_request = [f"-replace={volume.address}"]
    volume.apply_fails(REPLACE, *EXISTS, flags=by_request, allow_replacement=True, **first)
    assert "deposed" not in terraform.instance(volume.address)

    # Under another ID and the same name, the plugin would hand out the same storage.
    edit = {"volume_id": f"{name}-2", "allow_replacement": True, **first}
    volume.apply_fails(REPLACE, "same storage", **edit)
    assert "deposed" not in terraform.instance(volume.address)

    taint(terraform, volume.address)
    volume.apply_fails(REPLACE, *EXISTS, allow_replacement=True, **first)
    assert "deposed" not in terraform.instance(volume.address)
    terraform.run("untaint", volume.address).succeeded()
    volume.configure(**first)
    terraform.assert_settled()
    assert file.exists()

    volume.apply(REPLACE, name=f"{name}-2", **edit)
    assert not file.exists()

    # Without create_before_destroy, the ID and the name are free in time.
    volume.configure(volume_id=f"{name}-2", name=f"{name}-2")
    assert terraform.try_apply(*by_request).succeeded().actions == {volume.address: REPLACE}


@pytest.mark.both_clis
def test_unknown_values_never_replace(terraform, nomad, filled, name):
    volume, file = filled.create(capacity_min="1GiB", parameters={"a": "b"})
    index = nomad.get(CSI_PATH, name)["ModifyIndex"]
    same = {"volume_id": name, "name": name, "plugin_id": "hostpath", "namespace": "default"}
    same |= {"capacity_min": "0", "parameters": {"a": "b"}, "snapshot_id": ""}
    volume.apply(UPDATE, **{key: late(value) for key, value in same.items()})

    edit = {"volume_id": late(f"{name}-2"), "allow_replacement": True}
    volume.apply_fails(UPDATE, "untouched", "volume_id", **edit)
    assert nomad.get(CSI_PATH, name)["ModifyIndex"] == index
    assert file.exists()
    volume.plan_fails("Plan again, with a refresh", flags=["-refresh=false"])
    volume.plan(REPLACE)


def test_a_replacement_whose_new_id_is_taken(terraform, nomad, filled, name):
    volume, file = filled.create()
    write_csi(nomad, f"{name}-2")
    moved = {"volume_id": f"{name}-2", "name": f"{name}-2"}
    volume.plan_fails("already exists", **moved, allow_replacement=True)
    assert file.exists()
    nomad.delete(f"{CSI_PATH}/delete", f"{name}-2")
    volume.apply(REPLACE)


def test_equal_resources_share_a_volume(terraform, nomad, csi_root, name):
    for label in ("first", "second"):
        terraform.declare("resource", CSI, label, **csi_arguments(name))
        terraform.declare("resource", HOST, label, **host_arguments(name, node_id=nomad.node_id))
    terraform.apply({f"{t}.{label}": CREATE for t in (CSI, HOST) for label in ("first", "second")})
    assert terraform.state(f"{HOST}.first")["id"] == terraform.state(f"{HOST}.second")["id"]
    for type_name in (CSI, HOST):
        terraform.remove("resource", type_name, "second")
    assert terraform.try_plan().failed().errors.count("another resource manages it") == 2


def test_shared_storage_outlives_the_first_delete(terraform, nomad, filled, name):
    volume, file = filled.create()
    write_csi(nomad, f"{name}-twin", Name=name)
    assert "data was kept" in terraform.destroy().warnings
    assert file.exists()

    volume.plan_fails("same storage", f"{name}-twin")
    volume.plan(CREATE, name=f"{name}-2")


@pytest.mark.both_clis
def test_switching_to_a_registration_keeps_the_data(terraform, filled, name):
    volume, file = filled.create(capacity_min="1GiB")
    arguments = csi_arguments(name, external_id=volume.state["external_id"])
    volume.remove()
    registration = handle(terraform, REGISTRATION, arguments)
    registration.plan_fails("destroyed")
    registration.plan_fails("another resource manages it", volume_id="a", name="a")
    registration.configure()
    terraform.write(f"removed {{\n from = {volume.address}\n lifecycle {{ destroy = false }}\n}}")
    terraform.try_apply().succeeded()
    assert registration.state["context"]["path"] == str(file.parent)
    assert file.exists()


def test_a_volume_is_not_deleted_by_the_plan_that_copies_it(terraform, nomad, csi_root, name):
    old = handle(terraform, CSI, csi_arguments(name), "old")
    old.apply(CREATE)
    file, source = plant_in(csi_root, nomad.get(CSI_PATH, name)), old.state["external_id"]
    refusal = "would be deleted before it is copied"
    old.plan_fails(refusal, name=f"{name}-2", clone_id=source, allow_replacement=True)

    snapshot = handle(terraform, "nomad_csi_snapshot", {"name": name, "volume_id": name})
    old.configure(parameters={"tier": "fast"}, allow_replacement=True)
    snapshot.plan_fails(refusal)
    old.remove()
    snapshot.plan_fails(refusal)
    snapshot.remove()

    new = handle(terraform, CSI, csi_arguments(f"{name}-new", clone_id=source), "new")
    new.plan_fails(refusal, "earlier apply")
    old.configure()
    new.apply(CREATE)
    old.remove()
    terraform.try_apply().succeeded()
    assert (csi_root / "volumes" / new.state["external_id"] / file.name).exists()


def test_a_snapshot_is_not_deleted_by_the_plan_that_restores_it(terraform, nomad, name):
    write_csi(nomad, name)
    snapshot = terraform.resource("nomad_csi_snapshot", volume_id=name)
    snapshot.apply(CREATE, name=name)
    arguments = csi_arguments(f"{name}-restored", snapshot_id=snapshot.state["id"])
    handle(terraform, CSI, arguments).configure()
    snapshot.plan_fails("would be deleted before it is copied", name=f"{name}-next")
    snapshot.configure(name=name)
    terraform.try_apply().succeeded()
