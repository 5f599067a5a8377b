from nomad_provider.framework.base import DataSource
from nomad_schemas.core import replace
from nomad_schemas.service import ListedService, Services


class ServiceLister(DataSource[Services], name="nomad_services"):
    def read(self, config: Services) -> Services:
        namespace = config.namespace or self.nomad.settings.namespace
        services = [
            ListedService(
                name=service["ServiceName"],
                namespace=group["Namespace"],
                tags=sorted(service["Tags"] or []),
            )
            for group in self.nomad.get_all("/v1/services", namespace=namespace)
            for service in group["Services"] or []
        ]
        return replace(config, services=sorted(services, key=lambda s: (s.namespace, s.name)))
