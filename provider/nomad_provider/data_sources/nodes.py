from nomad_provider.data_sources.listing import checksum, newest_first, starting_with, whole_bytes
from nomad_provider.data_sources.node import read_node
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import replace
from nomad_schemas.node import ListedNode, Nodes


class NodeLister(DataSource[Nodes], name="nomad_nodes"):
    def read(self, config: Nodes) -> Nodes:
        documents = self.nomad.get_all(
            "/v1/nodes",
            prefix=whole_bytes(config.prefix),
            filter=config.filter,
            os=config.os,
            resources=config.resources,
        )
        documents = starting_with(config.prefix, documents)
        return replace(
            config,
            id=checksum(config.prefix, config.filter, config.os, config.resources),
            nodes=[read_node(ListedNode, document) for document in newest_first(documents)],
        )
