"""One edit for every argument of every volume type, and what must come of it."""

from typing import NamedTuple

from acceptance.volume_safety.support import (
    CSI,
    EXTERNAL,
    GIB,
    HOST,
    HOST_REGISTRATION,
    LEGACY,
    READER,
    REGISTRATION,
    WRITER,
    rack,
)

IN_PLACE, REPLACED, REFUSED = "in place", "replaced", "refused"
#: In place with no write, for what steers the provider alone. Other tests show the steering.
STORED = "stored"
BLOCK_DEVICE = {**WRITER, "attachment_mode": "block-device"}
ABSENT_NODE = "00000000-0000-0000-0000-000000000000"


class Edit(NamedTuple):
    result: str
    before: dict
    after: dict
    #: What Nomad must hold afterwards, by path. None if one node is too few to apply the edit.
    held: dict | None


def edit(result, argument, before, after, held):
    """Return the entry for an edit that touches one argument, which may be in a block."""

    def configured(value):
        for key in reversed(argument.split(".")):
            value = {key: value}
        return value

    return {argument: Edit(result, configured(before), configured(after), held)}


def _capability(field, api, after):
    held = {f"RequestedCapabilities.0.{api}": after[field]}
    return {
        f"capability.{field}": Edit(IN_PLACE, {}, {"capability": after}, held),
    }


def _topology(kind):
    before, after = ({"topology_request": rack(name, kind)} for name in ("R1", "R2"))
    held = {f"RequestedTopologies.{kind.title()}.0.Segments.rack": "R2"}
    return {f"topology_request.{kind}.topology.segments": Edit(REPLACED, before, after, held)}


def _top_level_mode(field, api, after):
    before = {"capability": [], **WRITER}
    held = {f"RequestedCapabilities.0.{api}": after[field]}
    return {field: Edit(IN_PLACE, before, {**before, **after}, held)}


def _sizes(suffix, **bounds):
    def resized(argument, size):
        held = {f"RequestedCapacity{argument[-3:].title()}{suffix}": size * GIB}
        return {argument: Edit(IN_PLACE, bounds, {**bounds, argument: f"{size}GiB"}, held)}

    return resized("capacity_min", 2) | resized("capacity_max", 8)


def _by_permission(edits):
    """A replacement that deletes data is refused, unless it has allow_replacement."""
    return {k: e._replace(result=REFUSED) if e.result == REPLACED else e for k, e in edits.items()}


def edits_of(type_name, name, *, namespace, disk, folder):
    """`disk` is both a volume and a snapshot to the plugin, and `folder` is a path on the node."""
    first, second, flags = {"key": "1"}, {"key": "2"}, "MountOptions.MountFlags"
    moved = ("namespace", "default", namespace, {"Namespace": namespace})
    every = {
        **_capability("access_mode", "AccessMode", READER),
        **_capability("attachment_mode", "AttachmentMode", BLOCK_DEVICE),
        **edit(STORED, "allow_replacement", False, True, {}),
        **edit(STORED, "deletion_protection", True, False, {}),
        **edit(STORED, "timeouts.create", "1m", "2m", {}),
        **edit(STORED, "timeouts.delete", "1m", "2m", {}),
    }
    csi = {
        **every,
        **edit(REPLACED, *moved),
        **edit(REPLACED, "volume_id", f"{name}-a", f"{name}-b", {"ID": f"{name}-b"}),
        **edit(REPLACED, "plugin_id", "hostpath", "spare", {"PluginID": "spare"}),
        **edit(IN_PLACE, "secrets", first, second, {"Secrets": second}),
        **edit(IN_PLACE, "mount_options.fs_type", "ext4", "xfs", {"MountOptions.FSType": "xfs"}),
        **edit(IN_PLACE, "mount_options.mount_flags", ["ro"], ["sync"], {flags: ["sync"]}),
        **_topology("required"),
        **edit(REPLACED, "name", f"{name}-old", f"{name}-new", {"Name": f"{name}-new"}),
        **edit(REPLACED, "parameters", {"a": "1"}, {"a": "2"}, {"Parameters.a": "2"}),
    }
    created = {
        **csi,
        **edit(REPLACED, "snapshot_id", None, disk, {"SnapshotID": disk}),
        **edit(REPLACED, "clone_id", None, disk, {"CloneID": disk}),
        **_topology("preferred"),
    }
    registered = {
        **csi,
        **edit(REPLACED, "external_id", f"{disk}-old", disk, {"ExternalID": disk}),
        **edit(IN_PLACE, "context", first, second, {"Context": second}),
        **edit(STORED, "deregister_on_destroy", False, True, {}),
    }
    write_only = {
        **edit(IN_PLACE, "secrets_wo", first, second, {"Secrets": second}),
        **edit(IN_PLACE, "mount_options.mount_flags_wo", ["ro"], ["sync"], {flags: ["sync"]}),
        "secrets_wo_version": Edit(
            IN_PLACE,
            {"secrets_wo": first, "secrets_wo_version": 1},
            {"secrets_wo": second, "secrets_wo_version": 2},
            {"Secrets": second},
        ),
        "mount_options.mount_flags_wo_version": Edit(
            IN_PLACE,
            {"mount_options": {"mount_flags_wo": ["ro"], "mount_flags_wo_version": 1}},
            {"mount_options": {"mount_flags_wo": ["sync"], "mount_flags_wo_version": 2}},
            {flags: ["sync"]},
        ),
    }
    bounds = {"capacity_min": "1GiB", "capacity_max": "4GiB"}
    host = {
        **every,
        **edit(IN_PLACE, "name", f"{name}-old", f"{name}-new", {"Name": f"{name}-new"}),
        "node_id": Edit(REPLACED, {}, {"node_id": ABSENT_NODE}, None),
    }
    linux = {"attribute": "${attr.kernel.name}", "operator": "!=", "value": "plan9"}
    constraints = {
        f"constraint.{field}": Edit(
            REFUSED,
            {"constraint": linux},
            {"constraint": {**linux, field: value}},
            {f"Constraints.0.{api}": value},
        )
        for field, api, value in (
            ("attribute", "LTarget", "${node.datacenter}"),
            ("operator", "Operand", "<"),
            ("value", "RTarget", "haiku"),
        )
    }
    return {
        CSI: _by_permission(created) | write_only | _sizes("", **bounds),
        EXTERNAL: _by_permission(created) | _sizes("", **bounds),
        REGISTRATION: registered | write_only | _sizes("", **bounds),
        LEGACY: {
            **registered,
            **_top_level_mode("access_mode", "AccessMode", READER),
            **_top_level_mode("attachment_mode", "AttachmentMode", BLOCK_DEVICE),
        },
        HOST: {
            **_by_permission(host),
            **constraints,
            **_sizes("Bytes", **bounds),
            **edit(REFUSED, *moved),
            **edit(REFUSED, "parameters", None, {"mode": "0750"}, {"Parameters.mode": "0750"}),
            **edit(REFUSED, "plugin_id", "mkdir", "other", None),
            **edit(REFUSED, "node_pool", "default", "all", None),
        },
        HOST_REGISTRATION: {
            **host,
            **edit(REPLACED, *moved),
            **edit(IN_PLACE, "parameters", first, second, {"Parameters": second}),
            **edit(IN_PLACE, "capacity", "1GiB", "2GiB", {"CapacityBytes": 2 * GIB}),
            "host_path": Edit(IN_PLACE, {}, {"host_path": folder}, {"HostPath": folder}),
        },
    }[type_name]
