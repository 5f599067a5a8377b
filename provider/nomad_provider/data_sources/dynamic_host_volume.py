from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.core.units import round_size
from nomad_schemas.volumes.host import HostVolumeLookup


class HostVolumeReader(DataSource[HostVolumeLookup], name="nomad_dynamic_host_volume"):
    def read(self, config: HostVolumeLookup) -> HostVolumeLookup:
        volume = self.nomad.get("/v1/volume/host/{}", config.id, namespace=config.home)
        return from_api(
            HostVolumeLookup,
            volume,
            capacity=round_size(volume["CapacityBytes"]),
            capacity_min=round_size(volume["RequestedCapacityMinBytes"]),
            capacity_max=round_size(volume["RequestedCapacityMaxBytes"]),
        )
