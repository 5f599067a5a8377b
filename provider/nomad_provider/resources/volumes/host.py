"""What the two dynamic host volume resources share."""

from contextlib import suppress
from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json, NomadError, SuppressSaying
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.framework.base import NAMESPACE, Prerequisite
from nomad_provider.framework.lists import Listed, Listing
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import UpgradesState
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.resources._shared.documents import newer_fields
from nomad_provider.resources.volumes import claims, refusals, sizes
from nomad_provider.resources.volumes.decide import LiveVolume
from nomad_provider.resources.volumes.handler import Volumes
from nomad_provider.resources.volumes.host_rules import HostRules
from nomad_provider.resources.volumes.location import Location, location_of
from nomad_schemas.core import UNKNOWN, fields, known, replace, to_api
from nomad_schemas.volumes.host import HostBase

H = TypeVar("H", bound=HostBase)
_REPORTED = ("Allocations", "State", "HostPath", "CapacityBytes")


def name_on_node(volume: HostBase) -> Identity:
    node = volume.node_id or UNKNOWN  # Nomad has yet to choose
    return named_by("name", replace(volume, node_id=node), "name", "namespace", "node_id")


def path_on_node(volume: HostBase) -> Identity:
    return named_by("path", volume, "host_path", "node_id")


class HostVolumes(Volumes[H], Listed[H], UpgradesState):
    kind = "host volume"
    api_type = "host"
    mark = "ModifyTime"
    prerequisites = {
        "namespace": NAMESPACE,
        "node_id": Prerequisite("node", "/v1/node/{}"),
        "node_pool": Prerequisite("node pool", "/v1/node/pool/{}"),
    }
    rules: HostRules[H]
    #: The path of the create or register call.
    endpoint: str
    #: The volumes that had the wanted name when this call last looked.
    _last_seen: list[Json]

    def place(self, volume: H) -> Identity:
        # The state has no node if the volume could not be read back after its create.
        node = volume.node_id if known(volume.node_id) else None
        return Identity(self.kind, (volume.name, (node or "").lower()))

    def names(self, volume: H) -> tuple[Identity, ...]:
        place = self.place(volume)
        return (self.identity(volume), place) if place.values[1] else (self.identity(volume),)

    def listing(self, state: H) -> Listing:
        return Listing("/v1/volumes", "ID", namespace=state.home, type="host")

    def vouch(self, state: H, entry: Json) -> Json | None:
        """The list lacks most fields, but its index shows whether the last read still holds."""
        return entry if entry["ModifyIndex"] == self.memory.modify_index else None

    def read(self, state: H) -> H:
        if self.listed_for_plan(state):
            return state
        volume = self.fetch(state)
        fresh = self.refreshed(state, volume)
        # After a write, the state gets the planned values, even where these differ.
        is_stored = not self.peers.applying or all(
            field.same(planned, getattr(fresh, name))
            for name, field in fields(self.model).items()
            if known(planned := getattr(state, name))
        )
        self.memory.modify_index = volume["ModifyIndex"] if is_stored else None
        return fresh

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return sizes.upgraded(stored, *self.rules.size_names)

    def plan(self, change: Change[H]) -> None:
        if change.prior and change.prior.state == "pending" and self.memory.timed_out:
            change.must_write = True  # so that the apply waits for it again
        super().plan(change)

    def namesakes(self, wanted: H, leaving: Location | None = None) -> list[Json]:
        """List the volumes with this name. It is unique on a node, across namespaces."""
        self._last_seen = self.all_with("Name", wanted.name, wanted.home)
        return [volume for volume in self._last_seen if location_of(volume) != leaving]

    def facts_about(self, volume: Json, planned: H) -> LiveVolume:
        return LiveVolume(volume, namesakes=lambda: self.namesakes(planned, location_of(volume)))

    def with_users(self, volume: Json) -> Json:
        """Before 2.0, Nomad overlooks the allocations that mount it with `per_alloc`."""
        name = volume["Name"]
        if not name.endswith("]"):
            return volume
        on_node = self.nomad.get_all(
            "/v1/allocations", namespace="*", filter=f'NodeID == "{volume["NodeID"]}"'
        )
        index = name[name.rfind("[") :]
        candidates = (a for a in on_node if a["Name"].endswith(index) and not claims.has_ended(a))
        whole = (
            self.nomad.find("/v1/allocation/{}", a["ID"], namespace=a["Namespace"])
            for a in candidates
        )
        users = [a for a in whole if a and claims.mounts_per_alloc(a, name)]
        return {**volume, "Allocations": [*(volume.get("Allocations") or ()), *users]}

    def send(self, plan: H, live: Json | None, until: Deadline) -> H:
        if live:
            plan = replace(plan, id=live["ID"])
            if claims.in_use(self.with_users(live)):
                self.wait_until_unused(plan, until, "changed")
            body = {
                "Volume": newer_fields(live, type(plan), _REPORTED) | to_api(plan) | {"ID": plan.id}
            }
            self.nomad.put(self.endpoint, namespace=plan.home, body=body, seconds=until.seconds)
        else:
            plan = replace(plan, id=self.add(plan, until))
        self._wait_until_ready(plan, until)
        return plan

    def add(self, plan: H, until: Deadline) -> str:
        """Make a new volume, and return the ID that Nomad chose."""
        before = {volume["ID"] for volume in self._last_seen}  # `create` has just looked
        node = plan.node_id if known(plan.node_id) else ""

        def landed() -> Json | None:
            new = (v for v in self.namesakes(plan) if v["ID"] not in before)
            return next(({"Volume": v} for v in new if node in ("", v["NodeID"])), None)

        reply = self.nomad.put(
            self.endpoint,
            namespace=plan.home,
            body={"Volume": to_api(plan)},
            seconds=until.seconds,
            landed=landed,
        )
        return str(reply["Volume"]["ID"])

    def _wait_until_ready(self, volume: H, until: Deadline) -> None:
        self.checkpoint, path = volume, "/v1/volume/host/{}"
        try:
            changes = self.nomad.watch(path, volume.id, namespace=volume.home, until=until)
            is_ready = any(live["State"] == "ready" for live in changes)
        except CancelledError:  # an error would taint the volume
            self.warn("The volume may not be ready yet", f"{self.label(volume)} is in the state.")
            return
        self.memory.timed_out = not is_ready or None
        if not is_ready:
            raise ProviderError(
                "The volume is not ready",
                f"{self.label(volume)} is in the state, but its node has not reported it within "
                f"{until.seconds:g} s, so no job can use it. Check the node, and apply again. If "
                "the resource is tainted, first run `terraform untaint ADDRESS`.",
            )

    def remove(self, state: H, until: Deadline) -> None:
        live = self.wait_until_unused(state, until, "deleted")
        if live["PluginID"] and not self.rules.owns_data:
            raise refusals.made_by_plugin(self.label(state))
        with SuppressSaying("without force=true"):
            return self._delete(state, until)
        return self._remove_without_node(state, until)

    def _remove_without_node(self, state: H, until: Deadline) -> None:
        """Nomad answers alike for a node that is down and one that is gone for good."""
        if not self._node_is_gone(state):
            raise ProviderError(
                "The volume's node cannot be reached",
                f"Node {state.node_id} has to delete {self.label(state)}. Apply again when it is "
                "back. If it never will be, run this first, which leaves the data on its disk:\n\n"
                f"  nomad volume delete -type=host -force -namespace={state.home} {state.id}",
            )
        self._delete(state, until, force=True)
        self.warn(
            "The volume's node is gone",
            f"Nomad has forgotten {self.label(state)}. Its data may still be at {state.host_path} "
            f"on the disk of node {state.node_id}.",
        )

    def _node_is_gone(self, state: H) -> bool:
        with suppress(NomadError):  # the token may not read nodes
            return self.nomad.find("/v1/node/{}", state.node_id) is None
        return False

    def _delete(self, state: H, until: Deadline, force: bool | None = None) -> None:
        self.nomad.delete(
            "/v1/volume/host/{}", state.id, namespace=state.home, seconds=until.seconds, force=force
        )
