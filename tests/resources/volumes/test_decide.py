"""One row for each rule on the reference pages of the volume types."""

import pytest

from nomad_provider.resources.volumes.decide import VolumeStep
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import UNKNOWN
from nomad_schemas.volumes.csi import CsiVolume as Csi
from nomad_schemas.volumes.csi import CsiVolumeRegistration as Registration
from nomad_schemas.volumes.csi import ExternalVolume as External
from nomad_schemas.volumes.csi import LegacyRegistration as Legacy
from nomad_schemas.volumes.csi_blocks import MountOptions, Topologies, Topology, TopologyRequest
from nomad_schemas.volumes.host import Constraint
from nomad_schemas.volumes.host import HostVolume as Host
from nomad_schemas.volumes.host import HostVolumeRegistration as HostRegistration
from tests.resources.volumes.situations import (
    CLAIMED,
    MODE,
    NODE,
    OTHER_NODE,
    PINNED,
    READER,
    REFUSE,
    WRITER,
    create,
    edit,
    in_nomad,
    stored,
    words,
)

LEAVE, CREATE, UPDATE, REPLACE = VolumeStep
ALLOW, PROTECT = {"allow_replacement": True}, {"deletion_protection": True}
STAYS = {"deregister_on_destroy": False}
LOSS, NOT_IN_PLACE = "data will be deleted", "set allow_replacement = true"
RACK = TopologyRequest(required=Topologies(topology=[Topology(segments={"rack": "1"})]))
HELD_RACK = {"RequestedTopologies": {"Required": [{"Segments": {"rack": "1"}}]}}
FLAGS = {"MountOptions": {"MountFlags": ["[REDACTED]"]}}
XFS = {"mount_options": MountOptions(fs_type="xfs")}
READ_ONLY = {"mount_options": MountOptions(mount_flags=["ro"])}
TWO_GIB = {"capacity_min": "2GiB"}
CANNOT_EXPAND = {"plugin_cannot_expand": lambda: True}
IMPORTED, NO_SECRETS = {"imported": True}, {"secrets": {}}
SHARE = {"live": {"Context": {"b": "2"}}}
SMALL = {"capacity_min": "512MiB", "capacity_max": "1GiB"}
GROWN = {
    "before": {"capacity_min": "2GiB", "capacity_max": "4GiB"},
    "earlier_values": {name: [size] for name, size in SMALL.items()},
}


def drifted(name, earlier, now):
    return {"before": {name: now}, "earlier_values": {name: [earlier]}}


