from nomad_provider.framework.base import DataSource
from nomad_schemas.core import from_api
from nomad_schemas.core.model import M


class AclLookup(DataSource[M]):
    def look_up(self, config: M, path: str, id: str) -> M:
        """A missing object is no error: configurations test the results for null."""
        if document := self.nomad.find(path, id):
            return from_api(self.model, document)
        self.warn(f"The {self.type_name} was not found", f'Nomad has no "{id}". Results are null.')
        return config
