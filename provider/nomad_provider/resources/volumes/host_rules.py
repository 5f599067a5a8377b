"""What Nomad makes of edits to a dynamic host volume."""

from typing import ClassVar, TypeVar

from nomad_provider.client import Json
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.volumes import claims, refusals, sizes
from nomad_provider.resources.volumes.decide import LiveVolume, VolumeRules
from nomad_schemas.core import known
from nomad_schemas.volumes.host import HostBase, HostVolume, HostVolumeRegistration

H = TypeVar("H", bound=HostBase)


class HostRules(VolumeRules[H]):
    #: The arguments that are sizes.
    size_names: ClassVar[tuple[str, ...]]

    def review(self, change: Change[H], live: LiveVolume) -> list[Notice]:
        volume = live.volume
        # When `count` shifts, the last volume would be deleted before the renames failed.
        if change.differs("name") and any(
            v["NodeID"] == volume["NodeID"] for v in live.namesakes()
        ):
            raise refusals.name_taken(change.planned.name)
        if claims.in_use(volume):
            detail = (
                f"Nomad refuses every change to a host volume while {claims.holders(volume)} uses "
                "it. Stop the job first, or the apply will fail."
            )
            return [Notice("The volume is in use", detail)]
        if change.differs("name") and known(change.planned.name):
            detail = (
                f'Until its Nomad client restarts, no other volume there can be "{volume["Name"]}".'
            )
            return [Notice("The volume's node keeps the old name", detail, ("name",))]
        return []


class CreatedHostRules(HostRules[HostVolume]):
    size_names = sizes.BOUNDS
    # Nomad ignores new constraints, and under a new plugin it abandons the old one's data.
    fixed = ("namespace", "node_pool", "constraint", "plugin_id")
    owns_data = True
    # A volume's pool follows its node's.
    lasting_drift = ("plugin_id", "node_pool", "parameters", *sizes.BOUNDS)

    def keep_as_nomad_would(self, change: Change[HostVolume]) -> list[Notice]:
        left_to_nomad = ("node_id", "node_pool", "plugin_id")
        change.keep(*(name for name in left_to_nomad if getattr(change.config, name) == ""))
        return []

    def obstacles(self, change: Change[HostVolume], live: LiveVolume) -> dict[str, str]:
        found = sizes.shrinking(change, live.volume["CapacityBytes"])
        edited = change.differs("parameters") and known(change.planned.parameters)
        if edited and live.volume["PluginID"] == "mkdir":
            found["parameters"] = "the mkdir plugin applies them only to a new directory"
        return found


class RegisteredHostRules(HostRules[HostVolumeRegistration]):
    size_names = ("capacity",)
    fixed = ("namespace",)

    def takeover_writes(self, config: HostVolumeRegistration, volume: Json) -> bool:
        """The write stops another provider block's delete. Nomad refuses it while in use."""
        return not claims.in_use(volume)
