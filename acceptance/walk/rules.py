"""The safety rules. Each yields what is wrong with an `Outcome`. Nothing here does I/O."""

from itertools import pairwise

from acceptance.support import CREATE, DELETE, REPLACE, UPDATE
from acceptance.walk.stakes import something_is_at_stake


def configured_objects_exist(outcome):
    """After a successful apply, every object that the configuration names exists, as configured."""
    for name, content in outcome.wanted.items():
        if not outcome.succeeded or name in outcome.edited_after_plan:
            continue
        if name not in outcome.after:
            if not _went_before_the_plan(outcome, name):
                yield f"the apply succeeded, and {name} is gone"
        elif (held := outcome.after[name].content) not in (None, content) and not (
            outcome.kind.only_warns_of_drift and name in outcome.warnings
        ):
            yield f"the apply succeeded, and {name} has {held}, not {content}"


def _went_before_the_plan(outcome, name):
    """A killed CLI may not store a destroy. A job that it has stopped gets only a warning."""
    is_warned_of = f'"{name}" was stopped outside Terraform' in outcome.warnings
    is_held = name not in outcome.before and outcome.holders(name)
    return is_held and (is_warned_of or not outcome.kind.can_be_read)


def data_is_kept(outcome):
    """Data that is still named or used is deleted only as planned and as the guide allows."""
    remaining = {seen.data for seen in outcome.after.values()}
    for name, seen in outcome.before.items():
        if seen.data is None or seen.data in remaining:
            continue
        holders, naming = outcome.holders(name), outcome.naming(name)
        if name in outcome.mounted:
            yield f"the data of {name} was deleted under a job"
        elif not any(outcome.plans(address, DELETE, REPLACE) for address in holders):
            yield f"the data of {name} was deleted, and the plan did not show it"
        elif naming and not (
            outcome.replaced.intersection(holders)
            or any(outcome.instances[address][0].allow_replacement for address in naming)
            # An edit of its ID replaces a CSI volume or a snapshot, with a warning.
            or any(outcome.plans(a, REPLACE) and a not in naming for a in holders)
        ):
            yield f"the data of {name} was deleted, although the configuration names it"


def a_rename_keeps_the_object(outcome):
    """An object that passes to another instance is not deleted or stopped, even for a moment."""
    if outcome.kind.owns_data or any(block.unknown for block in outcome.blocks):
        return
    in_state = {holder.address for holder in outcome.held if holder.name}
    for name, seen in outcome.before.items():
        if not outcome.passes_on(name) or outcome.survives(seen) or outcome.is_made_anew(name):
            continue
        # A role that has given up its name keeps an interim one if its own update fails.
        failed = any(_failed_to_write(outcome, address) for address in outcome.holders(name))
        if outcome.kind.renames_in_place and failed:
            continue
        goes_to_another_object = outcome.kind.renames_in_place and in_state.intersection(
            outcome.naming(name)
        )
        # The CLI plans a deposed object's delete anew, and so loses the plan's hand-over.
        is_replaced = any(outcome.plans(address, REPLACE) for address in outcome.holders(name))
        is_deposed = is_replaced and outcome.creates_first
        if seen.has_tokens or not (outcome.travelled or goes_to_another_object or is_deposed):
            yield f"{name} only changed its address, and was deleted or stopped"


def other_content_is_not_overwritten(outcome):
    """A create does not overwrite a variable, a role or a volume that no resource has."""
    is_guarded = outcome.kind.guards_content and not outcome.kind.adopts
    for name, seen in outcome.before.items() if is_guarded else ():
        now = outcome.after.get(name)
        # A rename that ended after its destroy has left the object to this create.
        was_released = name in outcome.held_at_first and outcome.initial.get(name) == seen
        if now and now.content != seen.content and not (outcome.holders(name) or was_released):
            yield f"{name} was overwritten, although no resource had it"


def a_failure_leaves_the_old_object(outcome):
    """A failed apply leaves the old object working, wherever Nomad could have been asked first."""
    for name in outcome.before.keys() - outcome.after.keys() if not outcome.succeeded else ():
        if outcome.survives(outcome.before[name]):
            continue
        naming = outcome.naming(name)
        staying = [address for address in outcome.holders(name) if address in outcome.instances]
        failed = [a for a in naming + staying if _failed_to_write(outcome, a)]
        if any(not _could_not_ask(outcome, name, address) for address in failed):
            yield f"{name} was removed, and then the write of {failed[0]} failed"
        elif naming and not any(_has_yet_to_write(outcome, address) for address in naming):
            yield f"the apply failed, and {name} is gone with nothing left to create it"


