"""Looking volumes up in Nomad."""

from typing import Literal, NamedTuple

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.diagnostics.errors import NotFoundError
from nomad_provider.lifecycle.identity import label
from nomad_schemas.core import known
from nomad_schemas.volumes.base import Volume


class Location(NamedTuple):
    namespace: str
    id: str

    @property
    def label(self) -> str:
        return label("volume", self.id, self.namespace)


def location_of(volume: Json | Volume) -> Location:
    if isinstance(volume, Volume):
        return Location(volume.home, volume.id)
    return Location(volume["Namespace"], volume["ID"])


class VolumeApi(NamedTuple):
    nomad: Nomad
    type: Literal["csi", "host"]

    def find(self, location: Location) -> Json | None:
        found: Json | None = self.nomad.find(
            "/v1/volume/{}/{}", self.type, location.id, namespace=location.namespace
        )
        return found

    def fetch(self, location: Location) -> Json:
        if (volume := self.find(location)) is None:
            raise NotFoundError("The volume does not exist", f"{location.label} is gone.")
        return volume

    def list_all(self, namespace: str) -> list[Json]:
        """List the volumes of this type, in as many namespaces as the token may see."""
        for scope in filter(known, ("*", namespace)):
            try:
                return self.nomad.get_all("/v1/volumes", type=self.type, namespace=scope)
            except NomadError as error:
                if error.status != 403:
                    raise
        return []
