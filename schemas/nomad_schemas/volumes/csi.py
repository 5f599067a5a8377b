"""CSI volumes: two that Nomad creates and two that it registers, one of each deprecated."""

from typing import Literal

from nomad_schemas.core import UNMAPPED, Model, SetOf, attr, block, matches, output
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.volumes.base import OptionalMap, OptionalText, Volume, VolumeSize
from nomad_schemas.volumes.csi_blocks import (
    AccessMode,
    AttachmentMode,
    Capability,
    MountOptions,
    PlainMountOptions,
    RequiredTopology,
    Topology,
    TopologyRequest,
)

_CAPABILITY = (
    "A way in which jobs may use the volume. The one in use can be dropped only while the volume "
    "is unused. The Go provider pinned a registration's first capability in Nomad, so dropping "
    "that one needs a replacement."
)
_CONTEXT = "What the plugin needs to mount the volume. If it is left out, Nomad's value stays."
_MOUNT_OPTIONS = "How to mount the volume. It can change only while the volume is unused."
_TOPOLOGY_REQUEST = "Where the volume must be. If it is left out later, Nomad's value stays."


class CsiBase(Volume, identity=("volume_id", "namespace")):
    id: str = output("Same as `volume_id`.", mirrors="volume_id")
    volume_id: str = attr(
        "The ID by which jobs ask for the volume.",
        api="ID",
        check=matches("[^/]+", 'not be empty or hold a "/"'),
        replace=True,
    )
    name: str = attr("The name by which the plugin knows the volume. Nomad cannot change it.")
    namespace: Namespace = attr("The volume's namespace.", default="default", replace=True)
    plugin_id: str = attr("The CSI plugin that serves the volume.", replace=True)
    parameters: OptionalMap | None = attr(
        "Settings for the plugin. Nomad cannot change them, and keeps them if they are left out.",
        default=None,
    )
    secrets: dict[str, str] | None = attr(
        "Credentials for the plugin. They are stored in the state.",
        default=None,
        api=UNMAPPED,
        sensitive=True,
    )
    capability: SetOf[Capability] = block(_CAPABILITY, api="RequestedCapabilities", min_items=1)
    mount_options: PlainMountOptions | None = block(_MOUNT_OPTIONS)
    topology_request: RequiredTopology | None = block(_TOPOLOGY_REQUEST, api=UNMAPPED, replace=True)

    controller_required: bool = output("Whether the plugin needs a controller.", stable=True)
    controllers_expected: int = output("How many of the plugin's controllers should run.")
    controllers_healthy: int = output("How many of the plugin's controllers are healthy.")
    nodes_expected: int = output("How many nodes should run the plugin.")
    nodes_healthy: int = output("How many nodes run the plugin in good health.")
    plugin_provider: str = output("The name that the plugin reports.", api="Provider", stable=True)
    plugin_provider_version: str = output("The plugin's version.", api="ProviderVersion")
    schedulable: bool = output("Whether jobs that use the volume can be placed.")
    topologies: list[Topology] = output("Where the volume is reachable.", stable=True)

    @property
    def capabilities(self) -> list[Capability]:
        """The capabilities, whichever arguments hold them."""
        return self.capability

    @property
    def credentials(self) -> dict[str, str] | None:
        """The secrets, whichever argument holds them."""
        return self.secrets


class Sized(Model):
    capacity_min: VolumeSize | None = attr(
        "The least size, such as `10GiB`. Raising it grows the volume in place, if the plugin "
        "can expand volumes. Lowering it leaves the size as it is. If both sizes are left out, "
        "Nomad's values stay.",
        default=None,
        api="RequestedCapacityMin",
    )
    capacity_max: VolumeSize | None = attr(
        "The greatest size. It cannot go below the present size.",
        default=None,
        api="RequestedCapacityMax",
    )


class Current(Sized, CsiBase):
    """What the deprecated types lack."""

    secrets: dict[str, str] | None = attr(
        "Credentials for the plugin. They are stored in the state.",
        default=None,
        api=UNMAPPED,
        conflicts=("secrets_wo", "secrets_wo_version"),
        deprecated="Use secrets_wo, which stays out of the state.",
        sensitive=True,
    )
    secrets_wo: dict[str, str] | None = attr(
        "Credentials for the plugin that never reach the state.", default=None, write_only=True
    )
    secrets_wo_version: int | None = attr(
        "Change it to send `secrets_wo` again. Left out, it counts the changes by itself.",
        default=None,
        version_of="secrets_wo",
    )
    mount_options: MountOptions | None = block(_MOUNT_OPTIONS)

    capacity: int = output("The size in bytes that the plugin reported, or 0.")
    capacity_min_bytes: int = output("`capacity_min` in bytes.", api="RequestedCapacityMin")
    capacity_max_bytes: int = output("`capacity_max` in bytes.", api="RequestedCapacityMax")

    @property
    def credentials(self) -> dict[str, str] | None:
        return self.secrets if self.secrets_wo is None else self.secrets or self.secrets_wo


class Deprecated(CsiBase):
    type: Literal["csi"] = attr("The kind of volume.", default="csi", local=True)


