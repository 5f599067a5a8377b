"""The provider's own client, for what needs a real agent but no CLI."""

from nomad_provider.client import Nomad
from nomad_provider.client.settings import resolve
from nomad_provider.client.waiting import Interruption
from nomad_schemas.provider import ProviderConfig


def connect(agent, environment=(), interruption=None, **arguments):
    """Configure it as a provider block would, with the agent's address and token as variables."""
    variables = {"NOMAD_ADDR": agent.address, "NOMAD_TOKEN": agent.token, **dict(environment)}
    config = ProviderConfig(**{"headers": [], **arguments})
    return Nomad(resolve(config, variables), interruption or Interruption())