# The type, the new arguments, the rest of the situation, the step, and what the user is told.
EDITS = [
    (Csi, {}, {}, LEAVE, ""),
    (Csi, PROTECT | ALLOW, {}, LEAVE, ""),
    (Csi, {"secrets": {"a": "b"}}, {}, UPDATE, ""),
    (Csi, {"secrets": {"a": "b"}}, {"gone": True}, UPDATE, ""),
    (Csi, {"capability": [WRITER, READER]}, {"live": CLAIMED | PINNED}, UPDATE, ""),
    (Csi, {"capability": [READER]}, {"live": CLAIMED | PINNED}, UPDATE, 'job "db" uses'),
    (Csi, {"capability": [READER]}, {"live": PINNED}, REFUSE, "capability: Nomad has pinned"),
    (Csi, {"capability": UNKNOWN}, {"live": PINNED}, UPDATE, ""),
    (Csi, XFS, {}, UPDATE, ""),
    (Csi, XFS, {"live": CLAIMED}, UPDATE, "change of mount_options"),
    (Csi, XFS, {"live": FLAGS}, REFUSE, "would erase the volume's mount flags"),
    (
        Csi,
        {"mount_options": MountOptions(fs_type="xfs", mount_flags=[])},
        {"live": FLAGS},
        UPDATE,
        "",
    ),
    (Csi, XFS, IMPORTED, REFUSE, "Put them in secrets_wo, or set secrets = {}"),
    (Legacy, XFS, IMPORTED, REFUSE, "Put them in secrets, or"),
    (Csi, XFS | NO_SECRETS, IMPORTED, UPDATE, ""),
    (Csi, XFS | {"secrets_wo": {}}, IMPORTED, UPDATE, ""),
    (Csi, {"name": "w"} | ALLOW, IMPORTED, REPLACE, LOSS),
    (Registration, {"name": "w"}, IMPORTED, REFUSE, "erase any secrets"),
    (Registration, {"name": "w"}, {"live": FLAGS}, REFUSE, "mount flags"),
    (Csi, SMALL, GROWN, LEAVE, 'capacity_max = "4GiB"'),
    (Csi, SMALL | ALLOW, GROWN, LEAVE, "stays as it is"),
    (Csi, SMALL | XFS, GROWN, UPDATE, "stays as it is"),
    (Csi, SMALL | {"capacity_max": "1.5GiB"}, GROWN, REFUSE, "at least 2.0 GiB"),
    (External, SMALL | ALLOW, GROWN, LEAVE, "stays as it is"),
    (Registration, SMALL, GROWN, LEAVE, "stays as it is"),
    (Host, SMALL | ALLOW, GROWN, LEAVE, "stays as it is"),
    (Csi, ALLOW, drifted("name", "v", "by-hand"), LEAVE, 'name = "by-hand"'),
    (Host, {"node_pool": "a"} | ALLOW, drifted("node_pool", "a", "b"), LEAVE, 'node_pool = "b"'),
    (Host, {"parameters": {"a": "1"}}, drifted("parameters", {"a": "1"}, {}), UPDATE, ""),
    (Csi, {"capacity_min": "3GiB"}, {"before": TWO_GIB}, UPDATE, ""),
    (Csi, {"capacity_min": "3GiB"}, {"gone": True}, UPDATE, ""),
    (Csi, {"capacity_min": "2048 MiB"}, {"before": TWO_GIB}, LEAVE, ""),
    (Csi, {"capacity_min": "4.1GB"}, {"before": {"capacity_min": "4099999999 B"}}, LEAVE, ""),
    (Csi, {"capacity_min": "3GiB"}, CANNOT_EXPAND, REFUSE, "cannot expand"),
    (Registration, {"capacity_min": "3GiB"}, CANNOT_EXPAND, REPLACE, ""),
    (Csi, {"capacity_min": "1GiB"}, {"before": TWO_GIB}, UPDATE, "will not shrink"),
    (Csi, {"capacity_max": "1GiB"}, {}, REFUSE, "cannot shrink"),
    (Csi, {"capacity_max": UNKNOWN}, {"before": TWO_GIB}, UPDATE, ""),
    (Csi, {}, {"before": TWO_GIB | {"parameters": {"a": "b"}, "snapshot_id": "s"}}, LEAVE, ""),
    (
        Csi,
        {"parameters": {}},
        {"before": {"parameters": {"a": "b"}}},
        LEAVE,
        "keeps Nomad's parameters",
    ),
    (Csi, {"parameters": {"a": "b"}}, {"live": {"Parameters": {"a": "b"}}}, LEAVE, ""),
    (Csi, {"parameters": {"a": "b"}}, {}, REFUSE, NOT_IN_PLACE),
    (Csi, {"name": "w"}, {}, REFUSE, "set allow_replacement = true"),
    (Csi, {"name": "w"} | ALLOW, {}, REPLACE, LOSS),
    (Csi, {"name": "w"} | ALLOW | PROTECT, {}, REFUSE, "is protected"),
    (Csi, {"volume_id": "w"}, {"before": PROTECT}, REFUSE, "is protected"),
    *(
        row
        for model, name, value in (
            (Csi, "volume_id", "w"),
            (Csi, "namespace", "other"),
            (Csi, "plugin_id", "q"),
            (Csi, "topology_request", RACK),
            (Csi, "snapshot_id", "s"),
            (External, "clone_id", "c"),
            (Host, "node_id", OTHER_NODE),
        )
        for row in (
            (model, {name: value}, {}, REFUSE, NOT_IN_PLACE),
            (model, {name: value} | ALLOW, {}, REPLACE, LOSS),
        )
    ),
    (Csi, {"topology_request": RACK}, {"live": HELD_RACK}, LEAVE, ""),
    (Csi, {}, {"before": {"topology_request": RACK}}, LEAVE, ""),
    (Csi, {"snapshot_id": "s"}, {"after_refresh": False}, REFUSE, "ignore_changes = [snapshot_id]"),
    (
        Csi,
        {"volume_id": "w"} | ALLOW,
        {"after_refresh": False},
        REFUSE,
        "Plan again, with a refresh",
    ),
    (Csi, dict.fromkeys(("volume_id", "name", "snapshot_id"), UNKNOWN), {}, UPDATE, ""),
    (Registration, {"name": "w"}, {}, REPLACE, ""),
    (Registration, {"external_id": "other"}, {}, REPLACE, ""),
    (Registration, {"name": "w"} | STAYS, {}, REFUSE, "deregister_on_destroy = true"),
    (Registration, {"name": "w"}, {"before": STAYS}, REFUSE, "deregister_on_destroy = true"),
    (Registration, {"volume_id": "w"} | STAYS, {}, REPLACE, ""),
    (Registration, {"context": {"a": "1"}}, {}, UPDATE, ""),
    (Registration, {"context": {"a": "1"}}, SHARE, UPDATE, ""),
    (Registration, {"context": {"a": "1"}} | NO_SECRETS, SHARE | IMPORTED, REFUSE, "drops b"),
    (Registration, {"context": {"a": "1"}} | NO_SECRETS | ALLOW, SHARE | IMPORTED, UPDATE, ""),
    (Legacy, {"capability": []} | MODE, {}, LEAVE, ""),
    (
        Legacy,
        {"capability": []} | vars(READER),
        {"before": {"capability": []} | MODE, "live": PINNED},
        REPLACE,
        "",
    ),
    (Host, {"name": "w"}, {}, UPDATE, "keeps the old name"),
    (HostRegistration, {"name": "w"}, {}, UPDATE, "keeps the old name"),
    (Host, {"name": UNKNOWN}, {}, UPDATE, ""),
    (Host, {"name": "w"}, {"live": CLAIMED}, UPDATE, "refuses every change"),
    (Host, {"name": "w"}, {"namesakes": lambda: [{"NodeID": NODE}]}, REFUSE, "name is taken"),
    (Host, {"name": "w"}, {"namesakes": lambda: [{"NodeID": OTHER_NODE}]}, UPDATE, "old name"),
    (Host, {"node_id": "", "plugin_id": ""}, {}, LEAVE, ""),
    (Host, {"node_id": NODE.upper()}, {}, LEAVE, ""),
    (Host, {"parameters": {"mode": "0700"}}, {}, UPDATE, ""),
    (
        Host,
        {"parameters": {"mode": "0700"}},
        {"live": {"PluginID": "mkdir"}},
        REFUSE,
        "only to a new",
    ),
    (Host, {"namespace": "other"}, {}, REFUSE, NOT_IN_PLACE),
    (Host, {"plugin_id": "other"}, {}, REFUSE, NOT_IN_PLACE),
    (Host, {"node_pool": "other"}, {}, REFUSE, NOT_IN_PLACE),
    (Host, {"constraint": [Constraint(attribute="a")]}, {}, REFUSE, NOT_IN_PLACE),
    (Host, {"capacity_max": "1GiB"}, {}, REFUSE, "cannot shrink"),
    (HostRegistration, {"host_path": "/w"}, {}, UPDATE, ""),
    (HostRegistration, {"namespace": "other"}, {}, REPLACE, ""),
]