class Created(CsiBase):
    snapshot_id: OptionalText | None = attr(
        "The snapshot to start from. If it is left out later, Nomad's value stays.",
        default=None,
        conflicts=("clone_id",),
        replace=True,
    )
    clone_id: OptionalText | None = attr(
        "The external ID of the volume to copy. If it is left out later, Nomad's value stays.",
        default=None,
        replace=True,
    )
    topology_request: TopologyRequest | None = block(_TOPOLOGY_REQUEST, api=UNMAPPED, replace=True)


class Registered(CsiBase):
    external_id: str = attr("The storage system's ID for the volume.", replace=True)
    context: dict[str, str] | None = attr(_CONTEXT, default=None, computed=True)
    deregister_on_destroy: bool = attr(
        "Whether a destroy removes the volume from Nomad. The data stays either way. If it is "
        "`false`, only a new `volume_id` or `namespace` can replace the registration, since the "
        "old one would be in the way.",
        default=True,
        local=True,
    )
    allow_replacement: bool = attr(
        "Lets the first update after an import or a takeover drop entries from `context`. A "
        "replacement needs it only under `create_before_destroy`, if the volume has a `capacity`.",
        default=False,
        local=True,
    )


class CsiVolume(Current, Created):
    """A volume that a CSI plugin creates. Destroying or replacing it deletes its data.

    See [keeping volumes safe](../guides/volume-safety.md) for what protects the data.

    | An edit of | Result |
    |---|---|
    | Secrets, a larger `capacity_min`, an added `capability` | In place |
    | `mount_options`, or dropping the `capability` in use | In place, once the volume is unused |
    | `volume_id`, `namespace`, `name`, `plugin_id`, `parameters` | Needs `allow_replacement` |
    | `snapshot_id`, `clone_id`, `topology_request` | Needs `allow_replacement` |
    | A `capacity_max` below the size, or growth that the plugin lacks | Needs `allow_replacement` |

    A create fails if Nomad has a volume with the same ID, or with the same plugin and `name`, which
    to a plugin is the same storage. A volume that is registered again by hand gets back its context
    and its configured secrets at the next apply.

    Nomad's own delete erases a claimed volume's data, and only then answers "volume in use". So the
    provider sends it only when there are no claims. A job can still claim the volume in between, so
    stop scheduling jobs against a volume before you destroy it.

    If Nomad lists another volume with the same storage, a destroy only deregisters this one. Give
    the token `csi-list-volume` in each namespace that may share the storage.

    A `moved` block leads here from `nomad_external_volume`, and writes nothing. Drop `type`.
    """

    external_id: str = output("The storage system's ID for the volume.", stable=True)
    context: dict[str, str] = output("What the plugin needs to mount the volume.", stable=True)


class CsiVolumeRegistration(Current, Registered):
    """Makes storage that already exists available to jobs. It never deletes data.

    Secrets, `context`, sizes and capabilities change in place, and so does `mount_options` while
    the volume is unused. Any other edit replaces the registration, and the new one gets the old
    one's context. So does growth that the plugin lacks, or a `capacity_max` below the size. If a
    stopped job still has a claim when the time is up, the volume is deregistered by force.

    If the volume is registered again by hand, the next apply restores its context and configured
    secrets. If it is only deregistered, and its context is not configured, the plan fails and shows
    the context.

    To keep a `nomad_csi_volume` and only register it from now on, replace it with this resource, an
    `import` block, and a `removed` block that has `destroy = false`.

    Without an import, a new registration takes a volume over only if it would change nothing that
    Nomad shows, and writes only if it has secrets or mount flags. It is refused if a plugin has
    reported a size for the volume, since another provider block may be about to delete its data.

    A `moved` block leads here from `nomad_volume`, and writes nothing. Drop `type`, and turn a
    top-level `access_mode` and `attachment_mode` into a `capability` block.
    """


class ExternalVolume(
    Sized, Deprecated, Created, deprecated="Use nomad_csi_volume; a moved block switches to it."
):
    """The earlier form of `nomad_csi_volume`. Destroying or replacing it deletes its data.

    It has [the same rules](csi_volume.md). Another spelling of a size plans an update that writes
    nothing to Nomad, because the Go provider would otherwise replace the volume if you went back.
    """


class LegacyRegistration(
    Deprecated,
    Registered,
    version=1,
    deprecated="Use nomad_csi_volume_registration; a moved block switches to it.",
):
    """The earlier form of `nomad_csi_volume_registration`. It never deletes data.

    It has [the same rules](csi_volume_registration.md).
    """

    capability: SetOf[Capability] = block(_CAPABILITY, api="RequestedCapabilities")
    context: OptionalMap | None = attr(_CONTEXT, default=None, computed=True)
    access_mode: AccessMode | None = attr(
        "The access mode of the only capability.",
        default=None,
        api=UNMAPPED,
        conflicts=("capability",),
        deprecated="Use a capability block.",
    )
    attachment_mode: AttachmentMode | None = attr(
        "The attachment mode of the only capability.",
        default=None,
        api=UNMAPPED,
        conflicts=("capability",),
        deprecated="Use a capability block.",
    )

    @property
    def capabilities(self) -> list[Capability]:
        if self.access_mode and self.attachment_mode:
            return [Capability(access_mode=self.access_mode, attachment_mode=self.attachment_mode)]
        return self.capability
