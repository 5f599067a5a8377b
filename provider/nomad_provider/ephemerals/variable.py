from nomad_provider.framework.base import Ephemeral
from nomad_provider.resources.variable.api import fetch
from nomad_schemas.core import from_api
from nomad_schemas.variable import VariableItems


class VariableOpener(Ephemeral[VariableItems], name="nomad_variable"):
    def read(self, config: VariableItems) -> VariableItems:
        return from_api(VariableItems, fetch(self.nomad, config))
