from nomad_provider.framework.base import DataSource
from nomad_schemas.core import blank, from_api
from nomad_schemas.core.model import M


class AclLookup(DataSource[M]):
    def look_up(self, path: str, id: str) -> M:
        """A missing object is no error: configurations test for null, even the argument."""
        document = self.nomad.find(path, id)
        return from_api(self.model, document) if document else blank(self.model)
