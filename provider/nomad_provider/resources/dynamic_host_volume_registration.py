"""Host volumes that are only registered."""

from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.resources.volumes import occupants, refusals
from nomad_provider.resources.volumes.host import HostVolumes, path_on_node
from nomad_provider.resources.volumes.host_rules import RegisteredHostRules
from nomad_provider.resources.volumes.location import Location, location_of
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import known
from nomad_schemas.volumes.host import HostVolumeRegistration as Registration


class HostRegistrationResource(
    HostVolumes[Registration], name="nomad_dynamic_host_volume_registration"
):
    endpoint = "/v1/volume/host/register"
    rules = RegisteredHostRules()

    def data_asked_for(self, change: Change[Registration]) -> tuple[Identity, ...]:
        change.adopts_data = True
        return (path_on_node(change.for_naming),)

    def occupant(self, wanted: Registration, leaving: Location | None) -> Occupant | None:
        node = wanted.node_id.lower() if known(wanted.node_id) else ""
        on_node = (v for v in self.namesakes(wanted, leaving) if v["NodeID"] == node)
        namesake = next((self.find_at(location_of(v)) for v in on_node), None)
        return occupants.of_host_registration(wanted, namesake)

    def check_destroy(self, state: Registration) -> None:
        super().check_destroy(state)
        if state.plugin_id:
            raise refusals.made_by_plugin(self.label(state))
