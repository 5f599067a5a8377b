from nomad_provider.base import Action
from nomad_provider.operations import drain
from nomad_provider.operations.progress import Progress
from nomad_schemas.operations.nodes import Drain


class DrainNode(Action[Drain], name="nomad_node_drain"):
    def invoke(self, config: Drain) -> None:
        drain.start(self.nomad, config)
        drain.await_empty(self.nomad, config, self.report, Progress(self.send_progress))
