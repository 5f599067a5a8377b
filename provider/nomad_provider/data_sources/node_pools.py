from nomad_provider.data_sources.listing import checksum
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api, replace
from nomad_schemas.node_pool import ListedPool, NodePools


class NodePoolLister(DataSource[NodePools], name="nomad_node_pools"):
    def read(self, config: NodePools) -> NodePools:
        documents = self.nomad.get_all("/v1/node/pools", prefix=config.prefix, filter=config.filter)
        pools = [from_api(ListedPool, document) for document in documents]
        return replace(
            config,
            id=checksum(config.prefix, config.filter),
            node_pools=sorted(pools, key=lambda pool: pool.name),
        )
