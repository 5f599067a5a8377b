from nomad_provider.data_sources.listing import checksum, newest_first, starting_with, whole_bytes
from nomad_provider.framework.base import DataSource
from nomad_schemas.allocations import Allocation, Allocations
from nomad_schemas.core import from_api, replace


class AllocationLister(DataSource[Allocations], name="nomad_allocations"):
    def read(self, config: Allocations) -> Allocations:
        documents = self.nomad.get_all(
            "/v1/allocations",
            prefix=whole_bytes(config.prefix),
            filter=config.filter,
            namespace=config.namespace or self.nomad.settings.namespace,
            task_states=False,
        )
        documents = starting_with(config.prefix, documents)
        return replace(
            config,
            id=checksum(config.prefix, config.filter),
            allocations=[from_api(Allocation, document) for document in newest_first(documents)],
        )
