from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.lists import Listed, Listing
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import LeavesObjects
from nomad_provider.resources._shared.blockers import delete_node_pool
from nomad_provider.resources._shared.rules import is_set
from nomad_provider.resources._shared.upserted import Upserted
from nomad_schemas.node_pool import NodePool

BUILT_IN = ("all", "default")


class NodePools(
    Upserted[NodePool], Listed[NodePool], LeavesObjects[NodePool], name="nomad_node_pool"
):
    path = "/v1/node/pool/{}"
    listed_in = Listing("/v1/node/pools", "Name")
    written_at = listed_in.path
    needs = {"scheduler_config": "Enterprise", "node_identity_ttl": "1.11"}
    holds_others = True

    def read(self, state: NodePool) -> NodePool:
        pool = super().read(state)
        # The plan cannot tell if the token may not read the servers' versions.
        if is_set(state.node_identity_ttl) and not pool.node_identity_ttl:
            self.warn("Nomad has ignored node_identity_ttl", "It needs Nomad 1.11 or later.")
        return pool

    def check_write(self, change: Change[NodePool]) -> None:
        if (name := change.config.name) in BUILT_IN:
            raise ProviderError(
                "A built-in node pool cannot be changed",
                f'Nomad keeps "{name}" as it is. Read it with the data source '
                "nomad_node_pool, or choose another name.",
                ("name",),
            )

    def removes_object(self, state: NodePool) -> bool:
        return state.name not in BUILT_IN

    def delete(self, state: NodePool) -> None:
        delete_node_pool(self, state)
