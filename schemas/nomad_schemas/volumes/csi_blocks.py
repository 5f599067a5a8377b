"""The blocks of the CSI volume resources."""

from typing import Literal

from nomad_schemas.core import UNMAPPED, Model, attr, block

AccessMode = Literal[
    "single-node-reader-only",
    "single-node-writer",
    "multi-node-reader-only",
    "multi-node-single-writer",
    "multi-node-multi-writer",
]
AttachmentMode = Literal["block-device", "file-system"]


def _not_the_placeholder(flags: list[str]) -> None:
    if "[REDACTED]" in flags:
        raise ValueError("must hold real flags, not the placeholder that Nomad shows for them")


def _not_empty(segments: dict[str, str]) -> None:
    if not segments:
        raise ValueError("must have at least one entry")


class Capability(Model):
    access_mode: AccessMode = attr("How many nodes may read and write at once.")
    attachment_mode: AttachmentMode = attr("How a task sees the volume.")


class PlainMountOptions(Model):
    fs_type: str | None = attr("The file system, such as `ext4`.", default=None, api="FSType")
    mount_flags: list[str] | None = attr(
        "Flags for `mount`.", default=None, api=UNMAPPED, check=_not_the_placeholder
    )

    @property
    def flags(self) -> list[str] | None:
        """The flags, whichever argument holds them."""
        return self.mount_flags


class MountOptions(PlainMountOptions):
    mount_flags: list[str] | None = attr(
        "Flags for `mount`. They are stored in the state.",
        default=None,
        api=UNMAPPED,
        check=_not_the_placeholder,
        conflicts=("mount_flags_wo",),
        deprecated="Use mount_flags_wo, which stays out of the state.",
        sensitive=True,
    )
    mount_flags_wo: list[str] | None = attr(
        "Flags for `mount` that never reach the state.",
        default=None,
        check=_not_the_placeholder,
        write_only=True,
    )
    mount_flags_wo_version: int | None = attr(
        "Change it to send `mount_flags_wo` again. Left out, it counts the changes by itself.",
        default=None,
        version_of="mount_flags_wo",
    )

    @property
    def flags(self) -> list[str] | None:
        return (
            self.mount_flags
            if self.mount_flags_wo is None
            else self.mount_flags or self.mount_flags_wo
        )


class Topology(Model):
    segments: dict[str, str] = attr("One place, in the plugin's terms.", check=_not_empty)


class Topologies(Model):
    topology: list[Topology] = block("A place, such as a zone or a rack.")


class RequiredTopology(Model):
    required: Topologies | None = block("Places from which the volume must be reachable.")


class TopologyRequest(RequiredTopology):
    preferred: Topologies | None = block("Places that the plugin should try first.")
