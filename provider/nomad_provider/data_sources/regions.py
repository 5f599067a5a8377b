from nomad_provider.framework.base import DataSource
from nomad_schemas.regions import Regions


class RegionLister(DataSource[Regions], name="nomad_regions"):
    def read(self, config: Regions) -> Regions:
        names = self.nomad.get_all("/v1/regions")
        return Regions(id=f"{self.nomad.address}/regions", regions=sorted(names))
