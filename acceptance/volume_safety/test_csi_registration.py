"""Registrations, and the deprecated CSI types."""

import pytest

from acceptance.support import CREATE, NO_CHANGE, REPLACE, UPDATE
from acceptance.support.witness import unmatched_keys
from acceptance.volume_safety.support import (
    API_WRITER,
    CONTEXT,
    CSI_PATH,
    EXTERNAL,
    LEGACY,
    READER,
    REGISTRATION,
    WRITER,
    csi_arguments,
    handle,
    new_disk,
    plant,
    taint,
    write_csi,
)
from nomad_schemas.volumes.csi import CsiVolumeRegistration
from tools.fault_proxy import Answer


@pytest.fixture
def arguments(csi_root, name):
    return csi_arguments(name, external_id=new_disk(csi_root, name))


@pytest.mark.core
@pytest.mark.covers(REGISTRATION, "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, arguments, name):
    volume = handle(terraform, REGISTRATION, arguments)
    volume.apply(CREATE, context=CONTEXT, mount_options={"fs_type": "xfs"})
    assert unmatched_keys(CsiVolumeRegistration, nomad.get(CSI_PATH, name)) == []
    volume.verify_import(name)
    volume.apply(UPDATE, capability=READER)
    live = nomad.get(CSI_PATH, name)
    assert (live["Context"], live["MountOptions"]["FSType"]) == (CONTEXT, "")
    nomad.delete(CSI_PATH, name)
    volume.plan_fails("needs its context", "node_attach_driver = hostpath")
    volume.configure(context=CONTEXT)
    volume.verify_gone()


@pytest.mark.covers(LEGACY, "lifecycle", "import", "deleted_outside")
def test_lifecycle_of_nomad_volume(terraform, nomad, arguments, name):
    volume = handle(terraform, LEGACY, arguments)
    assert "Deprecated" in volume.apply(CREATE, capability=[], **WRITER).warnings
    created = nomad.get(CSI_PATH, name)
    assert (created["RequestedCapabilities"], created["AccessMode"]) == ([API_WRITER], "")
    volume.apply(UPDATE, capability=WRITER)
    assert nomad.get(CSI_PATH, name)["ModifyIndex"] == created["ModifyIndex"]
    volume.verify_import(name)
    nomad.delete(CSI_PATH, name)
    volume.verify_gone()


@pytest.mark.covers(EXTERNAL, "lifecycle", "import", "deleted_outside")
def test_lifecycle_of_nomad_external_volume(terraform, nomad, csi_root, name):
    volume = handle(terraform, EXTERNAL, csi_arguments(name))
    volume.apply(CREATE, capacity_min="1GB", mount_options={"fs_type": "xfs"})
    volume.apply(UPDATE, capacity_min="2 GB")
    assert nomad.get(CSI_PATH, name)["Capacity"] == 2 * 10**9
    volume.verify_import(name)
    nomad.delete(f"{CSI_PATH}/delete", name)
    volume.verify_gone()


def test_every_replacement_keeps_the_context(terraform, nomad, proxy, csi_root, arguments, name):
    def context(volume_id=name):
        return nomad.get(CSI_PATH, volume_id)["Context"]

    file = plant(csi_root / "volumes" / name)
    write_csi(nomad, name, CSI_PATH, ExternalID=name, Context=CONTEXT)
    arguments |= {"secrets": {}}
    volume = handle(terraform, REGISTRATION, arguments)
    volume.apply_fails(CREATE, "already exists", "another external_id", external_id="other")
    volume.apply(CREATE, external_id=name)
    assert volume.state["context"] == CONTEXT

    volume.apply(REPLACE, name=f"{name}-2")
    taint(terraform, volume.address)
    volume.apply(REPLACE)
    assert context() == CONTEXT

    first = {"name": f"{name}-2", "lifecycle": {"create_before_destroy": True}}
    volume.apply(REPLACE, f"-replace={volume.address}", **first)
    assert context() == CONTEXT
    volume.apply(REPLACE, volume_id=f"{name}-2", **first)
    assert (context(f"{name}-2"), nomad.find(CSI_PATH, name)) == (CONTEXT, None)

    volume.remove()
    renamed = handle(terraform, REGISTRATION, arguments, "renamed")
    renamed.plan_fails("moved", volume_id=f"{name}-2", name=f"{name}-2")
    terraform.write(f"moved {{\n from = {volume.address}\n to = {renamed.address}\n}}")
    terraform.apply({})
    assert context(f"{name}-2") == CONTEXT

    renamed.plan_fails("namespace does not exist", "create that first", namespace="nowhere")
    proxy.inject(Answer(500, "disk offline"), "PUT /v1/volume/csi/.*")
    run = renamed.apply_fails(REPLACE, "disk offline", volume_id=f"{name}-3")
    assert "node_attach_driver = hostpath" in run.warnings
    assert file.exists()


def test_without_deregistering(terraform, nomad, arguments, name):
    volume = handle(terraform, REGISTRATION, arguments)
    volume.apply(CREATE, deregister_on_destroy=False, context={**CONTEXT, "share": "exports"})
    volume.apply(UPDATE, deregister_on_destroy=False, context=CONTEXT)
    volume.plan_fails("- name", "deregister_on_destroy = true", name="other")
    volume.apply(UPDATE, deregister_on_destroy=True)
    volume.plan(REPLACE, name="other")

    volume.configure(deregister_on_destroy=False)
    terraform.try_apply().succeeded()
    terraform.destroy()
    assert nomad.get(CSI_PATH, name)["ExternalID"] == name

    terraform.declare("resource", "nomad_namespace", "refreshed", name=name)
    terraform.try_apply("-target=nomad_namespace.refreshed").succeeded()
    volume.apply(CREATE, deregister_on_destroy=False, depends_on=["nomad_namespace.refreshed"])


@pytest.mark.parametrize("cli_name", ["tofu"])  # the table of arguments uses Terraform
def test_write_only_values(terraform, nomad, csi_root, arguments, name):
    volume = handle(terraform, REGISTRATION, arguments)
    options = {"mount_flags_wo": ["password=planted-flag"]}
    volume.apply(CREATE, secrets_wo={"key": "planted-first"}, mount_options=options)
    volume.apply(UPDATE, secrets_wo={"key": "planted-second"}, mount_options=options)
    assert volume.state["secrets_wo_version"] == 2
    assert volume.state["mount_options"][0]["mount_flags_wo_version"] == 1
    assert "planted" not in terraform.state_file.read_text()
    assert "planted-second" in (csi_root / "calls.jsonl").read_text()
    volume.plan(NO_CHANGE, secrets_wo={"a": "b"}, secrets_wo_version=2, mount_options=options)

    write_csi(nomad, name, CSI_PATH)  # clears the flags
    volume.apply(UPDATE)
    assert nomad.get(CSI_PATH, name)["MountOptions"]["MountFlags"] == ["[REDACTED]"]
