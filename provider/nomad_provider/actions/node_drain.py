from nomad_provider.framework.base import Action
from nomad_provider.operations import drain, nodes
from nomad_provider.operations.waits.progress import Progress
from nomad_schemas.operations.nodes import Drain


class DrainNode(Action[Drain], name="nomad_node_drain"):
    def plan(self, config: Drain) -> None:
        nodes.require_id_or_name(config.node_id, config.node_name)

    def invoke(self, config: Drain) -> None:
        nodes.require_id_or_name(config.node_id, config.node_name)
        node_id = drain.node_id_for(self.nomad, config)
        self.report.warn_all(drain.drain(self.nomad, node_id, config, Progress(self.send_progress)))
