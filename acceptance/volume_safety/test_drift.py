"""What somebody does to a volume outside Terraform never costs its data."""

from pathlib import Path

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.volume_safety.support import (
    API_WRITER,
    CONTEXT,
    CSI,
    CSI_PATH,
    EXTERNAL,
    GIB,
    HOST,
    HOST_PATH,
    LEGACY,
    READER,
    REGISTRATION,
    WRITER,
    csi_arguments,
    handle,
    host_arguments,
    new_disk,
    plant,
    plant_in,
    sent,
    write_csi,
)


@pytest.mark.both_clis
def test_a_volume_that_grew_past_its_maximum(terraform, nomad, csi_root, name):
    def declare(**more):
        arguments = {"capacity_min": "1GiB", "capacity_max": "2GiB", "allow_replacement": True}
        for type_name in (CSI, EXTERNAL):
            own = csi_arguments(f"{name}-{type_name}", **arguments | more)
            terraform.declare("resource", type_name, "it", **own)

    declare()
    terraform.try_apply().succeeded()
    # One is given a new maximum, and the other none.
    grown = [
        write_csi(nomad, f"{name}-{t}", RequestedCapacityMin=5 * GIB, RequestedCapacityMax=most)
        for t, most in ((CSI, 8 * GIB), (EXTERNAL, 0))
    ]
    files = [plant_in(csi_root, volume) for volume in grown]
    assert 'capacity_max = "8.0 GiB"' in terraform.apply({}).warnings

    both = {f"{CSI}.it": UPDATE, f"{EXTERNAL}.it": UPDATE}
    declare(capability=[WRITER, READER])
    terraform.apply(both)
    declare(capability=[WRITER, READER], capacity_min="5GiB", capacity_max="8GiB")
    assert "keeps Nomad's" not in terraform.apply({f"{EXTERNAL}.it": UPDATE}).warnings
    assert [nomad.get(CSI_PATH, volume["ID"])["Capacity"] for volume in grown] == [5 * GIB] * 2
    assert all(file.exists() for file in files)


def test_host_parameters_that_the_plugin_would_not_apply_again(terraform, nomad, name):
    arguments = host_arguments(name, parameters={"mode": "0750"}, allow_replacement=True)
    terraform.declare("resource", HOST, "it", **arguments)
    terraform.try_apply().succeeded()
    state = terraform.state(f"{HOST}.it")
    file = plant(Path(state["host_path"]))
    volume = {"ID": state["id"], "Name": name, "RequestedCapabilities": [API_WRITER]}
    nomad.put(HOST_PATH, "create", body={"Volume": volume})
    assert "keeps Nomad's parameters" in terraform.apply({}).warnings
    assert file.exists()


def test_a_configured_context_outranks_the_remembered_one(terraform, nomad, csi_root, name):
    volume = handle(terraform, REGISTRATION, csi_arguments(name, external_id=name))
    new_disk(csi_root, name)
    volume.apply(CREATE, context=CONTEXT | {"share": "old"})
    write_csi(nomad, name, CSI_PATH, Context=CONTEXT)
    volume.apply(UPDATE, context=CONTEXT, capability=READER)
    assert nomad.get(CSI_PATH, name)["Context"] == CONTEXT


@pytest.mark.both_clis
def test_a_volume_that_was_registered_again_by_hand(terraform, nomad, proxy, csi_root, name):
    ids = {t: f"{name}-{t}" for t in (CSI, EXTERNAL, REGISTRATION, LEGACY)}
    secrets = {"key": "value"}
    more = {
        CSI: {"secrets_wo": secrets},
        EXTERNAL: {},
        REGISTRATION: {"external_id": new_disk(csi_root, ids[REGISTRATION])},
        LEGACY: {"external_id": new_disk(csi_root, ids[LEGACY]), "secrets": secrets},
    }
    for type_name, volume_id in ids.items():
        if disk := more[type_name].get("external_id"):
            write_csi(nomad, volume_id, CSI_PATH, ExternalID=disk, Context=CONTEXT)
        terraform.declare(
            "resource", type_name, "it", **csi_arguments(volume_id, **more[type_name])
        )
    terraform.try_apply().succeeded()

    before = {volume_id: nomad.get(CSI_PATH, volume_id) for volume_id in ids.values()}
    for volume_id, volume in before.items():
        nomad.delete(CSI_PATH, volume_id, force="true")
        write_csi(nomad, volume_id, CSI_PATH, ExternalID=volume["ExternalID"])
    terraform.try_apply("-refresh-only").succeeded()
    # One registration took its volume over, and has never been told whether it has secrets.
    assert "node_attach_driver" in terraform.try_plan().failed("secrets = {}").warnings
    arguments = csi_arguments(ids[REGISTRATION], **more[REGISTRATION], secrets={})
    terraform.declare("resource", REGISTRATION, "it", **arguments)
    terraform.apply({f"{type_name}.it": UPDATE for type_name in ids})
    for volume_id, volume in before.items():
        assert nomad.get(CSI_PATH, volume_id)["Context"] == volume["Context"]
    assert [sent(proxy, ids[t])[-1]["Secrets"] for t in (CSI, LEGACY)] == [secrets, secrets]
