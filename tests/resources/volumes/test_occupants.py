"""Which volume is in the way of a new one."""

import pytest

from nomad_provider.resources.volumes import occupants
from nomad_schemas.core import UNKNOWN
from nomad_schemas.volumes.csi import CsiVolume, CsiVolumeRegistration
from nomad_schemas.volumes.host import HostVolume, HostVolumeRegistration
from tests.resources.volumes.situations import NODE, OTHER_NODE, in_nomad, stored

FREE, ADOPTED = "free", "adopted"
NAMED = ' under the name "v"'


def outcome(occupant):
    if occupant is None:
        return FREE
    return ADOPTED if occupant.conflict is None else occupant.conflict.partition(".")[0]


@pytest.mark.parametrize(
    ("same_id", "others", "expected"),
    [
        (None, [], FREE),
        (in_nomad(), [], ""),
        (None, [in_nomad(ID="w", PluginID="q"), in_nomad(ID="w", Name="w")], FREE),
        (None, [in_nomad(ID="w")], " with the same name"),
    ],
)
def test_csi_volume(same_id, others, expected):
    assert outcome(occupants.of_csi_volume(stored(CsiVolume), same_id, lambda: others)) == expected


@pytest.mark.parametrize(
    ("arguments", "same_id", "expected"),
    [
        ({}, None, FREE),
        ({}, in_nomad(Parameters={"a": "b"}), ADOPTED),
        ({"external_id": UNKNOWN}, in_nomad(), ADOPTED),
        ({"external_id": "x", "name": "w"}, in_nomad(), " with another external_id and name"),
        ({"context": {"a": "1"}}, in_nomad(Context={"a": "2"}), " with another context"),
        ({}, in_nomad(MountOptions={"FSType": "xfs"}), " with another fs_type"),
        ({"mount_options": UNKNOWN}, in_nomad(MountOptions={"FSType": "xfs"}), ADOPTED),
    ],
)
def test_csi_registration(arguments, same_id, expected):
    wanted = stored(CsiVolumeRegistration, **arguments)
    assert outcome(occupants.of_csi_registration(wanted, same_id)) == expected


@pytest.mark.parametrize(
    ("node_id", "node_pool", "taken_on", "expected"),
    [
        (NODE, "", [], FREE),
        (NODE.upper(), "", [NODE], NAMED),
        (NODE, "", [OTHER_NODE], FREE),
        (UNKNOWN, UNKNOWN, [NODE], FREE),
        (UNKNOWN, UNKNOWN, [NODE, OTHER_NODE], NAMED),
        ("", "small", [NODE], NAMED),
        ("", "empty", [NODE], FREE),
    ],
)
def test_host_volume(node_id, node_pool, taken_on, expected):
    nodes = [{"ID": NODE, "NodePool": "small"}, {"ID": OTHER_NODE, "NodePool": "large"}]
    wanted = stored(HostVolume, node_id=node_id, node_pool=node_pool)
    namesakes = [in_nomad(NodeID=node) for node in taken_on]
    assert outcome(occupants.of_host_volume(wanted, namesakes, lambda: nodes)) == expected


@pytest.mark.parametrize(
    ("arguments", "namesake", "expected"),
    [
        ({}, None, FREE),
        ({}, in_nomad(PluginID=""), ADOPTED),
        ({"host_path": UNKNOWN, "namespace": UNKNOWN}, in_nomad(PluginID=""), ADOPTED),
        ({"host_path": "/w"}, in_nomad(PluginID=""), " with another host_path"),
        ({"namespace": "other"}, in_nomad(PluginID=""), " with another namespace"),
        ({}, in_nomad(PluginID="mkdir"), " with another plugin_id"),
        ({}, in_nomad(PluginID="", CapacityBytes=1), " with another capacity"),
    ],
)
def test_host_registration(arguments, namesake, expected):
    wanted = stored(HostVolumeRegistration, capacity="2GiB", **arguments)
    assert outcome(occupants.of_host_registration(wanted, namesake)) == expected
