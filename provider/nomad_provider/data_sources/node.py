from typing import TypeVar

from nomad_provider.base import DataSource
from nomad_provider.client import Json
from nomad_provider.data_sources.listing import named
from nomad_schemas.core import from_api, replace
from nomad_schemas.node import Driver, HostVolume, Node, NodeSummary

N = TypeVar("N", bound=NodeSummary)


class NodeReader(DataSource[Node], name="nomad_node"):
    def read(self, config: Node) -> Node:
        document = self.nomad.get("/v1/node/{}", config.node_id)
        volumes = named(HostVolume, document["HostVolumes"])
        return replace(read_node(Node, document), host_volumes=volumes)


def read_node(model: type[N], document: Json) -> N:
    """Reshape the few parts in which the schema departs from Nomad's document, then read it."""
    for device in (document.get("NodeResources") or {}).get("Devices") or []:
        device["Count"] = len(device["Instances"] or [])
    if reserved := document.get("ReservedResources"):
        reserved["Networks"] = {"reserved_host_ports": reserved["Networks"]["ReservedHostPorts"]}
    return from_api(model, document, drivers=named(Driver, document["Drivers"]))
