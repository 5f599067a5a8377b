"""The rule that a refusal needs a loss that it prevents. Nothing here does I/O."""


def nothing_is_refused_without_a_reason(outcome):
    # A cycle is the CLI's own objection to the order that the configuration asks for.
    errors = [error for error in outcome.errors if not error.startswith("Cycle:")]
    is_spoiled = outcome.disturbed or outcome.doomed or outcome.edited_after_plan or outcome.in_use
    names = outcome.wanted.keys() | {holder.name for holder in outcome.held if holder.name}
    at_stake = (reason(outcome, name) for name in names for reason in _REASONS)
    if errors and not is_spoiled and not any(at_stake):
        yield outcome.kind.type_name, f"had nothing at stake, and yet: {errors[0]}"


def _it_changes_hands(outcome, name):
    return outcome.leaving(name)


def _one_of_two_resources_differs_or_destroys_it(outcome, name):
    is_destroyed = outcome.is_replaced(name) or outcome.is_tainted(name)
    return len(outcome.naming(name)) > 1 and (
        outcome.is_contested(name) or outcome.changes_type(name) or is_destroyed
    )


def _it_is_in_the_way_of_a_create(outcome, name):
    """Under create_before_destroy, that may be the resource's own object."""
    is_anew = outcome.is_replaced(name) or outcome.is_tainted(name) or outcome.changes_type(name)
    is_created = set(outcome.naming(name)) - set(outcome.holders(name))
    if name not in outcome.before or not (is_created or (is_anew and outcome.creates_first)):
        return False
    if outcome.kind.type_name == "nomad_job":
        return outcome.changes_type(name)
    return outcome.kind.exclusive or outcome.differs(name)


def _its_data_would_be_lost(outcome, name):
    is_edited = outcome.blocks(outcome.holders(name)) and name not in outcome.wanted
    is_allowed = outcome.kind.renames_in_place or outcome.kind.rotates
    is_replaced = outcome.is_tainted(name) or (is_edited and not is_allowed)
    blocks = outcome.blocks(outcome.holders(name))
    return outcome.kind.owns_data and is_replaced and not all(b.allow_replacement for b in blocks)


def _the_end_of_its_run_was_collected(outcome, name):
    return outcome.collected and outcome.kind.runs_once


_REASONS = (
    _it_changes_hands,
    _one_of_two_resources_differs_or_destroys_it,
    _it_is_in_the_way_of_a_create,
    _its_data_would_be_lost,
    _the_end_of_its_run_was_collected,
)
