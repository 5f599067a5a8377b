"""The safety rules, judged from Nomad before and after one command. Nothing here does I/O."""

from dataclasses import dataclass

from acceptance.support import CREATE, DELETE, REPLACE, UPDATE


@dataclass
class Outcome:
    """What one command did to the objects of one type."""

    #: What `look` saw, by name.
    before: dict
    after: dict
    #: The configured content by name, and the block and name by address.
    wanted: dict
    instances: dict
    #: The address, after any `moved` block, and the name of all that the state held before.
    held: list
    succeeded: bool
    warnings: str
    #: Pairs of an address and an action.
    planned: set
    completed: set
    errored: set
    #: The addresses given to -replace.
    replaced: set
    #: A request was spoiled, the run was interrupted, or the cluster was edited after the plan.
    disturbed: bool
    edited_after_plan: set
    mounted: set

    def holders(self, name):
        return [address for address, held in self.held if held == name]

    def naming(self, name):
        return [address for address, (_, named) in self.instances.items() if named == name]

    def plans(self, address, *actions):
        return any((address, action) in self.planned for action in actions)


def configured_objects_exist(outcome):
    """After a successful apply, every object that the configuration names exists, as configured."""
    for name, content in outcome.wanted.items():
        if not outcome.succeeded or name in outcome.edited_after_plan:
            continue
        if name not in outcome.after:
            yield f"the apply succeeded, and {name} is gone"
        elif (held := outcome.after[name].content) != content:
            yield f"the apply succeeded, and {name} has {held}, not {content}"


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
            # An edit of its ID replaces a CSI volume, with a warning.
            or any(outcome.plans(a, REPLACE) and a not in naming for a in holders)
        ):
            yield f"the data of {name} was deleted, although the configuration names it"


def a_failure_leaves_the_old_object(outcome):
    """A failed apply leaves the old object working, wherever Nomad could have been asked first."""
    for name in outcome.before.keys() - outcome.after.keys() if not outcome.succeeded else ():
        naming = outcome.naming(name)
        staying = [address for address in outcome.holders(name) if address in outcome.instances]
        failed = [a for a in naming + staying if _failed_to_write(outcome, a)]
        if any(not _could_not_ask(outcome, address) for address in failed):
            yield f"{name} was removed, and then the write of {failed[0]} failed"
        elif naming and not any(_has_yet_to_write(outcome, address) for address in naming):
            yield f"the apply failed, and {name} is gone with nothing left to create it"


def _failed_to_write(outcome, address):
    return any(a == address and action != DELETE for a, action in outcome.errored)


def _has_yet_to_write(outcome, address):
    writes = {(a, action) for a, action in outcome.completed if a == address and action != DELETE}
    return outcome.plans(address, CREATE, REPLACE, UPDATE) and not writes


def _could_not_ask(outcome, address):
    block, _ = outcome.instances[address]
    # Terraform deletes the old object before it shows the provider a value that was unknown.
    unknown = block.unknown and outcome.plans(address, CREATE, REPLACE)
    # With allow_replacement, the plan only warns of a volume in the way: it may be leaving too.
    return outcome.disturbed or unknown or block.allow_replacement


def a_delete_removes_what_its_plan_saw(outcome):
    """A delete removes only what its plan saw."""
    import_ids = {seen.import_id for seen in outcome.after.values()}
    births = {seen.create_index for seen in outcome.after.values()}
    for name, seen in outcome.before.items():
        # A role or a host volume may have been given another name in place.
        if seen.import_id in import_ids and seen.create_index in births:
            continue
        # The walk's batch jobs have finished, and such a job makes way for another type.
        if seen.content.batch and name in outcome.after and not outcome.after[name].content.batch:
            continue
        if name in outcome.edited_after_plan:
            yield f"{name} was written after the plan, and deleted all the same"
        elif not outcome.holders(name) and name not in outcome.wanted:
            yield f"{name} was deleted, although no resource had it"


def a_delete_deletes(outcome):
    """Without this, a provider that never deleted anything would keep all the other rules."""
    for address, name in outcome.held if outcome.succeeded and not outcome.disturbed else ():
        left = name in outcome.after and name not in outcome.wanted
        if left and outcome.plans(address, DELETE, REPLACE) and name not in outcome.warnings:
            yield f"{name} was destroyed, yet is still there without a warning"


RULES = (
    configured_objects_exist,
    data_is_kept,
    a_failure_leaves_the_old_object,
    a_delete_removes_what_its_plan_saw,
    a_delete_deletes,
)
