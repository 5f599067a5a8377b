from typing import TypeVar

from nomad_provider.client import Deadline, Json
from nomad_provider.data_sources.listing import named
from nomad_provider.framework.base import DataSource
from nomad_provider.operations.nodes import await_node, require_id_or_name
from nomad_schemas.core import from_api, replace
from nomad_schemas.node import JOIN_LIMIT, Driver, HostVolume, Node, NodeSummary
from nomad_schemas.timeouts import seconds_allowed

N = TypeVar("N", bound=NodeSummary)


class NodeReader(DataSource[Node], name="nomad_node"):
    def validate(self, config: Node) -> None:
        require_id_or_name(config.node_id, config.node_name)

    def read(self, config: Node) -> Node:
        node_id = config.node_id
        if config.node_name:
            until = Deadline(seconds_allowed(config.timeouts, "read", JOIN_LIMIT))
            node_id = await_node(self.nomad, config.node_name, until)
        document = self.nomad.get("/v1/node/{}", node_id)
        volumes = named(HostVolume, document["HostVolumes"])
        return replace(read_node(Node, document), host_volumes=volumes)


def read_node(model: type[N], document: Json) -> N:
    """Reshape the few parts in which the schema departs from Nomad's document, then read it."""
    for device in (document.get("NodeResources") or {}).get("Devices") or []:
        device["Count"] = len(device["Instances"] or [])
    if reserved := document.get("ReservedResources"):
        reserved["Networks"] = {"reserved_host_ports": reserved["Networks"]["ReservedHostPorts"]}
    return from_api(model, document, drivers=named(Driver, document["Drivers"]))
