"""Host volumes that are only registered."""

from nomad_provider.client import Deadline, Json
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.resources.volumes import claims, occupants
from nomad_provider.resources.volumes.api import Location, location_of
from nomad_provider.resources.volumes.host import HostVolumes, path_on_node
from nomad_provider.resources.volumes.host_rules import RegisteredHostRules
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import fields, from_api, known, replace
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
        namesake = next((self.api.find(location_of(v)) for v in on_node), None)
        return occupants.of_host_registration(wanted, namesake)

    def send(self, plan: Registration, live: Json | None, until: Deadline) -> Registration:
        # Nomad refuses even an identical request for a volume in use, as after a rename.
        if live and claims.in_use(live) and self._matches(plan, from_api(self.model, live, plan)):
            return replace(plan, id=live["ID"])
        return super().send(plan, live, until)

    def _matches(self, plan: Registration, held: Registration) -> bool:
        arguments = (f for f in fields(self.model).values() if f.role != "output")
        return all(f.same(getattr(plan, f.name), getattr(held, f.name)) for f in arguments)
