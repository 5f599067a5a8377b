"""Host volumes that a plugin creates, and whose data it deletes."""

from nomad_provider.client import Deadline, Json, NomadError
from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.volumes import sizes
from nomad_provider.resources._shared.volumes.guarded import Occupant
from nomad_provider.resources._shared.volumes.host import HostVolumes
from nomad_schemas.core import from_api, known
from nomad_schemas.core.units import round_size
from nomad_schemas.volumes.host import HostVolume

#: A node goes on reporting the name of a deleted volume for a few seconds.
_SECONDS_TO_FORGET = 20


class HostVolumeResource(HostVolumes[HostVolume], name="nomad_dynamic_host_volume"):
    endpoint = "/v1/volume/host/create"
    size_names = sizes.BOUNDS
    # Nomad ignores new constraints, and under a new plugin it abandons the old one's data.
    fixed = ("namespace", "node_pool", "constraint", "plugin_id")

    def owns_data(self, state: HostVolume) -> bool:
        return True

    def validate(self, config: HostVolume) -> None:
        sizes.check_bounds(config)
        no_maximum = known(config.capacity_max) and not sizes.requested(config, "capacity_max")
        if no_maximum and sizes.requested(config, "capacity_min"):
            raise ProviderError(
                "Missing capacity_max", "Nomad takes capacity_min only with it.", ("capacity_min",)
            )

    def convert(self, volume: Json, state: HostVolume) -> HostVolume:
        return from_api(HostVolume, volume, state, capacity=round_size(volume["CapacityBytes"]))

    def occupant(self, wanted: HostVolume, leaving: list[str] | None) -> Occupant | None:
        by_node = {volume["NodeID"]: volume for volume in self.namesakes(wanted, leaving)}
        if known(wanted.node_id) and wanted.node_id:
            nodes = [wanted.node_id]
        else:
            nodes = self._nodes(wanted.node_pool) if by_node else []
        if nodes and all(node in by_node for node in nodes):
            return Occupant(by_node[nodes[0]], f' under the name "{wanted.name}"')
        return None

    def _nodes(self, pool: str) -> list[str]:
        """Return the nodes that Nomad could choose, as far as the token may see them."""
        try:
            nodes = self.nomad.get_all("/v1/nodes")
        except NomadError as error:
            if error.status != 403:
                raise
            return []
        return [n["ID"] for n in nodes if not known(pool) or pool in ("", n["NodePool"])]

    def settle(self, change: Change[HostVolume], prior: HostVolume) -> None:
        super().settle(change, prior)
        left_to_nomad = ("node_id", "node_pool", "plugin_id")
        change.keep(*(name for name in left_to_nomad if getattr(change.config, name) == ""))

    def obstacles(self, change: Change[HostVolume], live: Json) -> dict[str, str]:
        found = sizes.shrinking(change, live["CapacityBytes"])
        edited = change.differs("parameters") and known(change.planned.parameters)
        if edited and live["PluginID"] == "mkdir":
            found["parameters"] = "the mkdir plugin applies them only to a new directory"
        return found

    def add(self, plan: HostVolume, until: Deadline) -> str:
        patience = Deadline(_SECONDS_TO_FORGET)
        while True:
            try:
                return super().add(plan, until)
            except NomadError as error:
                name_held = error.says("had existing volume") and not error.says(": 0 nodes had")
                if not (name_held and patience.remaining):
                    raise
            self.nomad.sleep(0.5)
