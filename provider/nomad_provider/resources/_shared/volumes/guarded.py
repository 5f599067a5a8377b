"""The rules that keep a volume's data safe, whatever its kind.

A subclass says how to read, write and remove its kind, and which edits Nomad refuses.
"""

from collections.abc import Hashable, Iterable
from itertools import product
from typing import ClassVar, NamedTuple, TypeVar

from nomad_provider.base import Resource
from nomad_provider.client import Deadline, Json, NomadError, UnreachableError
from nomad_provider.errors import NotConfiguredError, NotFoundError, ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources._shared.volumes import claims, refusals
from nomad_provider.resources._shared.volumes.ledger import Ledger, Mark, ledger_of
from nomad_schemas.core import blank, fields, known
from nomad_schemas.timeouts import seconds_allowed
from nomad_schemas.volumes.base import Volume

V = TypeVar("V", bound=Volume)

# Notes that a plan leaves for the next call.
_REPLACES, _PROTECTED, _NO_LEAVE_TO_DELETE = "replaces", "protected", "no_leave_to_delete"
#: A renamed resource's destroy runs beside its create, and gets this long to begin.
_SECONDS_TO_MAKE_WAY = 10
_CLASH = {Mark.WANTED, Mark.DELETED}


class Occupant(NamedTuple):
    """A volume that is where a new one should go."""

    volume: Json
    #: Why the new resource cannot take it over, to end a sentence. None if it can.
    conflict: str | None


def place(volume: Json) -> list[str]:
    return [volume["Namespace"], volume["ID"]]


