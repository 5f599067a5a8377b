from typing import Any

from nomad_provider.lifecycle.handlers import MovesState
from nomad_provider.resources.volume import upgraded
from nomad_provider.resources.volumes.csi_registered import RegisteredVolumes
from nomad_provider.resources.volumes.csi_rules import MODES
from nomad_schemas.volumes.csi import CsiVolumeRegistration


class CsiRegistrationResource(
    RegisteredVolumes[CsiVolumeRegistration], MovesState, name="nomad_csi_volume_registration"
):
    moves_from = ("nomad_volume",)

    def move(self, source_type: str, stored: dict[str, Any], version: int) -> dict[str, Any]:
        stored = upgraded(stored, version)
        capability = stored.get("capability") or [{name: stored.get(name) for name in MODES}]
        return {**stored, "capability": capability}
