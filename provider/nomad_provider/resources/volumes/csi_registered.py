"""CSI volumes that are only registered. Their data is never touched, and their context is kept."""

from typing import TypeVar

from nomad_provider.client import Deadline, Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.conflicts import TO_DESTROY
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.resources._shared.swapping import states_at_stake
from nomad_provider.resources.volumes import drift, occupants
from nomad_provider.resources.volumes.claims import StillClaimedError
from nomad_provider.resources.volumes.csi import CsiVolumes, storage
from nomad_provider.resources.volumes.csi_rules import RegisteredRules
from nomad_provider.resources.volumes.decide import LiveVolume
from nomad_provider.resources.volumes.location import Location, location_of
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import UNKNOWN, replace
from nomad_schemas.volumes.csi import Registered

R = TypeVar("R", bound=Registered)


class RegisteredVolumes(CsiVolumes[R]):
    endpoint = "/v1/volume/csi/{}"
    rules = RegisteredRules()

    def data_asked_for(self, change: Change[R]) -> tuple[Identity, ...]:
        change.adopts_data = True
        # Once it is registered, the delete of a volume with its storage stands back.
        is_new = change.prior is None or change.differs("external_id")
        return (storage(change.for_naming.external_id),) if is_new else ()

    def occupant(self, wanted: R, leaving: Location | None) -> Occupant | None:
        return occupants.of_csi_registration(wanted, self.with_same_id(wanted, leaving))

    def plan(self, change: Change[R]) -> None:
        """Refuse to register a volume that has gone from Nomad without the context that it had."""
        super().plan(change)
        if change.prior is None and not self.peers.applying:
            self._refuse_loss(change)
        wanted = change.planned
        is_new = not (change.prior or change.predecessor or change.target)
        if is_new and change.after_refresh and change.config.context is None:
            for old in self.peers.stored.get(self.identity(wanted), ()):
                if isinstance(old, Registered) and old.context and _succeeds(wanted, old):
                    summary, detail, path = _needs_context(old.context)
                    raise ProviderError(summary, f"{detail}\n\n{TO_DESTROY}", path)

    def _refuse_loss(self, change: Change[R]) -> None:
        """With -replace or a taint, a registration loses what an update may not erase."""
        for old in filter(self.removes_object, states_at_stake(self, change)):
            if volume := self.find(old):
                update = Change(old, change.config, change.planned, after_refresh=False)
                live = LiveVolume(volume, imported=self.memory.imported)
                if loss := self.rules.loss(update, live):
                    raise loss

    def update(self, prior: R, plan: R) -> R:
        # Unless it is edited, Nomad's context is sent back: the state's may be out of date.
        return super().update(
            prior, replace(plan, context=None) if plan.context == prior.context else plan
        )

    def send(self, plan: R, live: Json | None, until: Deadline) -> R:
        if live or (plan.context is not UNKNOWN and plan.context):
            return super().send(plan, live, until)
        context = self._inherited_context(plan)
        try:
            return super().send(replace(plan, context=context), live, until)
        except ProviderError:
            if context:
                self.warn(*_needs_context(context))
            raise

    def _inherited_context(self, plan: R) -> dict[str, str]:
        """Return the context of this storage's last registration, which may still stand."""
        for other in self.with_storage(plan.home, plan.plugin_id, plan.external_id):
            if (live := self.find_at(location_of(other))) and live["Context"]:
                return dict(live["Context"])
        gone = (v for v in reversed(self.peers.destroyed[self.kind]) if isinstance(v, Registered))
        return next((old.context for old in gone if old.context and _succeeds(plan, old)), {})

    def remove(self, state: R, until: Deadline) -> None:
        stale_claims = False
        try:
            live = self.wait_until_unused(state, until, "deregistered")
        except StillClaimedError:  # with its plugin or node gone, a claim is never released
            live, stale_claims = self.fetch(state), True
        context = live["Context"]
        if drift.is_part_of(context, self.memory.context):
            context = self.memory.context
        self.checkpoint = replace(state, context=context or {})  # for its successor
        self.deregister(state, force=stale_claims)


def _needs_context(context: dict[str, str]) -> Notice:
    entries = "".join(f"\n  {key} = {value}" for key, value in sorted(context.items()))
    return Notice(
        "The volume needs its context",
        "Its registration is gone from Nomad, and the plugin may need the context to mount it. "
        f"Set context to {{}} to do without, or to what it had:{entries}",
        ("context",),
    )


def _succeeds(new: Registered, old: Registered) -> bool:
    same_id = (new.home, new.volume_id) == (old.home, old.volume_id)
    return new.external_id == old.external_id and (new.plugin_id == old.plugin_id or same_id)
