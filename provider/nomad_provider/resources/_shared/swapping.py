"""Replacing an object by an update, which makes the new one before it deletes the old.

Terraform's own replacement deletes first, so a create that Nomad refuses would leave nothing.
"""

from typing import Any

from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Manager
from nomad_schemas.core import UNKNOWN, fields, known
from nomad_schemas.core.model import M


def plan_as_swap(change: Change[Any]) -> None:
    """Plan an update in place of a replacement. An unknown value may yet turn out the same."""
    if causes := change.replaced_by:
        change.replaced_by = []
        change.swaps = any(known(getattr(change.planned, name)) for name in causes)
        declared = fields(type(change.planned)).items()
        change.set(**{name: UNKNOWN for name, field in declared if field.role == "output"})


def replace_only_if_certain(change: Change[Any]) -> None:
    """Keep Terraform's replacement, which orders the object's users, unless its cause is unknown.

    The plan during apply knows the cause, and has to stay an update. It follows no refresh.
    """
    is_certain = any(known(getattr(change.planned, name)) for name in change.replaced_by)
    if not (is_certain and change.after_refresh):
        plan_as_swap(change)


def states_at_stake(handler: Manager[M], change: Change[M]) -> list[M]:
    """Return the state that a plan updates or replaces. That of a tainted resource is a guess."""
    if old := change.prior or change.predecessor:
        return [old]
    stored = handler.peers.stored.get(handler.identity(change.planned), [])
    return [state for state in stored if isinstance(state, handler.model)]
