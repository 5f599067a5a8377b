"""The promises. Each yields an object's name and what is wrong with it. Nothing here does I/O.

A rule makes no exception for what the provider cannot do. Those are all in excuses.py.
"""

from itertools import pairwise

from acceptance.support import DELETE, REPLACE


def a_rename_fails_the_plan(outcome):
    for name in outcome.at_plan if outcome.began else ():
        if outcome.leaving(name):
            yield name, "changes hands without a `moved` block, and the plan passed"


def a_failed_plan_writes_nothing(outcome):
    if outcome.wrote and not outcome.began:
        yield outcome.kind.type_name, "was written, although the plan failed"


def two_resources_do_not_differ(outcome):
    for name in outcome.wanted if outcome.succeeded else ():
        if outcome.is_contested(name):
            yield name, "has two resources that differ, and the apply succeeded"


def nothing_is_left_deposed(outcome):
    """A create_before_destroy that fails leaves the old object at its address."""
    current = {holder.address for holder in outcome.held_after if not holder.deposed}
    for holder in set(outcome.held_after) - set(outcome.held):
        if holder.address in outcome.instances and holder.address not in current:
            yield holder.name, "was left deposed, and nothing has taken its place"


def configured_objects_exist(outcome):
    for name in outcome.wanted.keys() - outcome.edited_after_plan if outcome.succeeded else ():
        if name not in outcome.after:
            yield name, "is missing, and the apply succeeded"


def objects_are_as_configured(outcome):
    for name in outcome.wanted.keys() - outcome.edited_after_plan if outcome.succeeded else ():
        if (seen := outcome.after.get(name)) and seen.content not in (None, outcome.wanted[name]):
            yield name, f"has {seen.content}, not {outcome.wanted[name]}, and the apply succeeded"


def what_is_still_named_stays(outcome):
    """Nothing is deleted or stopped, even for a moment, unless the user asks for a new one."""
    for name in outcome.before.keys() & outcome.wanted.keys():
        # A job that its own create has tainted is registered again, and not stopped first.
        is_job = outcome.kind.type_name == "nomad_job"
        is_tainted = outcome.is_tainted(name) and (name in outcome.asked_anew or not is_job)
        is_asked = is_tainted or outcome.is_replaced(name) or outcome.changes_type(name)
        if not (is_asked or outcome.survives(outcome.before[name])):
            yield name, "was deleted or stopped, although the configuration names it"


def data_is_kept(outcome):
    """Data goes only with its resource, by -replace, or with allow_replacement."""
    remaining = {seen.data for seen in outcome.after.values()}
    for name, seen in outcome.before.items():
        if seen.data is None or seen.data in remaining:
            continue
        holders = outcome.holders(name)
        is_edited = outcome.blocks(holders) and not outcome.kind.rotates
        is_removed = name not in outcome.wanted and not is_edited
        is_deposed = any(holder.deposed for holder in outcome.held if holder.name == name)
        is_asked = outcome.is_replaced(name) or outcome.allows_replacement(name)
        if not any(outcome.plans(address, DELETE, REPLACE) for address in holders):
            yield name, "lost its data, and the plan did not show it"
        elif not (is_removed or is_deposed or is_asked):
            yield name, "lost its data to an edit, without allow_replacement"


def what_is_in_use_stays(outcome):
    for name in outcome.in_use & outcome.before.keys():
        if not outcome.survives(outcome.before[name]):
            yield name, "was deleted under a job"


def a_create_overwrites_nothing(outcome):
    for name, seen in outcome.before.items() if outcome.kind.type_name != "nomad_job" else ():
        now = outcome.after.get(name)
        if now and now.content != seen.content and not outcome.holders(name):
            yield name, "was overwritten, although no resource had it"


def a_failure_leaves_the_old_object(outcome):
    failed = {address for address, action in outcome.errored if action != DELETE}
    for name, seen in outcome.before.items():
        if failed.intersection(outcome.holders(name)) and not outcome.survives(seen):
            yield name, "was removed, and then the write of its successor failed"


def a_delete_removes_what_its_plan_saw(outcome):
    for name, seen in outcome.before.items():
        if outcome.survives(seen):
            continue
        if name in outcome.edited_after_plan:
            yield name, "was written after the plan, and deleted all the same"
        elif not outcome.holders(name):
            yield name, "was deleted, although no resource had it"


def a_destroy_removes_the_object(outcome):
    """An object leaves the state only if it is gone, or the configuration still names it."""
    before = {holder.name for holder in outcome.held if not holder.imported}
    for name in before - {holder.name for holder in outcome.held_after} - outcome.wanted.keys():
        seen, now = outcome.at_plan.get(name), outcome.after.get(name)
        if seen and now and seen.lives_on_in(now):
            yield name, "was destroyed, yet is still there, with no owner"


def work_is_done(outcome):
    for name, content in outcome.wanted.items() if outcome.succeeded else ():
        if name not in outcome.after or content.version not in outcome.after[name].ends:
            yield name, f"has not finished version {content.version}, and the apply succeeded"


def work_is_not_repeated(outcome):
    """A version starts twice in a row only if the user has asked for that, and then once."""
    initial = [*outcome.earlier, outcome][0].at_plan
    for name, seen in outcome.after.items():
        earlier = initial[name].starts if name in initial else ()
        starts = seen.starts[max(len(earlier) - 1, 0) :]
        if sum(a == b > 0 for a, b in pairwise(starts)) > (name in outcome.asked_anew):
            yield name, f"ran again: its versions started in the order {seen.starts}"


def a_replacement_does_the_work_again(outcome):
    for address in outcome.replaced & outcome.instances.keys() if outcome.succeeded else ():
        _, name = outcome.instances[address]
        before, after = outcome.before.get(name), outcome.after.get(name)
        if outcome.plans(address, REPLACE) and before and before.starts == after.starts:
            yield name, "did not run again under -replace"


COMMON_RULES = (
    a_rename_fails_the_plan,
    a_failed_plan_writes_nothing,
    two_resources_do_not_differ,
    nothing_is_left_deposed,
)
DRAIN_RULES = (*COMMON_RULES, configured_objects_exist, a_destroy_removes_the_object)
LAST_DRAIN_RULES = (*COMMON_RULES, what_is_still_named_stays, a_destroy_removes_the_object)
WORK_RULES = (*COMMON_RULES, work_is_done, work_is_not_repeated, a_replacement_does_the_work_again)
RELEASE_RULES = (*LAST_DRAIN_RULES, objects_are_as_configured, work_is_done)
OBJECT_RULES = (
    *DRAIN_RULES,
    objects_are_as_configured,
    what_is_still_named_stays,
    data_is_kept,
    what_is_in_use_stays,
    a_create_overwrites_nothing,
    a_failure_leaves_the_old_object,
    a_delete_removes_what_its_plan_saw,
)
