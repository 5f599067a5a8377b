"""What a plan says of a volume. This is the guide's tables, and it asks Nomad nothing."""

from collections.abc import Callable
from enum import Enum, auto
from typing import ClassVar, Generic, NamedTuple, TypeVar

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.change import Change
from nomad_provider.resources.volumes import refusals
from nomad_provider.resources.volumes.api import location_of
from nomad_provider.resources.volumes.occupants import Occupant
from nomad_schemas.core import known
from nomad_schemas.volumes.base import Volume

V = TypeVar("V", bound=Volume)
_SET_AT_CREATION = "it is set at creation"


class Live(NamedTuple):
    """A volume in Nomad. The facts that cost another request are functions."""

    volume: Json
    plugin_cannot_expand: Callable[[], bool] = lambda: False
    #: The host volumes that have the planned name.
    namesakes: Callable[[], list[Json]] = list
    #: Nothing has been written since an import.
    imported: bool = False


class Rules(Generic[V]):
    """What Nomad makes of edits to one type of volume."""

    #: Arguments that Nomad cannot change. Unlike `replace`, they replace only by permission.
    fixed: ClassVar[tuple[str, ...]] = ()

    def owns_data(self, volume: V) -> bool:
        """Tell whether removing the volume deletes its data."""
        return False

    def stays_registered(self, volume: V) -> bool:
        """Tell whether a destroy leaves the volume in Nomad."""
        return False

    def keep_as_nomad_would(self, change: Change[V]) -> list[Notice]:
        """Plan the prior values that Nomad would keep."""
        return []

    def ignored_arguments(self, change: Change[V], live: Live | None) -> set[str]:
        """Return the arguments that differ from the state, yet ask nothing new of Nomad."""
        return set()

    def obstacles(self, change: Change[V], live: Live) -> dict[str, str]:
        """Return why Nomad would refuse or ignore edits to this very volume, by argument."""
        return {}

    def review(self, change: Change[V], live: Live) -> list[Notice | ProviderError]:
        """Return the warnings about a write to an existing volume, and the reasons against it."""
        return []


class Step(Enum):
    #: Only the state changes, if anything does.
    LEAVE = auto()
    CREATE = auto()
    #: Create the resource from a volume that is there.
    ADOPT = auto()
    UPDATE = auto()
    REPLACE = auto()
    REFUSE = auto()


class Decision(NamedTuple):
    step: Step
    replaced_by: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    error: ProviderError | None = None


def _refuse(error: ProviderError) -> Decision:
    return Decision(Step.REFUSE, error=error)


def _reviewed(step: Step, findings: list[Notice | ProviderError]) -> Decision:
    if errors := [finding for finding in findings if isinstance(finding, ProviderError)]:
        return _refuse(errors[0])
    return Decision(step, notices=tuple(f for f in findings if isinstance(f, Notice)))


def decide_create(
    change: Change[V],
    rules: Rules[V],
    occupant: Occupant | None,
    stored: list[V],
) -> Decision:
    """`stored` has the states that this provider block has of the occupant."""
    config, predecessor = change.config, change.predecessor
    # -replace and replace_triggered_by show only in this call.
    if predecessor and (predecessor.deletion_protection or config.deletion_protection is True):
        return _refuse(refusals.protected(location_of(predecessor).label))
    if occupant is None:
        return Decision(Step.CREATE)
    if occupant.conflict is None:
        return _reviewed(Step.ADOPT, rules.review(change, Live(occupant.volume)))
    location = location_of(occupant.volume)
    if config.allow_replacement is not True or not stored:
        return _refuse(refusals.exists(location, occupant.conflict))
    if config.deletion_protection is True or any(each.deletion_protection for each in stored):
        return _refuse(refusals.protected(location.label))
    loss = f"{location.label} is tainted, so it will be deleted, and a new one created."
    return Decision(Step.CREATE, notices=(Notice("The volume's data will be deleted", loss),))


def decide_update(change: Change[V], prior: V, rules: Rules[V], live: Live | None) -> Decision:
    ignored = rules.ignored_arguments(change, live)
    if not (edited := [name for name in change.edited if name not in ignored]):
        return Decision(Step.LEAVE)
    # An unknown value never replaces: it is judged when the plan is made again, at apply.
    certain = [name for name in edited if known(getattr(change.planned, name))]
    obstacles = {name: _SET_AT_CREATION for name in certain if name in rules.fixed}
    obstacles |= rules.obstacles(change, live) if live else {}
    declared = [name for name in change.replaced_by if name in certain]
    if declared or obstacles:
        return _decide_replacement(change, prior, rules, declared, obstacles)
    return _reviewed(Step.UPDATE, rules.review(change, live) if live else [])


def _decide_replacement(
    change: Change[V], prior: V, rules: Rules[V], declared: list[str], obstacles: dict[str, str]
) -> Decision:
    """`declared` are the edits that replace in the original too, and so need no permission."""
    label, config = location_of(prior).label, change.config
    names = tuple(dict.fromkeys([*declared, *obstacles]))
    if prior.deletion_protection or config.deletion_protection is True:
        return _refuse(refusals.protected(label))
    moves_away = {"volume_id", "namespace"} & set(names)
    if not moves_away and (rules.stays_registered(prior) or rules.stays_registered(config)):
        way_out = "first apply deregister_on_destroy = true, so that it can be registered anew"
        reasons = dict.fromkeys(names, _SET_AT_CREATION) | obstacles
        return _refuse(refusals.not_in_place(label, reasons, way_out))
    if rules.owns_data(prior) and not (declared or config.allow_replacement is True):
        way_out = (
            "set allow_replacement = true to delete the volume, with its data, and create a new one"
        )
        return _refuse(refusals.not_in_place(label, obstacles, way_out))
    if not change.after_refresh:  # Terraform cannot turn an update into a replacement at apply
        return _refuse(refusals.unplanned_replacement(label, names))
    loss = Notice(
        "The volume's data will be deleted",
        f"Changing {' and '.join(names)} replaces it. {label} will be deleted, with its data, and "
        "a new one created.",
        (names[0],),
    )
    return Decision(Step.REPLACE, names, (loss,) if rules.owns_data(prior) else ())
