"""What the two dynamic host volume resources share."""

from collections.abc import Hashable
from typing import Any, TypeVar

from nomad_provider.client import Deadline, Json
from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.volumes import claims, refusals, sizes
from nomad_provider.resources._shared.volumes.guarded import GuardedVolumes, place
from nomad_schemas.core import from_api, known, replace, to_api
from nomad_schemas.volumes.host import HostBase

H = TypeVar("H", bound=HostBase)


class HostVolumes(GuardedVolumes[H]):
    kind = "host"
    #: The path of the create or register call.
    endpoint: str
    #: The arguments that are sizes.
    size_names: tuple[str, ...]

    def slot(self, volume: H) -> Hashable:
        return (volume.name, volume.node_id if known(volume.node_id) else "")

    def whereabouts(self, volume: H) -> tuple[str, ...]:
        return (volume.name, volume.home, volume.node_id)

    def storage(self, state: H) -> str | None:
        return state.host_path

    def convert(self, volume: Json, state: H) -> H:
        return from_api(self.model, volume, state)

    def upgrade(self, stored: dict[str, Any], version: int) -> dict[str, Any]:
        return sizes.unrounded(stored, *self.size_names)

    def namesakes(self, wanted: H, leaving: list[str] | None = None) -> list[Json]:
        """List the volumes with this name. It is unique on a node, across namespaces."""
        found = self.neighbours(wanted.home) if known(wanted.name) else []
        return [v for v in found if v["Name"] == wanted.name and place(v) != leaving]

    def settle(self, change: Change[H], prior: H) -> None:
        sizes.forgive_float_error(change, *self.size_names)

    def review(self, change: Change[H], live: Json) -> None:
        if change.differs("name"):
            self._require_free_name(change.planned, live)
        if change.prior and claims.in_use(live):
            self.warn(
                "The volume is in use",
                f"Nomad refuses every change to a host volume while {claims.holders(live)} uses "
                "it. Stop the job first, or the apply will fail.",
            )

    def _require_free_name(self, planned: H, live: Json) -> None:
        """When `count` shifts, the last volume would be deleted before the renames failed."""
        if any(v["NodeID"] == live["NodeID"] for v in self.namesakes(planned, place(live))):
            raise refusals.name_taken(planned.name)

    def send(self, plan: H, live: Json | None, until: Deadline) -> H:
        if live:
            plan = replace(plan, id=live["ID"])
            self.wait_until_unused(plan, until, "changed")
            body = {"Volume": {**to_api(plan), "ID": plan.id}}
            self.nomad.put(self.endpoint, namespace=plan.home, body=body, seconds=until.seconds)
        else:
            self.require_namespace(plan.home)
            plan = replace(plan, id=self.add(plan, until))
        self._wait_until_ready(plan, until)
        return plan

    def add(self, plan: H, until: Deadline) -> str:
        """Make a new volume, and return the ID that Nomad chose."""
        before = {volume["ID"] for volume in self.namesakes(plan)}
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
        """Only warn: an error would taint the volume, and the next apply would delete it."""
        cause = f"Its node did not report it within {until.seconds:g} s."
        try:
            path = "/v1/volume/host/{}"
            changes = self.nomad.watch(path, volume.id, namespace=volume.home, until=until)
            if any(live["State"] == "ready" for live in changes):
                return
        except ProviderError as error:
            cause = str(error)
        self.warn("The volume is not ready yet", f"{self.label(volume)} is in the state. {cause}")

    def remove(self, state: H, until: Deadline) -> None:
        self.wait_until_unused(state, until, "deleted")
        self.nomad.delete(
            "/v1/volume/host/{}", state.id, namespace=state.home, seconds=until.seconds
        )
