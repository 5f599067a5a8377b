"""Every case in which the walk lets a broken rule pass, and why. A walk counts their uses.

An excuse is for what no provider can know or do. Anything else is a fault, and is fixed.
"""

from acceptance.walk import rules
from acceptance.walk.refusals import nothing_is_refused_without_a_reason

#: The rules that each excuse applies to.
EXCUSES = {}


def _excuses(*excused):
    def enter(excuse):
        EXCUSES[excuse] = excused
        return excuse

    return enter


def excuse_for(rule, outcome, name):
    fitting = (each for each, excused in EXCUSES.items() if rule in excused and each(outcome, name))
    return next(fitting, None)


@_excuses(
    rules.a_rename_fails_the_plan,
    rules.what_is_still_named_stays,
    rules.a_failure_leaves_the_old_object,
    rules.work_is_not_repeated,
)
def unknown_name(outcome, name):
    """Terraform may delete an object before it shows the provider a name that was unknown."""
    return any(
        block.unknown
        for each in (*outcome.earlier, outcome)
        for block in each.blocks(each.holders(name) + each.naming(name))
        if each.leaving(name) or each.kind.type_name != "nomad_job"
    )


@_excuses(nothing_is_refused_without_a_reason)
def unknown_name_may_mean_a_loss(outcome, _):
    """The provider cannot rule out that an unknown name is that of an object which is deleted."""
    gone = {holder.name for holder in outcome.held} - outcome.wanted.keys()
    if any(block.unknown for name in gone for block in outcome.blocks(outcome.holders(name))):
        return True  # planned as an update, which fails once
    unknown = [block for block in outcome.configuration.blocks if block.unknown]
    if outcome.kind.owns_data:
        may_be_registered = outcome.kind.registered_by in outcome.unknown_elsewhere
        return bool(gone) and (may_be_registered or not all(b.known_beginning for b in unknown))
    return any(
        len(outcome.naming(name)) > 1 or (outcome.kind.exclusive and outcome.creates_first)
        for block in unknown
        for name in block.names
    )


@_excuses(
    rules.a_rename_fails_the_plan,
    rules.what_is_still_named_stays,
    rules.configured_objects_exist,
    rules.work_is_not_repeated,
)
def two_provider_blocks(outcome, name):
    """Each block has a process of its own, so the delete of one races the create of the other."""
    return any(
        holder.aliased != each.configuration.aliased and holder.address not in each.instances
        for each in (*outcome.earlier, outcome)
        for holder in each.leaving(name)
    )


@_excuses(rules.data_is_kept)
def other_block_cannot_look(outcome, name):
    """Nomad cannot show the other block a snapshot, or a volume whose name is not known yet."""
    is_hidden = not outcome.kind.can_be_read or unknown_name(outcome, name)
    return is_hidden and two_provider_blocks(outcome, name)


@_excuses(rules.data_is_kept)
def tainted_volume_is_deposed(outcome, name):
    """No call says that a deposed volume was tainted, so it goes once a new one fits beside it."""
    return outcome.is_tainted(name) and outcome.creates_first and name not in outcome.wanted


@_excuses(rules.nothing_is_left_deposed)
def volume_meets_itself(outcome, name):
    """That call looks like a rename onto another provider block, which has to fail its plan."""
    is_anew = outcome.is_replaced(name) and not outcome.allows_replacement(name)
    return outcome.kind.owns_data and is_anew


@_excuses(nothing_is_refused_without_a_reason)
def registration_meets_an_equal_volume(outcome, _):
    """Another provider block may be about to delete its data, so the plan asks for an import."""
    is_registration = outcome.kind.type_name.endswith("_registration")
    is_met = any(
        set(outcome.naming(name)) - set(outcome.holders(name)) or outcome.is_tainted(name)
        for name in outcome.at_plan
    )
    return is_registration and is_met and all("exists already" in e for e in outcome.errors)


@_excuses(nothing_is_refused_without_a_reason)
def lock_after_the_plan(outcome, _):
    """In Nomad, a variable's lock that came and went looks like another block's takeover."""
    return outcome.kind.type_name == "nomad_variable" and outcome.used_after_plan


@_excuses(rules.a_rename_fails_the_plan, rules.a_delete_removes_what_its_plan_saw)
def tainted_resource(outcome, name):
    """Terraform does not show the provider the delete of a tainted resource in the plan."""
    return outcome.is_tainted(name)


@_excuses(rules.a_failure_leaves_the_old_object)
def failure_after_the_delete(outcome, name):
    """A replacement deletes first, and no plan sees what comes later or what Terraform hides."""
    had_to_go = name not in outcome.wanted or name in outcome.asked_anew
    blocks = outcome.blocks(outcome.holders(name) + outcome.naming(name))
    # The create of a tainted resource looks like any other, and two are compared only at apply.
    is_hidden = outcome.is_tainted(name) and outcome.is_contested(name)
    is_hidden |= any(block.unknown for block in blocks) and (
        name in outcome.asked_anew or outcome.is_contested(name)
    )
    is_unforeseen = outcome.disturbed or outcome.edited_after_plan or is_hidden
    return is_unforeseen and (had_to_go or outcome.changes_type(name))


@_excuses(rules.nothing_is_left_deposed)
def stopped_between_two_calls(outcome, _):
    """Terraform deposes the old object before it calls the provider, and may get no further."""
    return outcome.disturbed


@_excuses(rules.work_is_not_repeated)
def dispatch_without_a_trace(outcome, _):
    """A killed apply stores no state, and a child that Nomad has collected leaves nothing."""
    is_dispatch = outcome.kind.type_name == "nomad_job_dispatch"
    return is_dispatch and outcome.collected and any(each.killed for each in outcome.earlier)


@_excuses(rules.objects_are_as_configured)
def write_only_drift(outcome, name):
    """A plan cannot show a change to a write-only value, so the provider warns of it."""
    return outcome.kind.is_write_only and name in outcome.warnings


@_excuses(rules.configured_objects_exist, rules.work_is_done)
def job_stopped_outside_the_state(outcome, name):
    """A stop by another provider block or a killed CLI looks like an operator's, which is kept."""
    return name not in outcome.before and f'"{name}" was stopped outside' in outcome.warnings


@_excuses(rules.configured_objects_exist)
def snapshot_cannot_be_read(outcome, name):
    """The test plugin lists no snapshots, so a delete that a killed CLI did not store is unseen."""
    return not outcome.kind.can_be_read and name not in outcome.before and outcome.holders(name)
