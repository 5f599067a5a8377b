from nomad_provider.framework.base import DataSource
from nomad_provider.resources.variable.api import address, fetch
from nomad_schemas.core import from_api
from nomad_schemas.variable import VariableLookup


class VariableReader(DataSource[VariableLookup], name="nomad_variable"):
    def read(self, config: VariableLookup) -> VariableLookup:
        return from_api(VariableLookup, fetch(self.nomad, config), id=address(config))
