from nomad_provider.data_sources.listing import newest_first
from nomad_provider.framework.base import DataSource
from nomad_schemas.namespace import Namespaces


class NamespaceLister(DataSource[Namespaces], name="nomad_namespaces"):
    def read(self, config: Namespaces) -> Namespaces:
        documents = newest_first(self.nomad.get_all("/v1/namespaces"))
        return Namespaces(
            id=f"{self.nomad.address}/namespaces",
            namespaces=[document["Name"] for document in documents],
        )
