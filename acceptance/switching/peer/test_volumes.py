"""What the guide says about volumes, and about going back with them."""

from pathlib import Path

import pytest

from acceptance.support import CREATE, REPLACE, UPDATE, late
from acceptance.switching.peer.going_back import clean_state
from acceptance.switching.peer.trials import NOTHING, PLAN_FAILS, gives
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    EXTERNAL,
    HOST,
    HOST_REGISTRATION,
    READER,
    WRITER,
    csi_arguments,
    host_arguments,
    plant,
    plant_in,
    rack,
    taint,
    write_csi,
)

pytestmark = pytest.mark.usefixtures("csi_root")


@gives(go=REPLACE, ours=PLAN_FAILS)
def test_a_tainted_volume(trial, name, expected):
    trial.set(CSI, **csi_arguments(name)).apply()
    taint(trial.terraform, f"{CSI}.this")
    assert trial.plan() == expected


@gives(go=REPLACE, ours=PLAN_FAILS)
def test_a_new_volume_id(trial, name, expected):
    trial.set(CSI, **csi_arguments(name)).apply()
    assert trial.set(CSI, volume_id=f"{name}-new").plan() == expected


@gives(go=UPDATE, ours=PLAN_FAILS)
def test_an_edit_that_nomad_refuses(trial, name, expected):
    trial.set(CSI, **csi_arguments(name, parameters={"tier": "slow"})).apply()
    assert trial.set(CSI, parameters={"tier": "fast"}).plan() == expected


@gives(go=REPLACE, ours=UPDATE)
def test_another_capability(trial, name, expected):
    trial.set(CSI, **csi_arguments(name)).apply()
    assert trial.set(CSI, capability=[WRITER, READER]).plan() == expected


@gives(go=CREATE, ours=PLAN_FAILS)
def test_a_create_meets_a_volume(trial, nomad, name, expected):
    write_csi(nomad, name)
    assert trial.set(CSI, **csi_arguments(name)).attempt() == expected


@gives(go=UPDATE, ours=PLAN_FAILS)
def test_an_update_that_would_erase_imported_mount_flags(trial, nomad, name, expected):
    write_csi(nomad, name, MountOptions={"MountFlags": ["noatime"]})
    trial.terraform.write(f'import {{\nto = {CSI}.this\nid = "{name}@default"\n}}')
    assert trial.set(CSI, **csi_arguments(name, capacity_min="1GiB")).attempt() == expected


@gives(go=REPLACE, ours=UPDATE)
def test_topology_request_is_left_out(trial, name, expected):
    trial.set(CSI, **csi_arguments(name, topology_request=rack("R1"))).apply()
    assert trial.set(CSI, topology_request=None).plan() == expected


@gives(go=REPLACE, ours=UPDATE)
def test_an_unknown_plugin(trial, name, expected):
    trial.set(CSI, **csi_arguments(name)).apply()
    assert trial.set(CSI, plugin_id=late("hostpath")).plan() == expected


@gives(go=False, ours=True)
def test_whether_a_plugins_data_outlasts_a_registration(trial, nomad, name, expected):
    trial.set(HOST, **host_arguments(name)).apply()
    made = trial.terraform.state(f"{HOST}.this")
    file = plant(Path(made["host_path"]))
    trial.terraform.state_file.unlink()
    trial.terraform.remove("resource", HOST, "this")
    place = {key: made[key] for key in ("name", "node_id", "host_path")}
    trial.set(HOST_REGISTRATION, **place, capability=WRITER)
    trial.terraform.run("import", f"{HOST_REGISTRATION}.this", f"{made['id']}@default").succeeded()
    trial.attempt("-destroy")
    assert file.exists() is expected


@pytest.mark.parametrize("provider", ["ours"])
@pytest.mark.parametrize("type_name", [CSI, EXTERNAL])
def test_going_back_after_clone_id_was_removed(trial, nomad, name, type_name):
    source = write_csi(nomad, f"{name}-source")["ExternalID"]
    trial.set(type_name, **csi_arguments(name, clone_id=source)).apply()
    trial.set(type_name, clone_id=None).apply()
    clean_state(trial.terraform)
    trial.run_with("go")
    assert trial.plan() == NOTHING


@pytest.mark.parametrize("provider", ["ours"])
def test_prevent_destroy_guards_the_way_back(trial, nomad, csi_root, name):
    trial.set(CSI, **csi_arguments(name, topology_request=rack("R1"))).apply()
    file = plant_in(csi_root, nomad.get(CSI_PATH, name))
    trial.set(CSI, topology_request=None).apply()
    clean_state(trial.terraform)
    trial.run_with("go")
    assert trial.plan() == REPLACE
    assert trial.set(CSI, lifecycle={"prevent_destroy": True}).attempt() == PLAN_FAILS
    assert trial.set(CSI, topology_request=rack("R1")).attempt() == NOTHING
    assert file.exists()


@pytest.mark.parametrize("provider", ["ours"])
def test_going_back_after_a_volume_grew_outside(trial, nomad, name):
    trial.set(EXTERNAL, **csi_arguments(name, capacity_min="1GiB", capacity_max="2GiB")).apply()
    write_csi(nomad, name, RequestedCapacityMinBytes=3 * 2**30, RequestedCapacityMaxBytes=9 * 2**30)
    trial.apply()
    trial.run_with("go")
    assert trial.plan() == NOTHING
