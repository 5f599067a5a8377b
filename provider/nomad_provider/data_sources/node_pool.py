from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.node_pool import NodePoolLookup


class NodePoolReader(DataSource[NodePoolLookup], name="nomad_node_pool"):
    def read(self, config: NodePoolLookup) -> NodePoolLookup:
        return from_api(NodePoolLookup, self.nomad.get("/v1/node/pool/{}", config.name))
