from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.namespace import NamespaceLookup


class NamespaceReader(DataSource[NamespaceLookup], name="nomad_namespace"):
    def read(self, config: NamespaceLookup) -> NamespaceLookup:
        document = self.nomad.get("/v1/namespace/{}", config.name)
        return from_api(
            NamespaceLookup, document, id=f"{self.nomad.address}/namespace/{config.name}"
        )
