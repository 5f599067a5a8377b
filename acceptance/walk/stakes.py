"""The reasons for which the guides let a plan or an apply fail. Nothing here does I/O."""

from acceptance.support import REPLACE


def something_is_at_stake(outcome):
    if outcome.disturbed or outcome.doomed or outcome.edited_after_plan or outcome.mounted:
        return True
    names = outcome.wanted.keys() | {holder.name for holder in outcome.held if holder.name}
    return any(reason(outcome, name) for name in names for reason in _REASONS)


def _belongs_to_somebody_else(outcome, name):
    is_guarded = outcome.kind.guards_content or outcome.changes_type(name)
    return is_guarded and name in outcome.before and not outcome.holders(name)


def _differs(outcome, name):
    return name in outcome.before and outcome.before[name].content != outcome.wanted.get(name)


def _a_second_holder_would_overwrite_the_content(outcome, name):
    """Its create may come before the first holder's update, or that holder only warns of drift."""
    stays = set(outcome.holders(name)) & set(outcome.naming(name))
    is_guarded = outcome.kind.guards_content and _differs(outcome, name)
    return is_guarded and stays and len(outcome.naming(name)) > len(stays)


def _one_of_two_holders_leaves(outcome, name):
    stays = set(outcome.holders(name)) & set(outcome.naming(name))
    may_leave = outcome.passes_on(name) or _has_unknown_names(outcome)
    return len(outcome.holders(name)) > 1 and stays and may_leave


def _needs_a_moved_block(outcome, name):
    cannot_be_shared = outcome.kind.keeps_address or outcome.changes_type(name)
    return cannot_be_shared and outcome.passes_on(name)


def _nothing_says_that_the_object_is_leaving(outcome, name):
    return outcome.travelled and outcome.kind.guards_content and outcome.passes_on(name)


def _an_unknown_name_hides_a_rename(outcome, name):
    """With a known beginning, the plan can see that a name is not that of another object."""
    if not outcome.kind.guards_content:
        return False
    leaving = set(outcome.holders(name)) - set(outcome.naming(name))
    is_replaced = outcome.is_made_anew(name) and outcome.kind.owns_data
    renamed = [outcome.instances[address][0] for address in leaving & outcome.instances.keys()]
    return (
        ((leaving or is_replaced) and _has_unknown_names(outcome))
        or any(block.unknown for block in renamed)
        or (outcome.passes_on(name) and any(block.unknown for block in outcome.blocks))
    )


def _an_unknown_name_hides_a_replacement(outcome, name):
    """A volume whose ID is unknown is planned as an update, and is never replaced unseen."""
    renamed = (set(outcome.holders(name)) - set(outcome.naming(name))) & outcome.instances.keys()
    is_unknown = any(outcome.instances[address][0].unknown for address in renamed)
    return is_unknown and "volume" in outcome.kind.type_name


def _a_registration_may_want_the_storage(outcome, name):
    """Its unknown `external_id` could turn out to be that of the volume that is deleted."""
    is_deleted = name not in outcome.wanted or outcome.is_made_anew(name)
    is_csi = outcome.kind.type_name == "nomad_csi_volume"
    return is_csi and is_deleted and "external_id" in outcome.unknown_elsewhere


def _has_unknown_names(outcome):
    return any(block.unknown and not block.known_beginning for block in outcome.blocks)


def _tainted_data(outcome, name):
    """A create is not told that the content in its way is that of its own tainted resource."""
    in_the_way = outcome.kind.guards_content and outcome.creates_first and _differs(outcome, name)
    return outcome.is_tainted(name) and (outcome.kind.owns_data or in_the_way)


def _the_new_object_does_not_fit_beside_the_old(outcome, name):
    if outcome.changes_type(name):
        return outcome.creates_first or len(outcome.naming(name)) > 1
    replaced = outcome.is_made_anew(name) or any(
        outcome.plans(address, REPLACE) for address in outcome.holders(name)
    )
    return outcome.kind.owns_data and outcome.creates_first and replaced


_REASONS = (
    _belongs_to_somebody_else,
    _a_second_holder_would_overwrite_the_content,
    _one_of_two_holders_leaves,
    _needs_a_moved_block,
    _nothing_says_that_the_object_is_leaving,
    _an_unknown_name_hides_a_rename,
    _an_unknown_name_hides_a_replacement,
    _a_registration_may_want_the_storage,
    _tainted_data,
    _the_new_object_does_not_fit_beside_the_old,
)
