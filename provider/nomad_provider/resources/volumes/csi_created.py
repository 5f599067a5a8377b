"""CSI volumes that the plugin creates, and whose data it deletes."""

from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import HoldsData
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.resources.volumes import csi_plugin, occupants, sizes
from nomad_provider.resources.volumes.csi import CsiVolumes, storage
from nomad_provider.resources.volumes.csi_rules import CreatedRules
from nomad_provider.resources.volumes.location import Location, location_of
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.volumes.csi import Created, ExternalVolume

C = TypeVar("C", bound=Created)


class CreatedVolumes(CsiVolumes[C], HoldsData[C]):
    endpoint = "/v1/volume/csi/{}/create"
    rules = CreatedRules()

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        sources = ("snapshot_id", "clone_id")
        # No configuration can set both, so these zeros are the provider's own.
        if all(stored.get(name) is not None for name in sources):
            stored = sizes.without_zeros(stored, *sources, *sizes.BOUNDS)
        # The Go provider replaces a nomad_external_volume whose sizes are not as configured.
        return stored if self.model is ExternalVolume else super().upgrade(stored, version)

    def _names(self, volume: C) -> tuple[Identity, ...]:
        return (self.identity(volume), named_by("plugin's volume", volume, "name", "plugin_id"))

    def data_asked_for(self, change: Change[C]) -> tuple[Identity, ...]:
        if change.prior is None:
            planned = change.planned
            snapshot = Identity("snapshot", (planned.snapshot_id, planned.plugin_id))
            change.copies = (storage(planned.clone_id) if planned.clone_id else snapshot,)
        # Of two volumes that share their storage already, a destroy only deregisters one.
        had = self._names(change.prior) if change.prior else ()
        return tuple(name for name in self._names(change.for_naming) if name not in had)

    def data_at_stake(self, state: C) -> tuple[Identity, ...]:
        # nomad_external_volume does not store it.
        external_id = getattr(state, "external_id", "") or (self.find(state) or {}).get(
            "ExternalID", ""
        )
        return (*self._names(state), storage(external_id))

    def occupant(self, wanted: C, leaving: Location | None) -> Occupant | None:
        def namesakes() -> list[Json]:
            found = self.all_with("Name", wanted.name, wanted.home)
            return [volume for volume in found if location_of(volume) != leaving]

        return occupants.of_csi_volume(wanted, self.with_same_id(wanted, leaving), namesakes)

    def remove(self, state: C, until: Deadline) -> None:
        live = self.wait_until_unused(state, until, "deleted")
        sharers = self.with_storage(state.home, live["PluginID"], live["ExternalID"])
        if sharer := next((v for v in sharers if location_of(v) != location_of(live)), None):
            self.deregister(state)
            self.warn(
                "The volume's data was kept",
                f"{self.label(state)} was only deregistered, because volume "
                f'"{sharer["ID"]}" in namespace "{sharer["Namespace"]}" has the same storage.',
            )
        else:
            csi_plugin.when_ready(
                self.nomad, state.plugin_id, until, lambda: self._erase(state, until)
            )

    def _erase(self, state: C, until: Deadline) -> None:
        """Nomad erases the data before it looks for claims, so look just before every try."""

        def check_claims() -> None:  # a volume that is gone raises NotFoundError, which is success
            self.wait_until_unused(state, until, "deleted")

        self.nomad.delete(
            "/v1/volume/csi/{}/delete",
            state.id,
            namespace=state.home,
            headers=_secrets_header(state.secrets or {}),
            seconds=max(until.remaining, 1),
            before_each_try=check_claims,
        )


def _secrets_header(secrets: dict[str, str]) -> dict[str, str]:
    """Repeat the secrets, which Nomad before 1.11.1 can lose. The header has no escaping."""
    pairs = (f"{key}={value}" for key, value in secrets.items() if value and "=" not in key)
    safe = [p for p in pairs if p.isascii() and p.isprintable() and p == p.strip() and "," not in p]
    return {"X-Nomad-CSI-Secrets": ",".join(safe)} if safe else {}
