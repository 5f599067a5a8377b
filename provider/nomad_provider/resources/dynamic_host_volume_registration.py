"""Host volumes that are only registered."""

from nomad_provider.client import Deadline, Json
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.volumes.guarded import Occupant, place
from nomad_provider.resources._shared.volumes.host import HostVolumes
from nomad_provider.resources._shared.volumes.ledger import Mark
from nomad_schemas.core import fields, known, replace
from nomad_schemas.volumes.host import HostVolumeRegistration as Registration


class HostRegistrationResource(
    HostVolumes[Registration], name="nomad_dynamic_host_volume_registration"
):
    endpoint = "/v1/volume/host/register"
    size_names = ("capacity",)
    fixed = ("namespace",)

    def owns_data(self, state: Registration) -> bool:
        return bool(state.plugin_id)  # a plugin deletes what it made, however it was imported

    def occupant(self, wanted: Registration, leaving: list[str] | None) -> Occupant | None:
        for other in self.namesakes(wanted, leaving):
            if other["NodeID"] == wanted.node_id and (live := self.find(*place(other))):
                same_path = not known(wanted.host_path) or live["HostPath"] == wanted.host_path
                same_home = not known(wanted.home) or live["Namespace"] == wanted.home
                ours = same_path and same_home and not live["PluginID"]
                return Occupant(live, None if ours else f' under the name "{wanted.name}"')
        return None

    def plan(self, change: Change[Registration]) -> None:
        super().plan(change)
        self.refuse_handover(change.config.host_path, Mark.WANTED)

    def send(self, plan: Registration, live: Json | None, until: Deadline) -> Registration:
        # Nomad refuses even an identical request for a volume in use, as after a rename.
        if live and self._matches(plan, self.convert(live, plan)):
            return replace(plan, id=live["ID"])
        return super().send(plan, live, until)

    def _matches(self, plan: Registration, held: Registration) -> bool:
        arguments = (f for f in fields(self.model).values() if f.role != "output")
        return all(f.same(getattr(plan, f.name), getattr(held, f.name)) for f in arguments)
