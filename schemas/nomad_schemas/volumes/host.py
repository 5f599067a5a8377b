"""Dynamic host volumes."""

from typing import Annotated, Any, Literal

from nomad_schemas.core import UNMAPPED, Model, attr, block, matches, output
from nomad_schemas.core.types import String
from nomad_schemas.volumes.base import Volume, VolumeSize

_UUID = "(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_WHOLE_ID = "be a node's whole ID"


class _NodeId(String):
    """Other letter case names the same node, and must not replace a volume."""

    def equivalent(self, a: Any, b: Any) -> bool:
        return bool(a.lower() == b.lower())

    def to_api(self, value: Any) -> Any:
        return value.lower()


NodeId = Annotated[str, _NodeId()]


class HostCapability(Model):
    access_mode: Literal[
        "single-node-reader-only",
        "single-node-writer",
        "single-node-single-writer",
        "single-node-multi-writer",
    ] = attr("How many allocations may read and write at once.")
    attachment_mode: Literal["file-system", "block-device"] = attr("How a task sees the volume.")


class Constraint(Model):
    attribute: str = attr("The node attribute to test.", api="LTarget")
    operator: str = attr("The comparison.", default="=", api="Operand")
    value: str | None = attr("What to compare with.", default=None, api="RTarget")


class HostBase(Volume, identity=("id", "namespace")):
    name: str = attr("The name by which jobs ask for the volume. It is unique on a node.")
    node_id: NodeId = attr(
        "The node that holds the volume.", check=matches(_UUID, _WHOLE_ID), replace=True
    )
    capability: list[HostCapability] = block(
        "A way in which jobs may use the volume.", api="RequestedCapabilities", min_items=1
    )
    constraint: list[Constraint] = output(
        "The conditions by which Nomad chose the node.", api="Constraints", stable=True
    )
    node_pool: str = output("The pool of the volume's node.", stable=True)
    plugin_id: str = output("The plugin that created the volume, if any did.", stable=True)
    host_path: str = output("Where the volume is on its node.", stable=True)
    capacity_bytes: int = output("`capacity` in bytes.")
    capacity_min_bytes: int = output("The least size in bytes.", api="RequestedCapacityMinBytes")
    capacity_max_bytes: int = output("The greatest size in bytes.", api="RequestedCapacityMaxBytes")
    state: str = output("`pending`, `ready` or `unavailable`.")


class HostVolume(HostBase):
    """A volume that a plugin creates on one node. Destroying or replacing it deletes its data.

    It needs Nomad 1.10, and can be changed only while no allocation uses it. See
    [keeping volumes safe](../guides/volume-safety.md) for what protects the data.

    `name`, `capability`, the sizes and `parameters` change in place. Any other edit needs
    `allow_replacement`. So do a `capacity_max` below the size, and `parameters` under the `mkdir`
    plugin, which applies them only to a new directory. A name that another volume has on the node
    fails the plan.

    The apply fails unless the node reports the volume as ready within `timeouts.create`. A new
    volume is then tainted. After `terraform untaint`, each apply waits again while it is pending.

    Before 2.0, Nomad overlooks the jobs that mount a volume such as `data[0]` with `per_alloc`. The
    provider finds them among the node's allocations, for which its token needs `read-job`.

    The volume's node deletes it. If Nomad has purged that node, a destroy removes the volume from
    Nomad and warns that the data may still be on the disk. If the node is only down, or the token
    may not read nodes, the destroy fails and gives the command that forces it.
    """

    plugin_id: str = attr("The host volume plugin, such as the built-in `mkdir`.")
    node_id: NodeId = attr(
        "The node to create the volume on. Left out, Nomad chooses.",
        default=None,
        check=matches(f"{_UUID}?", _WHOLE_ID),
        computed=True,
        replace=True,
    )
    node_pool: str = attr("The pool to choose the node from.", default=None, computed=True)
    constraint: list[Constraint] = block("A condition for choosing the node.", api="Constraints")
    capacity_min: VolumeSize | None = attr(
        "The least size, such as `10GiB`. It needs `capacity_max`.",
        default=None,
        api="RequestedCapacityMinBytes",
    )
    capacity_max: VolumeSize | None = attr(
        "The greatest size. It cannot go below the present size.",
        default=None,
        api="RequestedCapacityMaxBytes",
    )
    capacity: str | None = output("The size that the plugin reported, rounded.", api=UNMAPPED)


class HostVolumeRegistration(HostBase):
    """Makes a path that exists on one node available to jobs. Destroying it leaves the data.

    It needs Nomad 1.10, and can be changed only while no allocation uses it. A new `node_id` or
    `namespace` replaces it, and other edits are made in place.

    Nomad cannot remove a volume that a plugin created and leave its data. If you import one as this
    type, destroying or replacing it fails.
    """

    host_path: str = attr("Where the volume is on its node.")
    capacity: VolumeSize | None = attr("The size to report.", default=None, api="CapacityBytes")
    allow_replacement: bool = attr(
        "It has no effect, since a registration is replaced without losing data.",
        default=False,
        local=True,
    )


class HostVolumeLookup(HostVolume, lookup=("namespace",)):
    """Reads one dynamic host volume. Sizes are rounded, except those in bytes."""

    id: str = attr("The volume's ID in Nomad.")
