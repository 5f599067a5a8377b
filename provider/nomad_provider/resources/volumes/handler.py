"""The life of a volume, whatever its type: gather the facts, decide, carry out."""

from contextlib import suppress
from typing import ClassVar, Literal

from nomad_provider.client import Deadline, Json, NomadError, UnreachableError
from nomad_provider.client.errors import NotBootstrappedError
from nomad_provider.diagnostics.errors import NotConfiguredError, ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import ChecksDestroy, LeavesObjects
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.private import Record
from nomad_provider.resources.volumes import claims, refusals, sizes
from nomad_provider.resources.volumes.api import Location, VolumeApi, location_of
from nomad_provider.resources.volumes.decide import (
    Decision,
    Live,
    Rules,
    Step,
    V,
    decide_create,
    decide_update,
)
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import known, replace
from nomad_schemas.timeouts import seconds_allowed
from nomad_schemas.volumes.base import Volume


class VolumeNotes(Record):
    #: A delete that is handed these notes is a tainted resource's, which nobody has permitted.
    keeps_tainted_data = False


class Volumes(Resource[V], ChecksDestroy[V], LeavesObjects[V]):
    noun = "volume"
    import_id = "ID@NAMESPACE"
    takes_over = False
    api_type: ClassVar[Literal["csi", "host"]]
    rules: Rules[V]

    # What differs between the types.

    def facts_about(self, volume: Json, planned: V) -> Live:
        raise NotImplementedError

    def occupant(self, wanted: V, leaving: Location | None) -> Occupant | None:
        """Find the volume that is in the way of a create, other than the one at `leaving`."""
        raise NotImplementedError

    def data_asked_for(self, change: Change[V]) -> tuple[Identity, ...]:
        """Return the names under which the planned volume expects to find its data."""
        raise NotImplementedError

    def send(self, plan: V, live: Json | None, until: Deadline) -> V:
        """Create the volume, or update the live one. Return the plan with its `id`."""
        raise NotImplementedError

    def remove(self, state: V, until: Deadline) -> None:
        raise NotImplementedError

    # Reading.

    @property
    def api(self) -> VolumeApi:
        return VolumeApi(self.nomad, self.api_type)

    def fetch(self, state: V) -> Json:
        return self.api.fetch(location_of(state))

    def peek(self, state: V) -> Json | None:
        with suppress(NotConfiguredError):
            return self.api.find(location_of(state))
        return None

    def with_users(self, volume: Json) -> Json:
        """Add the allocations that use the volume, where Nomad leaves some out."""
        return volume

    def wait_until_unused(self, state: V, until: Deadline, verb: str) -> Json:
        looks = (self.with_users(self.fetch(state)) for _ in self.nomad.poll(until))
        return claims.first_unused(looks, until, verb)

    # Planning.

    def plan(self, change: Change[V]) -> None:
        prior = change.prior
        decision = self._plan_update(change, prior) if prior else self._plan_create(change)
        if decision.error:
            raise decision.error
        for notice in decision.notices:
            self.warn(*notice)
        change.must_write = decision.step is not Step.LEAVE
        change.replaced_by = list(decision.replaced_by)
        change.data = self.data_asked_for(change)
        change.accepts_loss = change.config.allow_replacement is True

    def _plan_create(self, change: Change[V]) -> Decision:
        permitted = change.predecessor or change.config.allow_replacement is True
        self.private.notes_as(VolumeNotes).keeps_tainted_data = not permitted
        occupant = self._visible_occupant(change)
        namespace, volume_id = location_of(occupant.volume) if occupant else ("", "")
        if occupant and occupant.conflict is None:
            change.target = replace(change.planned, id=volume_id)
        # The plan for a tainted resource is not shown its state.
        stored = self.peers.stored.get(Identity(self.kind, (volume_id, namespace)), [])
        return decide_create(change, self.rules, occupant, stored)

    def exists(self, wanted: V) -> bool:
        return known(wanted.id)  # the plan has found a volume to adopt

    def _visible_occupant(self, change: Change[V]) -> Occupant | None:
        """The cluster may be made by this very run. The create looks again."""
        old = change.predecessor or change.prior
        leaving = location_of(old) if old else None
        try:
            return self.occupant(change.planned, leaving)
        except (NotConfiguredError, NotBootstrappedError):
            return None
        except (NomadError, UnreachableError):
            if change.after_refresh:
                raise
            return None

    def _plan_update(self, change: Change[V], prior: V) -> Decision:
        change.keep("id")
        for notice in self.rules.keep_as_nomad_would(change):
            self.warn(*notice)
        sizes.keep_bytes(change)
        volume = self.peek(prior) if change.writes else None
        live = self.facts_about(volume, change.planned) if volume else None
        return decide_update(change, prior, self.rules, live)

    # Applying.

    def create(self, plan: V) -> V:
        until = _deadline(plan, "create")
        occupant = self.occupant(plan, None)
        if occupant is None or occupant.conflict is None:
            return self.send(plan, occupant.volume if occupant else None, until)
        raise refusals.exists(location_of(occupant.volume), occupant.conflict)

    def require_namespace(self, namespace: str) -> None:
        """Nomad would have the plugin make the volume first, and then lose track of it."""
        if namespace != "default" and not self.nomad.find("/v1/namespace/{}", namespace):
            raise ProviderError(
                "The namespace does not exist",
                f'Create the namespace "{namespace}" before the volume.',
                ("namespace",),
            )

    def update(self, prior: V, plan: V) -> V:
        return self.send(plan, self.fetch(prior), _deadline(plan, "create"))

    def check_destroy(self, state: V) -> None:
        if state.deletion_protection:
            raise refusals.protected(self.label(state))

    def removes_object(self, state: V) -> bool:
        return not self.rules.stays_registered(state)

    def delete(self, state: V) -> None:
        if self.rules.owns_data(state) and self.private.notes_as(VolumeNotes).keeps_tainted_data:
            self.fetch(state)  # one that is gone has no data to keep
            raise refusals.tainted(self.label(state))
        self.remove(state, _deadline(state, "delete"))


def _deadline(volume: Volume, operation: str) -> Deadline:
    return Deadline(seconds_allowed(volume.timeouts, operation, "10m"))
