"""`nomad_volume`, which can spell its one capability as two top-level arguments."""

from typing import Any

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.resources.volumes.csi_registered import RegisteredVolumes
from nomad_provider.resources.volumes.csi_rules import LegacyRules
from nomad_schemas.core import replace
from nomad_schemas.volumes.csi import LegacyRegistration


def upgraded(stored: dict[str, Any], version: int) -> dict[str, Any]:
    """Version 0 held `mount_options` as a map of strings."""
    if version > 0 or isinstance(options := stored.get("mount_options"), list):
        return stored
    if options and isinstance(flags := options.get("mount_flags"), str):
        options = {**options, "mount_flags": flags.split(",")}
    return {**stored, "mount_options": [options] if options else []}


class LegacyRegistrationResource(RegisteredVolumes[LegacyRegistration], name="nomad_volume"):
    rules = LegacyRules()

    def validate(self, config: LegacyRegistration) -> None:
        if config.capabilities == []:
            raise ProviderError(
                "Missing capability",
                "Add a capability block, or set both access_mode and attachment_mode.",
            )

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return upgraded(stored, version)

    def from_document(self, state: LegacyRegistration, volume: Json) -> LegacyRegistration:
        fresh = super().from_document(state, volume)
        if not state.access_mode:
            return fresh
        if len(fresh.capability) != 1:
            return replace(fresh, access_mode=None, attachment_mode=None)
        return replace(fresh, capability=[], **vars(fresh.capability[0]))