def assert_decided(decision, step, said):
    assert (decision.step, bool(words(decision))) == (step, bool(said)), words(decision)
    assert said in words(decision)


@pytest.mark.parametrize(("model", "arguments", "situation", "step", "said"), EDITS)
def test_edits(model, arguments, situation, step, said):
    decision, _ = edit(model, arguments, **situation)
    assert_decided(decision, step, said)
    assert bool(decision.replaced_by) == (step is REPLACE)
    assert set(decision.replaced_by) <= arguments.keys()


def test_what_is_left_out_keeps_its_value():
    before = TWO_GIB | {"parameters": {"a": "b"}}
    _, planned = edit(Csi, {}, before)
    assert {name: getattr(planned, name) for name in before} == before


@pytest.mark.parametrize(
    ("model", "before", "after"),
    [
        (Csi, {"clone_id": "c"}, {"clone_id": None}),
        (External, {"snapshot_id": "s"}, {"snapshot_id": None}),
        (External, TWO_GIB, {"capacity_min": None}),
        (External, TWO_GIB, {"capacity_min": "2048MiB"}),
    ],
)
def test_what_the_go_provider_would_replace_for_follows_the_configuration(model, before, after):
    decision, planned = edit(model, after, before)
    assert_decided(decision, LEAVE, "")
    assert {name: getattr(planned, name) for name in after} == after


