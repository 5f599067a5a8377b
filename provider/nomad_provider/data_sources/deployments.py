from nomad_provider.data_sources.listing import text_maps
from nomad_provider.framework.base import DataSource
from nomad_schemas.deployments import Deployments

_KEYS = {key: key for key in ("ID", "JobID", "JobVersion", "Status", "StatusDescription")}


class DeploymentLister(DataSource[Deployments], name="nomad_deployments"):
    def read(self, config: Deployments) -> Deployments:
        documents = self.nomad.get_all("/v1/deployments", namespace=self.nomad.settings.namespace)
        return Deployments(
            id=f"{self.nomad.address}/deployments", deployments=text_maps(documents, _KEYS)
        )
