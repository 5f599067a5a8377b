from nomad_provider.base import Resource
from nomad_provider.client import Deadline
from nomad_schemas.core import from_api, to_api
from nomad_schemas.node_pool import NodePool


class NodePools(Resource[NodePool], name="nomad_node_pool"):
    import_id = "NAME"

    def read(self, state: NodePool) -> NodePool:
        return from_api(NodePool, self.nomad.get("/v1/node/pool/{}", state.name))

    def write(self, plan: NodePool) -> None:
        self.nomad.put("/v1/node/pools", body=to_api(plan))

    def delete(self, state: NodePool) -> None:
        self.read(state)  # deleting a missing pool is a 500, not a 404
        self.nomad.retry(
            lambda: self.nomad.delete("/v1/node/pool/{}", state.name),
            on=("has nodes", "has non-terminal jobs"),
            until=Deadline(50),
        )
