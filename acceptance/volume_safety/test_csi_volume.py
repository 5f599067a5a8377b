"""nomad_csi_volume from creation to import."""

import pytest

from acceptance.support import CREATE, NO_CHANGE, UPDATE
from acceptance.support.witness import unmatched_keys
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    GIB,
    READER,
    WRITER,
    csi_arguments,
    handle,
    plant_in,
    plugin_calls,
    rack,
)
from nomad_schemas.volumes.csi import CsiVolume


@pytest.mark.core
@pytest.mark.both_clis
@pytest.mark.covers(CSI, "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, csi_root, name):
    constant = csi_arguments(name, parameters={"tier": "fast"}, topology_request=rack("R1"))
    volume = handle(terraform, CSI, constant)
    volume.apply(CREATE, capacity_min="0GiB", secrets={"key": "first"})
    created = nomad.get(CSI_PATH, name)
    assert unmatched_keys(CsiVolume, created) == []
    assert volume.state["context"] == created["Context"] != {}
    assert volume.state["topologies"] == [{"segments": {"rack": "R1"}}]
    file = plant_in(csi_root, created)

    options = {"fs_type": "ext4", "mount_flags": ["noatime"]}
    hidden = {"secrets": {"key": "second"}, "mount_options": options}
    volume.apply(UPDATE, capacity_min="20GiB", capability=[WRITER, READER], **hidden)
    assert volume.state["capacity"] == nomad.get(CSI_PATH, name)["Capacity"] == 20 * GIB
    assert nomad.get(CSI_PATH, name)["MountOptions"]["MountFlags"] == ["[REDACTED]"]
    volume.plan(NO_CHANGE, capacity_min="20480 MiB", capability=[READER, WRITER], **hidden)

    volume.apply(UPDATE, capacity_min="21474836481", capacity_max="30GB")
    assert nomad.get(CSI_PATH, name)["MountOptions"] == {"FSType": "", "MountFlags": None}
    expansions = plugin_calls(csi_root, "ControllerExpandVolume", created["ExternalID"])
    assert [call.get("secrets") for call in expansions] == [{"key": "second"}, None]
    imported = volume.verify_import(f"{name}@default")
    assert (imported["capacity_min"], imported["capacity_max"]) == ("21474836481 B", "30 GB")
    assert imported["context"] == created["Context"]
    assert file.exists()

    nomad.delete(f"{CSI_PATH}/delete", name)
    volume.verify_gone()
