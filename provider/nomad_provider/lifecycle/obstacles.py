"""An object in the place that a create wants. A replacement must see it before it deletes."""

from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Manager
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.ledger import Ledger
from nomad_schemas.core.model import M


def plan_create(handler: Manager[M], ledger: Ledger, change: Change[M]) -> None:
    if (obstacle := handler.obstacle(change.config)) is None:
        return
    place, problem = handler.place(change.config), handler.place_is_taken(change.config)
    if change.predecessor:
        is_own = obstacle == handler.identity(change.predecessor)
        if not (is_own or ledger.wait_for(lambda: ledger.will_leave(obstacle, place))):
            raise problem
        return
    # This may be a tainted instance, whose own object is the obstacle. Only its delete can tell.
    handler.private.notes.obstacle = list(obstacle.values)
    detail = f"Unless this run deletes it first, the apply will fail. {problem.detail}"
    handler.warn(problem.summary, detail, problem.path)


def check_delete(handler: Manager[M], ledger: Ledger, state: M) -> None:
    """Keep a tainted instance's object, unless what is in its successor's way is leaving."""
    if not (values := handler.private.notes.obstacle):
        return
    obstacle = Identity(handler.kind, tuple(values))
    if not ledger.wait_for(lambda: obstacle in ledger.deleting or obstacle in ledger.writers):
        raise ProviderError(
            f"The {handler.noun} was not destroyed",
            f"{handler.label(state)} is untouched, because the plan found another {handler.noun} "
            "in the way of its replacement. Follow the plan's warning, and apply again.",
        )