class GuardedVolumes(Resource[V]):
    import_id = "ID@NAMESPACE"
    #: `csi` or `host`, as in Nomad's paths.
    kind: ClassVar[str]
    #: Arguments that Nomad cannot change. Unlike `replace`, they replace only by permission.
    fixed: ClassVar[tuple[str, ...]] = ()

    # What differs between the kinds.

    def convert(self, volume: Json, state: V) -> V:
        raise NotImplementedError

    def owns_data(self, state: V) -> bool:
        """Tell whether removing the volume deletes its data."""
        raise NotImplementedError

    def stays_registered(self, state: V) -> bool:
        """Tell whether a destroy leaves the volume in Nomad."""
        return False

    def slot(self, volume: V) -> Hashable:
        """Return what two resources share if their writes could meet."""
        raise NotImplementedError

    def whereabouts(self, volume: V) -> tuple[str, ...]:
        """Return the name by which jobs ask for the volume, then all that makes it unique."""
        raise NotImplementedError

    def storage(self, state: V) -> str | None:
        """Return what a registration would name to use this volume's data."""
        raise NotImplementedError

    def occupant(self, wanted: V, leaving: list[str] | None) -> Occupant | None:
        """Find the volume that is in the way of a create, other than the one at `leaving`."""
        raise NotImplementedError

    def settle(self, change: Change[V], prior: V) -> None:
        """Keep the prior values that Nomad would keep."""

    def moot(self, change: Change[V], live: Json | None) -> set[str]:
        """Return the arguments that differ from the state, yet ask nothing new of Nomad."""
        return set()

    def obstacles(self, change: Change[V], live: Json) -> dict[str, str]:
        """Return why Nomad would refuse or ignore edits to this very volume, by argument."""
        return {}

    def review(self, change: Change[V], live: Json) -> None:
        """Warn about a write to an existing volume, or refuse it."""

    def send(self, plan: V, live: Json | None, until: Deadline) -> V:
        """Create the volume, or update the live one. Return the plan with its `id`."""
        raise NotImplementedError

    def remove(self, state: V, until: Deadline) -> None:
        raise NotImplementedError

    # Reading.

    @property
    def ledger(self) -> Ledger:
        return ledger_of(self.session)

    def label(self, state: V) -> str:
        return _label(state.home, state.id)

    def find(self, namespace: str, volume_id: str) -> Json | None:
        found: Json | None = self.nomad.find(
            "/v1/volume/{}/{}", self.kind, volume_id, namespace=namespace
        )
        return found

    def fetch(self, state: V) -> Json:
        if (volume := self.find(state.home, state.id)) is None:
            raise NotFoundError("The volume does not exist", f"{self.label(state)} is gone.")
        return volume

    def neighbours(self, namespace: str) -> list[Json]:
        """List the volumes of this kind, in as many namespaces as the token may see."""
        for scope in filter(known, ("*", namespace)):
            try:
                return self.nomad.get_all("/v1/volumes", type=self.kind, namespace=scope)
            except NomadError as error:
                if error.status != 403:
                    raise
        return []

    def wait_until_unused(self, state: V, until: Deadline, verb: str) -> Json:
        return claims.wait_until_unused(self.nomad, lambda: self.fetch(state), until, verb)

    def read(self, state: V) -> V:
        if state.deletion_protection:  # the plan for a tainted resource is not shown its state
            self._mark([state.home, state.id], Mark.PROTECTED)
        return self.convert(self.fetch(state), state)

    def identify(self, import_id: str) -> V:
        volume_id, namespace = self.split_namespace(import_id)
        return blank(self.model, id=volume_id, namespace=namespace)

    # Planning.

    def plan(self, change: Change[V]) -> None:
        if change.prior is None:
            self._plan_create(change)
        else:
            self._plan_update(change, change.prior)

    def _plan_create(self, change: Change[V]) -> None:
        config, notes = change.config, self.private.notes
        if notes.get(_PROTECTED):  # -replace and replace_triggered_by show only in this call
            raise refusals.protected(_label(*notes[_REPLACES]))
        # If this is the plan for a tainted resource, its delete is handed the note.
        notes[_NO_LEAVE_TO_DELETE] = not (change.replacing or config.allow_replacement is True)
        if (occupant := self._visible_occupant(change)) is None:
            name, *scope = self.whereabouts(change.planned)
            if notes[_NO_LEAVE_TO_DELETE] and known(name):
                self._refuse_rename(
                    name, [p if known(p) and p else None for p in scope], Mark.WANTED
                )
            return
        where = place(occupant.volume)
        if occupant.conflict is None:
            self.review(change, occupant.volume)
            if Mark.DELETED in self._mark(where, Mark.WANTED):
                raise refusals.still_managed(_label(*where))
        elif config.allow_replacement is not True:
            raise _exists(occupant)
        elif config.deletion_protection is True or Mark.PROTECTED in self._mark(where):
            raise refusals.protected(_label(*where))
        else:
            self.warn(
                "The volume already exists",
                f"{_label(*where)} is in the way. If this plan destroys it, any data that it owns "
                "will be deleted. If not, the create will fail.",
            )

    def _visible_occupant(self, change: Change[V]) -> Occupant | None:
        """The cluster may be made by this very run. The create looks again."""
        try:
            return self.occupant(change.planned, self.private.notes.get(_REPLACES))
        except NotConfiguredError:
            return None
        except (NomadError, UnreachableError):
            if change.refreshed:
                raise
            return None

    def _plan_update(self, change: Change[V], prior: V) -> None:
        where = [prior.home, prior.id]
        protected = prior.deletion_protection or change.config.deletion_protection is True
        self.private.notes.update({_REPLACES: where, _PROTECTED: protected})
        change.keep("id")
        self.settle(change, prior)
        live = self.peek(prior) if change.writes else None
        moot = self.moot(change, live)
        edited = [
            name
            for name, field in fields(self.model).items()
            if field.role != "output"
            and not field.local
            and name not in moot
            and change.differs(name)
        ]
        change.must_write = bool(edited)
        # An unknown value never replaces: it is judged when the plan is made again, at apply.
        certain = [name for name in edited if known(getattr(change.planned, name))]
        obstacles = {name: "it is set at creation" for name in certain if name in self.fixed}
        if live and edited:
            obstacles.update(self.obstacles(change, live))
        change.replaced_by = [name for name in change.replaced_by if name in certain]
        if change.replaced_by or obstacles:
            self._plan_replacement(change, prior, obstacles)
            return
        if self._mark(where, Mark.KEPT) & {Mark.DELETED, Mark.DEREGISTERED}:
            raise refusals.still_managed(self.label(prior))
        if live and edited:
            self.review(change, live)

    def _plan_replacement(self, change: Change[V], prior: V, obstacles: dict[str, str]) -> None:
        label, config = self.label(prior), change.config
        names = [
            *change.replaced_by,
            *(name for name in obstacles if name not in change.replaced_by),
        ]
        moves_away = {"volume_id", "namespace"} & set(names)
        if self.private.notes[_PROTECTED]:
            raise refusals.protected(label)
        if not moves_away and (self.stays_registered(prior) or self.stays_registered(config)):
            raise refusals.not_in_place(
                label,
                dict.fromkeys(names, "it is set at creation") | obstacles,
                "first apply deregister_on_destroy = true, so that it can be registered anew",
            )
        permitted = change.replaced_by or config.allow_replacement is True
        if self.owns_data(prior) and not permitted:
            raise refusals.not_in_place(
                label,
                obstacles,
                "set allow_replacement = true to delete the volume, with its data, and create "
                "a new one",
            )
        if not change.refreshed:  # Terraform cannot turn an update into a replacement at apply
            raise refusals.unplanned_replacement(label, names)
        change.replaced_by = names
        if self.owns_data(prior):
            self.warn(
                "The volume's data will be deleted",
                f"Changing {' and '.join(names)} replaces it. {label} will be deleted, with its "
                "data, and a new one created.",
                (names[0],),
            )

    def plan_destroy(self, state: V) -> None:
        if state.deletion_protection:
            raise refusals.protected(self.label(state))
        if self.stays_registered(state):
            return
        owns_data = self.owns_data(state)
        marks = self._mark([state.home, state.id], Mark.DELETED if owns_data else Mark.DEREGISTERED)
        if Mark.KEPT in marks or (owns_data and Mark.WANTED in marks):
            raise refusals.still_managed(self.label(state))
        if owns_data:
            self.refuse_handover(self.storage(state), Mark.DELETED)
            name, *scope = self.whereabouts(state)
            for blurred in product(*((part, None) for part in scope)):
                self._refuse_rename(name, blurred, Mark.DELETED)

    def _refuse_rename(self, name: str, scope: Iterable[str | None], mark: Mark) -> None:
        """Where a create cannot tell where it will land, a destroy beside it shows a rename."""
        marks = self.ledger.mark((self.kind, "named", name, tuple(scope)), mark)
        if marks >= _CLASH and not self.ledger.applying:
            raise refusals.renamed(name)

    def refuse_handover(self, storage: str | None, mark: Mark) -> None:
        """Refuse to delete storage that a registration in the same plan counts on."""
        if not (known(storage) and storage):
            return
        if self.ledger.mark((self.kind, "storage", (storage,)), mark) >= _CLASH:
            raise refusals.still_managed(f'The storage "{storage}"')

    def peek(self, state: V) -> Json | None:
        try:
            return self.find(state.home, state.id)
        except NotConfiguredError:
            return None

    def _mark(self, where: list[str], *marks: Mark) -> set[Mark]:
        return self.ledger.mark((self.kind, *where), *marks)

    # Applying.

    def create(self, plan: V) -> V:
        until, self.ledger.applying = _deadline(plan, "create"), True
        for _ in self.nomad.poll(Deadline(_SECONDS_TO_MAKE_WAY if plan.allow_replacement else 0)):
            with self.ledger.turns.at(self.slot(plan)):
                occupant = self.occupant(plan, None)
                if occupant is None or occupant.conflict is None:
                    created = self.send(plan, occupant.volume if occupant else None, until)
                    self._mark([created.home, created.id], Mark.WRITTEN)
                    return created
        assert occupant is not None
        raise _exists(occupant)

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

    def delete(self, state: V) -> None:
        if state.deletion_protection:
            raise refusals.protected(self.label(state))
        if self.stays_registered(state):
            return
        with self.ledger.turns.at(self.slot(state)):
            # After a rename, or under create_before_destroy, its successor may have it by now.
            if Mark.WRITTEN in self._mark([state.home, state.id]):
                return
            self.fetch(state)
            if self.owns_data(state) and self.private.notes.get(_NO_LEAVE_TO_DELETE):
                raise refusals.tainted(self.label(state))
            self.remove(state, _deadline(state, "delete"))


def _deadline(volume: Volume, operation: str) -> Deadline:
    return Deadline(seconds_allowed(volume.timeouts, operation, "10m"))


def _label(namespace: str, volume_id: str) -> str:
    return f'Volume "{volume_id}" in namespace "{namespace}"'


def _exists(occupant: Occupant) -> Exception:
    namespace, volume_id = place(occupant.volume)
    return refusals.exists(
        _label(namespace, volume_id), f"{volume_id}@{namespace}", occupant.conflict or ""
    )
