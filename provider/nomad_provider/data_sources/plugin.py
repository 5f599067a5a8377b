from nomad_provider.client import Deadline
from nomad_provider.data_sources.listing import named
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.plugin import READ_LIMIT, Plugin, PluginNode
from nomad_schemas.timeouts import seconds_allowed


class PluginReader(DataSource[Plugin], name="nomad_plugin"):
    def read(self, config: Plugin) -> Plugin:
        waits = config.wait_for_registration or config.wait_for_healthy
        until = Deadline(seconds_allowed(config.timeouts, "read", READ_LIMIT) if waits else 0)
        plugin = None
        for _ in self.nomad.poll(until):
            plugin = self._find(config.plugin_id)
            if plugin and (is_healthy(plugin) or not config.wait_for_healthy):
                return plugin
        after = f" after {until.seconds:g} s" if waits else ""
        if plugin is None:
            raise ProviderError(
                "CSI plugin not found",
                f'Nomad has no plugin "{config.plugin_id}"{after}. Check the job that runs it.',
                ("plugin_id",),
            )
        raise ProviderError(
            "The CSI plugin is not healthy",
            f'"{config.plugin_id}" has {plugin.controllers_healthy} of '
            f"{plugin.controllers_expected} controllers and {plugin.nodes_healthy} of "
            f"{plugin.nodes_expected} nodes healthy{after}.",
            ("wait_for_healthy",),
        )

    def _find(self, plugin_id: str) -> Plugin | None:
        document = self.nomad.find("/v1/plugin/csi/{}", plugin_id)
        if document is None:
            return None
        return from_api(Plugin, document, nodes=named(PluginNode, document["Nodes"]))


def is_healthy(plugin: Plugin) -> bool:
    """Nomad counts 0 of 0 for a plugin whose job has not been placed yet."""
    controllers = max(plugin.controllers_expected, int(plugin.controller_required))
    nodes = max(plugin.nodes_expected, 1)
    return plugin.controllers_healthy >= controllers and plugin.nodes_healthy >= nodes
