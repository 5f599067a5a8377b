from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api, replace
from nomad_schemas.service import Registration, Service


class ServiceReader(DataSource[Service], name="nomad_service"):
    def read(self, config: Service) -> Service:
        namespace = config.namespace or self.nomad.settings.namespace or "default"
        documents = self.nomad.get_all(
            "/v1/service/{}",
            config.service_name,
            namespace=namespace,
            filter=config.filter,
            choose=config.choose,
        )
        if not config.choose:
            documents.sort(key=lambda document: document["ID"])
        registrations = [from_api(Registration, document) for document in documents]
        return replace(config, namespace=namespace, registrations=registrations)
