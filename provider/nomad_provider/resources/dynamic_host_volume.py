"""Host volumes that a plugin creates, and whose data it deletes."""

from typing import Any

from nomad_provider.client import Deadline, Json, NomadError, SuppressForbidden
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import HoldsData
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.resources.volumes import occupants, sizes
from nomad_provider.resources.volumes.host import HostVolumes, name_on_node, path_on_node
from nomad_provider.resources.volumes.host_rules import CreatedHostRules
from nomad_provider.resources.volumes.location import Location
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import from_api, known
from nomad_schemas.core.units import round_size
from nomad_schemas.volumes.host import HostVolume

#: A node goes on reporting the name of a deleted volume for a few seconds.
_SECONDS_TO_FORGET = 20


class HostVolumeResource(
    HostVolumes[HostVolume], HoldsData[HostVolume], name="nomad_dynamic_host_volume"
):
    endpoint = "/v1/volume/host/create"
    rules = CreatedHostRules()

    def validate(self, config: HostVolume) -> None:
        sizes.check_bounds(config)
        no_maximum = known(config.capacity_max) and not sizes.requested(config, "capacity_max")
        if no_maximum and sizes.requested(config, "capacity_min"):
            raise ProviderError(
                "Missing capacity_max", "Nomad takes capacity_min only with it.", ("capacity_min",)
            )

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        if stored.get("capacity") == "0 B":  # only releases before 4.0 stored that
            stored = sizes.without_zeros(stored, "capacity", *sizes.BOUNDS)
        return super().upgrade(stored, version)

    def from_document(self, state: HostVolume, volume: Json) -> HostVolume:
        size = volume["CapacityBytes"]
        return from_api(HostVolume, volume, state, capacity=round_size(size) if size else None)

    def data_at_stake(self, state: HostVolume) -> tuple[Identity, ...]:
        return name_on_node(state), path_on_node(state)

    def data_asked_for(self, change: Change[HostVolume]) -> tuple[Identity, ...]:
        wanted = name_on_node(change.for_naming)
        return () if change.prior and wanted == name_on_node(change.prior) else (wanted,)

    def occupant(self, wanted: HostVolume, leaving: Location | None) -> Occupant | None:
        return occupants.of_host_volume(wanted, self.namesakes(wanted, leaving), self._nodes)

    def _nodes(self) -> list[Json]:
        with SuppressForbidden():
            return self.nomad.get_all("/v1/nodes")
        return []

    def add(self, plan: HostVolume, until: Deadline) -> str:
        grace = Deadline(_SECONDS_TO_FORGET)
        while True:
            try:
                return super().add(plan, until)
            except NomadError as error:
                name_held = error.says("had existing volume") and not error.says(": 0 nodes had")
                if not (name_held and grace.remaining):
                    raise
            self.nomad.sleep(0.5)
