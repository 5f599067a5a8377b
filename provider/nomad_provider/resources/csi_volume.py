from typing import Any

from nomad_provider.lifecycle.handlers import MovesState
from nomad_provider.resources.volumes.csi_created import CreatedVolumes
from nomad_schemas.volumes.csi import CsiVolume


class CsiVolumeResource(CreatedVolumes[CsiVolume], MovesState, name="nomad_csi_volume"):
    moves_from = ("nomad_external_volume",)

    def move(self, source_type: str, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return stored  # the outputs that the source lacks come with the next refresh
