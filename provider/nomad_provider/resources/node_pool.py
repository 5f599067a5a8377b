from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.lists import Listed, Listing
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import LeavesObjects
from nomad_provider.resources._shared.blockers import delete_node_pool
from nomad_provider.resources._shared.documents import updated
from nomad_provider.resources._shared.features import require_enterprise, require_version
from nomad_provider.resources._shared.rules import is_set
from nomad_provider.resources._shared.swapping import replace_only_if_certain
from nomad_provider.resources._shared.upserted import Upserted
from nomad_schemas.node_pool import NodePool

BUILT_IN = ("all", "default")


class NodePools(
    Upserted[NodePool], Listed[NodePool], LeavesObjects[NodePool], name="nomad_node_pool"
):
    path = "/v1/node/pool/{}"

    def listing(self, state: NodePool) -> Listing:
        return Listing("/v1/node/pools", "Name")

    def read(self, state: NodePool) -> NodePool:
        pool = super().read(state)
        # The plan cannot tell if the token may not read the servers' versions.
        if is_set(state.node_identity_ttl) and not pool.node_identity_ttl:
            self.warn("Nomad has ignored node_identity_ttl", "It needs Nomad 1.11 or later.")
        return pool

    def plan(self, change: Change[NodePool]) -> None:
        replace_only_if_certain(change)  # Nomad deletes it only after what is in it
        config = change.config
        if not change.writes:
            return
        if config.name in BUILT_IN:
            raise ProviderError(
                "A built-in node pool cannot be changed",
                f'Nomad keeps "{config.name}" as it is. Read it with the data source '
                "nomad_node_pool, or choose another name.",
                ("name",),
            )
        if is_set(config.scheduler_config):
            require_enterprise(self.nomad, "scheduler_config", ("scheduler_config",))
        if is_set(config.node_identity_ttl):
            require_version(self.nomad, "1.11", "node_identity_ttl", ("node_identity_ttl",))

    def put(self, plan: NodePool, current: Json) -> None:
        self.nomad.put("/v1/node/pools", body=updated(current, plan))

    def removes_object(self, state: NodePool) -> bool:
        return state.name not in BUILT_IN

    def delete(self, state: NodePool) -> None:
        delete_node_pool(self, state)
