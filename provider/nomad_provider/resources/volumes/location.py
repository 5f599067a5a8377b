"""Where a volume is in Nomad."""

from typing import NamedTuple

from nomad_provider.client import Json
from nomad_provider.lifecycle.identity import label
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