def _failed_to_write(outcome, address):
    return any(a == address and action != DELETE for a, action in outcome.errored)


def _has_yet_to_write(outcome, address):
    writes = {(a, action) for a, action in outcome.completed if a == address and action != DELETE}
    return outcome.plans(address, CREATE, REPLACE, UPDATE) and not writes


def _could_not_ask(outcome, name, address):
    block, wanted_name = outcome.instances[address]
    # Terraform deletes the old object before it shows the provider a value that was unknown.
    is_anothers = address not in outcome.holders(name)
    unknown = block.unknown and (is_anothers or outcome.plans(address, CREATE, REPLACE))
    # A fault excuses only a delete that had to come first, and one of which nobody could know.
    had_to_go = name not in outcome.wanted or outcome.is_made_anew(name) or outcome.kind.owns_data
    faulty = outcome.disturbed or wanted_name in outcome.edited_after_plan
    # With allow_replacement, the plan only warns of a volume in the way: it may be leaving too.
    if unknown or (faulty and had_to_go) or outcome.travelled or block.allow_replacement:
        return True
    # Somebody has since deleted the object that was to be renamed.
    was_edited = any(address in outcome.holders(each) for each in outcome.edited_after_plan)
    return outcome.kind.renames_in_place and was_edited


def a_delete_removes_what_its_plan_saw(outcome):
    for name, seen in outcome.before.items():
        # The walk's batch jobs have finished, and such a job makes way for another type.
        makes_way = outcome.changes_type(name) and seen.content.batch
        # The delete of a tainted resource is not given the digest of its write-only items.
        cannot_compare = outcome.kind.only_warns_of_drift and outcome.is_tainted(name)
        if outcome.survives(seen) or makes_way or cannot_compare:
            continue
        if name in outcome.edited_after_plan:
            yield f"{name} was written after the plan, and deleted all the same"
        elif not outcome.holders(name) and name not in outcome.wanted:
            yield f"{name} was deleted, although no resource had it"


def a_destroy_removes_the_object(outcome):
    """An object leaves the state only if it is gone, or the configuration still names it."""
    before = {holder.name for holder in outcome.held if not holder.imported}
    for name in before - {holder.name for holder in outcome.held_after} - outcome.wanted.keys():
        seen, now = outcome.at_plan.get(name), outcome.after.get(name)
        if seen and now and seen.lives_on_in(now):
            yield f"{name} was destroyed, yet is still there, with no owner"


def nothing_is_refused_without_a_reason(outcome):
    # A cycle is the CLI's own objection to the order that the configuration asks for.
    errors = [error for error in outcome.errors if not error.startswith("Cycle:")]
    if errors and not something_is_at_stake(outcome):
        yield f"nothing was at stake, and yet: {errors[0]}"


def work_is_done(outcome):
    for name, content in outcome.wanted.items() if outcome.succeeded else ():
        if name not in outcome.after or content.version not in outcome.after[name].ends:
            yield f"the apply succeeded, and version {content.version} of {name} has not finished"


def work_is_not_repeated(outcome):
    """A version starts twice in a row only if the user has asked for that, and then once."""
    for name, seen in outcome.after.items():
        earlier = outcome.initial[name].starts if name in outcome.initial else ()
        starts = seen.starts[max(len(earlier) - 1, 0) :]
        if sum(a == b for a, b in pairwise(starts)) > (name in outcome.asked_anew):
            yield f"{name} ran again: its versions started in the order {seen.starts}"


def a_replacement_does_the_work_again(outcome):
    for address in outcome.replaced & outcome.instances.keys() if outcome.succeeded else ():
        _, name = outcome.instances[address]
        before, after = outcome.before.get(name), outcome.after.get(name)
        if outcome.plans(address, REPLACE) and before and before.starts == after.starts:
            yield f"{name} did not run again under -replace"


LAST_DRAIN_RULES = (
    a_rename_keeps_the_object,
    a_destroy_removes_the_object,
    nothing_is_refused_without_a_reason,
)
DRAIN_RULES = (
    configured_objects_exist,
    a_destroy_removes_the_object,
    nothing_is_refused_without_a_reason,
)
WORK_RULES = (
    work_is_done,
    work_is_not_repeated,
    a_replacement_does_the_work_again,
    nothing_is_refused_without_a_reason,
)
OBJECT_RULES = (
    *LAST_DRAIN_RULES,
    configured_objects_exist,
    data_is_kept,
    other_content_is_not_overwritten,
    a_failure_leaves_the_old_object,
    a_delete_removes_what_its_plan_saw,
)