TAKEN, ADOPTABLE = Occupant(in_nomad(), ""), Occupant(in_nomad(), None)
MOUNTED = Occupant(in_nomad(**CLAIMED), None)
TAINTED = {"occupant": TAKEN, "states": [stored(Csi)]}


@pytest.mark.parametrize(
    ("model", "arguments", "situation", "step", "said"),
    [
        (Csi, {}, {}, CREATE, ""),
        (Csi, {}, {"predecessor": stored(Csi)}, CREATE, ""),
        (Csi, {}, {"predecessor": stored(Csi, **PROTECT)}, REFUSE, "is protected"),
        (Csi, PROTECT, {"predecessor": stored(Csi)}, REFUSE, "is protected"),
        (Csi, {}, {"occupant": TAKEN}, REFUSE, "terraform import ADDRESS v@default"),
        (Csi, {"allow_replacement": UNKNOWN}, {"occupant": TAKEN}, REFUSE, "already exists"),
        (Csi, ALLOW, {"occupant": TAKEN}, REFUSE, "already exists"),
        (Csi, {}, TAINTED, REFUSE, "terraform untaint"),
        (Csi, ALLOW, TAINTED, CREATE, "data will be deleted"),
        (Csi, ALLOW | PROTECT, TAINTED, REFUSE, "is protected"),
        (Csi, ALLOW, TAINTED | {"states": [stored(Csi, **PROTECT)]}, REFUSE, "is protected"),
        (Registration, {}, {"occupant": TAKEN}, REFUSE, "already exists"),
        (Registration, {}, TAINTED, CREATE, ""),
        (Registration, {}, {"occupant": ADOPTABLE}, LEAVE, ""),
        (Registration, READ_ONLY, {"occupant": ADOPTABLE}, REFUSE, "erase any secrets"),
        (Registration, READ_ONLY, TAINTED | {"occupant": ADOPTABLE}, UPDATE, ""),
        (Registration, READ_ONLY | NO_SECRETS, {"occupant": ADOPTABLE}, UPDATE, ""),
        (Registration, {"secrets": {"a": "b"}}, {"occupant": ADOPTABLE}, UPDATE, ""),
        (
            Registration,
            NO_SECRETS,
            {"occupant": Occupant(in_nomad(**FLAGS), None)},
            REFUSE,
            "flags",
        ),
        (HostRegistration, {}, {"occupant": ADOPTABLE}, UPDATE, ""),
        (
            HostRegistration,
            {"capacity": "2GiB"},
            {"occupant": MOUNTED},
            LEAVE,
            "",
        ),
    ],
)
def test_creates(model, arguments, situation, step, said):
    assert_decided(create(model, arguments, **situation), step, said)
