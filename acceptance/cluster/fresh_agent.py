from tools.dev_agent import Agent


class FreshAgent(Agent):
    """An agent with ACLs on that nobody has bootstrapped. Its requests carry `secret`."""

    def _launch(self):
        self.token = self.secret = self.http.headers["X-Nomad-Token"]
        super()._launch()
        self.token = ""

    def _ready_node(self):
        return "unknown without a token"
