from nomad_provider.base import Action
from nomad_provider.operations import drain
from nomad_provider.operations.progress import Progress
from nomad_schemas.operations.nodes import Drain


class DrainNode(Action[Drain], name="nomad_node_drain"):
    def plan(self, config: Drain) -> None:
        drain.require_a_node(config)

    def invoke(self, config: Drain) -> None:
        drain.require_a_node(config)
        drainer = drain.Drainer(self.nomad, drain.node_id_for(self.nomad, config), config)
        drainer.start()
        drainer.wait(self.report, Progress(self.send_progress))
