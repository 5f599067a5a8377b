from nomad_provider.data_sources.listing import opaque_id
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import replace
from nomad_schemas.node import Datacenters


class DatacenterLister(DataSource[Datacenters], name="nomad_datacenters"):
    def read(self, config: Datacenters) -> Datacenters:
        names = {
            node["Datacenter"]
            for node in self.nomad.get_all("/v1/nodes")
            if node["Datacenter"].startswith(config.prefix or "")
            and not (config.ignore_down_nodes and node["Status"] == "down")
        }
        return replace(
            config, id=opaque_id(config.prefix, config.ignore_down_nodes), datacenters=sorted(names)
        )
