from nomad_provider.resources.volumes.csi_created import CreatedVolumes
from nomad_provider.resources.volumes.csi_rules import ExternalRules
from nomad_schemas.volumes.csi import ExternalVolume


class ExternalVolumeResource(CreatedVolumes[ExternalVolume], name="nomad_external_volume"):
    rules = ExternalRules()
