from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.core.units import round_size
from nomad_schemas.volumes.host import HostVolumeLookup

_SIZES = (
    ("capacity", "CapacityBytes"),
    ("capacity_min", "RequestedCapacityMinBytes"),
    ("capacity_max", "RequestedCapacityMaxBytes"),
)


class HostVolumeReader(DataSource[HostVolumeLookup], name="nomad_dynamic_host_volume"):
    def read(self, config: HostVolumeLookup) -> HostVolumeLookup:
        volume = self.nomad.get("/v1/volume/host/{}", config.id, namespace=config.home)
        sizes = {name: round_size(volume[key]) if volume[key] else None for name, key in _SIZES}
        return from_api(HostVolumeLookup, volume, **sizes)
