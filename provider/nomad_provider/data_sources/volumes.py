from nomad_provider.data_sources.listing import text_maps
from nomad_provider.data_sources.plugins import HEALTH_KEYS, warn_unless_csi
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import replace
from nomad_schemas.volume_list import VolumeList

_KEYS = {
    "id": "ID",
    "namespace": "Namespace",
    "name": "Name",
    "external_id": "ExternalID",
    "access_mode": "AccessMode",
    "attachement_mode": "AttachmentMode",
    "schedulable": "Schedulable",
    "plugin_id": "PluginID",
    "plugin_provider": "Provider",
    **HEALTH_KEYS,
}


class VolumeLister(DataSource[VolumeList], name="nomad_volumes"):
    def read(self, config: VolumeList) -> VolumeList:
        warn_unless_csi(self.report, config.type)
        documents = self.nomad.get_all(
            "/v1/volumes", type="csi", namespace=config.namespace, node_id=config.node_id
        )
        # Nomad's own plugin filter finds nothing in the namespace `*`.
        wanted = [each for each in documents if config.plugin_id in (None, "", each["PluginID"])]
        return replace(
            config, id=f"{self.nomad.address}/v1/volumes", volumes=text_maps(wanted, _KEYS)
        )
