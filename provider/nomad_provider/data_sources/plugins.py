from nomad_provider.data_sources.listing import text_maps
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import replace
from nomad_schemas.plugin import Plugins

HEALTH_KEYS = {
    "controller_required": "ControllerRequired",
    "controllers_healthy": "ControllersHealthy",
    "controllers_expected": "ControllersExpected",
    "nodes_healthy": "NodesHealthy",
    "nodes_expected": "NodesExpected",
}


class PluginLister(DataSource[Plugins], name="nomad_plugins"):
    def read(self, config: Plugins) -> Plugins:
        warn_unless_csi(self.report, config.type)
        documents = self.nomad.get_all("/v1/plugins", type="csi")
        plugins = text_maps(documents, {"id": "ID", "provider": "Provider", **HEALTH_KEYS})
        return replace(config, id=f"{self.nomad.address}/v1/plugins", plugins=plugins)


def warn_unless_csi(report: Report, kind: str) -> None:
    """The Go provider accepts any type and lists CSI, so an error would break configurations."""
    if kind.lower() != "csi":
        report.warn("type is ignored", 'The list is always of the type "csi".', ("type",))
