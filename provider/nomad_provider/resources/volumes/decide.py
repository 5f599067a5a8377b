"""What a plan says of a volume. It asks Nomad nothing."""

from collections.abc import Callable
from enum import Enum, auto
from typing import ClassVar, Generic, NamedTuple, TypeVar

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.volumes import drift, refusals
from nomad_provider.resources.volumes.location import location_of
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import known
from nomad_schemas.volumes.base import Volume

V = TypeVar("V", bound=Volume)
_SET_AT_CREATION = "it is set at creation"


class LiveVolume(NamedTuple):
    """A volume in Nomad. The facts that cost another request are functions."""

    volume: Json
    plugin_cannot_expand: Callable[[], bool] = lambda: False
    #: The host volumes that have the planned name.
    namesakes: Callable[[], list[Json]] = list
    #: Nothing has been written since an import or a takeover.
    imported: bool = False
    earlier_values: drift.EarlierValues | None = None


class VolumeRules(Generic[V]):
    """What Nomad makes of edits to one type of volume."""

    #: Removing the volume deletes its data.
    owns_data: ClassVar[bool] = False
    #: The arguments that Nomad cannot change, beside those declared with `replace`.
    fixed: ClassVar[tuple[str, ...]] = ()
    #: The arguments whose drift stays if only a replacement could undo it.
    lasting_drift: ClassVar[tuple[str, ...]] = ()

    def stays_registered(self, volume: V) -> bool:
        """Tell whether a destroy leaves the volume in Nomad."""
        return False

    def keep_as_nomad_would(self, change: Change[V]) -> list[Notice]:
        """Plan the prior values that Nomad would keep."""
        return []

    def ignored_arguments(self, change: Change[V], live: LiveVolume | None) -> set[str]:
        """Return the arguments that differ from the state, yet ask nothing new of Nomad."""
        return set()

    def obstacles(self, change: Change[V], live: LiveVolume) -> dict[str, str]:
        """Return why Nomad would refuse or ignore edits to this very volume, by argument."""
        return {}

    def loss(self, change: Change[V], live: LiveVolume) -> ProviderError | None:
        """Return the error if writing this volume would erase something that the user has not."""
        return None

    def review(self, change: Change[V], live: LiveVolume) -> list[Notice]:
        """Return the warnings about an update, or raise if it cannot work."""
        return []

    def takeover_writes(self, config: V, volume: Json) -> bool:
        """Tell whether a new resource writes to the equal volume that it takes over."""
        return True


class VolumeStep(Enum):
    #: Only the state changes, if anything does.
    LEAVE = auto()
    CREATE = auto()
    UPDATE = auto()
    REPLACE = auto()


class VolumeDecision(NamedTuple):
    """A new resource that takes a volume over leaves or updates it. A refusal is raised."""

    step: VolumeStep
    replaced_by: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()


def decide_create(
    change: Change[V], rules: VolumeRules[V], occupant: Occupant | None, stored: list[V]
) -> VolumeDecision:
    """Decide on a new resource, a tainted one, or the second half of a replacement.

    stored: the states that this provider block has of the occupant, such as a tainted resource's.
    """
    config, predecessor = change.config, change.predecessor
    # -replace and replace_triggered_by show only in this call.
    if predecessor and (predecessor.deletion_protection or config.deletion_protection is True):
        raise refusals.protected(location_of(predecessor).label)
    if occupant is None:
        return VolumeDecision(VolumeStep.CREATE)
    if occupant.conflict is None:
        if not rules.takeover_writes(config, occupant.volume):
            return VolumeDecision(VolumeStep.LEAVE)
        # A tainted registration is gone by the time of its create, which decides again.
        if not stored and (loss := rules.loss(change, LiveVolume(occupant.volume))):
            raise loss
        return VolumeDecision(VolumeStep.UPDATE)
    location = location_of(occupant.volume)
    if not stored or (rules.owns_data and config.allow_replacement is not True):
        raise refusals.exists(location, occupant.conflict)
    if config.deletion_protection is True or any(each.deletion_protection for each in stored):
        raise refusals.protected(location.label)
    deletion = refusals.deletion(location.label, "if its resource is tainted")
    return VolumeDecision(VolumeStep.CREATE, notices=(deletion,) if rules.owns_data else ())


def decide_update(
    change: Change[V], prior: V, rules: VolumeRules[V], live: LiveVolume | None
) -> VolumeDecision:
    ignored = rules.ignored_arguments(change, live)
    edited = [name for name in change.edited if name not in ignored]
    if not (edited or change.must_write):
        return VolumeDecision(VolumeStep.LEAVE)
    # An unknown value never replaces: it is judged when the plan is made again, at apply.
    certain = [name for name in edited if known(getattr(change.planned, name))]
    fixed = (*change.replaced_by, *rules.fixed)
    obstacles = {name: _SET_AT_CREATION for name in certain if name in fixed}
    obstacles |= rules.obstacles(change, live) if live else {}

    drifted = drift.drifted(change, live.earlier_values or {}) if live else []
    if obstacles.keys() & drifted:
        change.keep(*drifted)
        notice = drift.stays_as_it_is({name: getattr(prior, name) for name in drifted})
        rest = decide_update(change, prior, rules, live)
        return rest._replace(notices=(notice, *rest.notices))

    if obstacles:
        _check_replacement(change, prior, rules, obstacles)
    if obstacles and rules.owns_data:
        deletion = refusals.deletion(location_of(prior).label, f"to change {', '.join(obstacles)}")
        return VolumeDecision(VolumeStep.REPLACE, tuple(obstacles), (deletion,))
    if live and (loss := rules.loss(change, live)):
        raise loss
    if obstacles:
        return VolumeDecision(VolumeStep.REPLACE, tuple(obstacles))
    notices = rules.review(change, live) if live else ()
    return VolumeDecision(VolumeStep.UPDATE, notices=tuple(notices))


def _check_replacement(
    change: Change[V], prior: V, rules: VolumeRules[V], obstacles: dict[str, str]
) -> None:
    label, config = location_of(prior).label, change.config
    if prior.deletion_protection or config.deletion_protection is True:
        raise refusals.protected(label)
    moves_away = obstacles.keys() & {"volume_id", "namespace"}
    if not moves_away and (rules.stays_registered(prior) or rules.stays_registered(config)):
        way_out = "To register it anew, first apply deregister_on_destroy = true"
        raise refusals.not_in_place(label, obstacles, way_out)
    if rules.owns_data and config.allow_replacement is not True:
        way_out = "To delete it, with its data, and create a new one, set allow_replacement = true"
        raise refusals.not_in_place(label, obstacles, way_out)
    if not change.after_refresh:  # Terraform cannot turn an update into a replacement at apply
        raise refusals.unplanned_replacement(label, list(obstacles))
