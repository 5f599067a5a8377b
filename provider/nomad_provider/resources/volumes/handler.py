"""The life of a volume, whatever its type: gather the facts, decide, carry out."""

from contextlib import suppress
from typing import ClassVar, Literal

from nomad_provider.client import (
    Deadline,
    Json,
    NomadError,
    NotBootstrappedError,
    Query,
    SuppressForbidden,
    UnreachableError,
)
from nomad_provider.client.options import filter_for
from nomad_provider.diagnostics.errors import NotConfiguredError, NotFoundError, ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.framework.base import Resource
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import ChecksDestroy, LeavesObjects
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.private import Record
from nomad_provider.resources.volumes import claims, drift, refusals, sizes
from nomad_provider.resources.volumes.decide import (
    LiveVolume,
    V,
    VolumeDecision,
    VolumeRules,
    VolumeStep,
    decide_create,
    decide_update,
)
from nomad_provider.resources.volumes.drift import VolumeMemory
from nomad_provider.resources.volumes.location import Location, location_of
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
    rules: VolumeRules[V]

    # What differs between the types.

    def facts_about(self, volume: Json, planned: V) -> LiveVolume:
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
    def memory(self) -> VolumeMemory:
        return self.private.memory(VolumeMemory)

    def read(self, state: V) -> V:
        return self.refreshed(state, self.fetch(state))

    def refreshed(self, state: V, volume: Json) -> V:
        fresh = self.from_document(state, volume)
        if state.name:  # an import has no earlier values
            fresh = drift.remember_values(self.memory, state, fresh, self.rules.lasting_drift)
        self.memory.create_index = volume["CreateIndex"]
        return fresh

    def find_at(self, location: Location) -> Json | None:
        found: Json | None = self.nomad.find(
            "/v1/volume/{}/{}", self.api_type, location.id, namespace=location.namespace
        )
        return found

    def fetch(self, state: V) -> Json:
        if (volume := self.find_at(location_of(state))) is None:
            raise NotFoundError("The volume does not exist", f"{self.label(state)} is gone.")
        return volume

    def find(self, state: V) -> Json | None:
        with suppress(NotConfiguredError):
            return self.find_at(location_of(state))
        return None

    def all_with(self, field: str, value: str, namespace: str) -> list[Json]:
        """List the volumes of this type with a value, in all namespaces that the token may see."""
        for scope in filter(known, ("*", namespace)) if known(value) else ():
            with SuppressForbidden():
                query = Query(type=self.api_type, namespace=scope, filter=filter_for(field, value))
                return [v for v in self.nomad.get_all("/v1/volumes", **query) if v[field] == value]
        return []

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
        self.report.warn_all(decision.notices)
        change.must_write = decision.step is not VolumeStep.LEAVE
        change.replaced_by = list(decision.replaced_by)
        change.data = self.data_asked_for(change)
        change.accepts_loss = change.config.allow_replacement is True

    def _plan_create(self, change: Change[V]) -> VolumeDecision:
        permitted = change.predecessor or change.config.allow_replacement is True
        self.private.notes_as(VolumeNotes).keeps_tainted_data = not permitted
        if (occupant := self._visible_occupant(change)) is None:
            return decide_create(change, self.rules, None, [])
        namespace, volume_id = location_of(occupant.volume)
        in_its_place = replace(change.planned, id=volume_id)
        # The plan for a tainted resource is not shown its state.
        states = self.peers.stored.get(Identity(self.kind, (volume_id, namespace)), [])
        stored = [state for state in states if isinstance(state, self.model)]
        # Another provider block may be about to destroy the occupant, and delete its data.
        has_data = self.rules.owns_data or (occupant.was_created and not states)
        guards_data = has_data and not (permitted or self.peers.applying)
        if occupant.conflict is None:
            change.target = in_its_place
            if guards_data:
                occupant = occupant._replace(conflict=", where a plugin has created it")
        try:
            return decide_create(change, self.rules, occupant, stored)
        except ProviderError as refusal:
            # If this plan destroys the occupant, the lifecycle's error says more.
            self.peers.intend(self.intent("create", in_its_place))
            # Without a refresh, this may be the create of a create_before_destroy, planned again
            # during apply. An error leaves the old volume deposed, while one from `create` restores
            # it. Only a loss of data outweighs that.
            if change.after_refresh or change.predecessor or guards_data:
                raise
            notices = () if self.peers.applying else (Notice(refusal.summary, refusal.detail),)
            return VolumeDecision(VolumeStep.CREATE, notices=notices)

    def exists(self, wanted: V) -> bool:
        """The plan has found a volume to take over, which is expected if destroys leave it."""
        return known(wanted.id) and not self.rules.stays_registered(wanted)

    def _visible_occupant(self, change: Change[V]) -> Occupant | None:
        """The cluster may be made by this very run. The create looks again."""
        leaving = location_of(change.predecessor) if change.predecessor else None
        try:
            return self.occupant(change.planned, leaving)
        except (NotConfiguredError, NotBootstrappedError):
            return None
        except (NomadError, UnreachableError):
            if change.after_refresh:
                raise
            return None

    def _plan_update(self, change: Change[V], prior: V) -> VolumeDecision:
        change.keep("id")
        self.report.warn_all(self.rules.keep_as_nomad_would(change))
        sizes.keep_bytes(change)
        volume = self.find(prior) if change.writes else None
        live = self.facts_about(volume, change.planned) if volume else None
        if live:
            memory = self.memory
            live = live._replace(imported=memory.imported, earlier_values=memory.earlier_values)
        return decide_update(change, prior, self.rules, live)

    # Applying.

    def create(self, plan: V) -> V:
        occupant = self.occupant(plan, None)
        if occupant is None:
            self._require_namespace(plan.home)
            return self.send(plan, None, _deadline(plan, "create"))
        taken_over = replace(plan, id=occupant.volume["ID"])
        if self.peers.writers_of(self.intent("create", plan)):
            return taken_over  # an equal resource has just made it
        change = Change(None, plan, plan, after_refresh=False)
        if decide_create(change, self.rules, occupant, []).step is VolumeStep.LEAVE:
            self.memory.imported = True
            return taken_over
        return self.send(plan, occupant.volume, _deadline(plan, "create"))

    def _require_namespace(self, namespace: str) -> None:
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
        if self.rules.owns_data and self.private.notes_as(VolumeNotes).keeps_tainted_data:
            self.fetch(state)  # one that is gone has no data to keep
            raise refusals.tainted(self.label(state))
        self.remove(state, _deadline(state, "delete"))


def _deadline(volume: Volume, operation: str) -> Deadline:
    return Deadline(seconds_allowed(volume.timeouts, operation, "10m"))
