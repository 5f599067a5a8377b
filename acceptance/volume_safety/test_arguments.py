"""Every argument of every volume type is applied in place, replaces, or is refused at plan."""

import json

import pytest

from acceptance.support import REPLACE, UPDATE
from acceptance.support.witness import PATHS
from acceptance.volume_safety.edits import ABSENT_NODE, IN_PLACE, REFUSED, STORED, edits_of
from acceptance.volume_safety.support import (
    CSI,
    EXTERNAL,
    HOST,
    HOST_REGISTRATION,
    LEGACY,
    REGISTRATION,
    WRITER,
    csi_arguments,
    failures,
    handle,
    host_arguments,
    new_disk,
    sent,
)
from nomad_schemas.core import fields
from nomad_schemas.core.model import block_model
from nomad_schemas.volumes import csi, host
from tools.fault_proxy import ALWAYS, Answer

MODELS = {
    CSI: csi.CsiVolume,
    EXTERNAL: csi.ExternalVolume,
    REGISTRATION: csi.CsiVolumeRegistration,
    LEGACY: csi.LegacyRegistration,
    HOST: host.HostVolume,
    HOST_REGISTRATION: host.HostVolumeRegistration,
}


def argument_names(model):
    for name, field in fields(model).items():
        if field.role == "block":
            yield from (f"{name}.{inner}" for inner in argument_names(block_model(field)))
        elif field.role == "argument":
            yield name


def dig(document, path):
    for key in path.split("."):
        document = document and (document[int(key)] if key.isdigit() else document.get(key))
    return document


@pytest.fixture(scope="module")
def spare_root(nomad):
    """The data folder of a second plugin."""
    return nomad.start_csi_plugin("spare")


@pytest.fixture
def table(type_name, terraform, nomad, csi_root, spare_root, namespace, tmp_path, name):
    """Return a resource for each edit, by the argument that it changes."""
    for folder in (f"volumes/{name}", f"volumes/{name}-old", f"snapshots/{name}"):
        (csi_root / folder).mkdir()

    def constant(own_name):
        if type_name == HOST:
            return host_arguments(own_name)
        if type_name == HOST_REGISTRATION:
            place = {"node_id": nomad.node_id, "host_path": str(tmp_path)}
            return {"name": own_name, "capability": WRITER, **place}
        if type_name in (CSI, EXTERNAL):
            return csi_arguments(own_name)
        new_disk(spare_root, own_name)
        return csi_arguments(own_name, external_id=new_disk(csi_root, own_name))

    edits = edits_of(type_name, name, namespace=namespace, disk=name, folder=str(terraform.folder))
    return {
        argument: (
            handle(terraform, type_name, constant(f"{name}-{index}"), argument.replace(".", "-")),
            edit,
        )
        for index, (argument, edit) in enumerate(edits.items())
    }


@pytest.mark.parametrize("type_name", MODELS)
@pytest.mark.slow
def test_every_argument(type_name, table, terraform, nomad, proxy):
    def in_nomad(volume):
        """Return the volume, with what Nomad never shows taken from the last write to it."""
        state = volume.state
        live = nomad.get(PATHS[type_name], state["id"], namespace=state["namespace"])
        for write in sent(proxy, state["id"])[-1:]:
            assert bool(write["MountOptions"]["MountFlags"]) == bool(
                live["MountOptions"]["MountFlags"]
            )
            live["Secrets"] = write["Secrets"]
            live["MountOptions"]["MountFlags"] = write["MountOptions"]["MountFlags"]
        return live

    def permit(rows):
        """Make the edits, following the refusals' advice, and return the actions to expect."""
        for volume, edit in rows:
            permission = {"allow_replacement": True} if edit.result == REFUSED else {}
            volume.configure(**edit.after, **permission)
        return {v.address: UPDATE if e.result in (IN_PLACE, STORED) else REPLACE for v, e in rows}

    # The agent has one node, and a replacement looks whether its new node exists.
    second_node = json.dumps(nomad.get("/v1/node/{}", nomad.node_id) | {"ID": ABSENT_NODE})
    proxy.inject(Answer(200, second_node), f"GET /v1/node/{ABSENT_NODE}", times=ALWAYS)

    # `type` has one valid value: see test_invalid_configurations.
    assert set(table) == set(argument_names(MODELS[type_name])) - {"type"}
    for volume, edit in table.values():
        volume.configure(**edit.before)
    terraform.try_apply().succeeded()
    before = {argument: in_nomad(volume) for argument, (volume, _) in table.items()}

    refused = {v.address: argument for argument, (v, e) in table.items() if e.result == REFUSED}
    if refused:
        for volume, edit in table.values():
            volume.configure(**edit.after)
        errors = failures(terraform.try_plan().failed("allow_replacement"))
        assert errors.keys() == refused.keys()
        for address, argument in refused.items():
            assert f"cannot change {argument.partition('.')[0]} in place" in errors[address]

    if only_planned := [(v, e) for v, e in table.values() if e.held is None]:
        expected = permit(table.values())
        assert terraform.plan().actions == expected
        for volume, edit in only_planned:
            volume.configure(**edit.before)

    applied = {argument: row for argument, row in table.items() if row[1].held is not None}
    writes = len(proxy.seen("PUT .*"))
    terraform.apply(permit(applied.values()))
    assert len(proxy.seen("PUT .*")) - writes == sum(
        e.result != STORED for _, e in applied.values()
    )
    for argument, (volume, edit) in applied.items():
        old, new = before[argument], in_nomad(volume)
        same_volume = old["CreateIndex"] == new["CreateIndex"]
        assert same_volume == (edit.result in (IN_PLACE, STORED)), argument
        for path, value in edit.held.items():
            assert dig(old, path) != value, argument
            assert dig(new, path) == value, argument
        if edit.result == STORED:
            assert dig(volume.state, argument) == dig(edit.after, argument)
    assert not any(b"REDACTED" in request.body for request in proxy.requests)
