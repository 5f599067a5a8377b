"""What one command did to the objects of one type. Nothing here does I/O."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Content(NamedTuple):
    """What an object is configured to hold. Only a job has more than a version."""

    version: int
    batch: bool = False
    missing_pool: bool = False


class Seen(NamedTuple):
    """An object as Nomad has it."""

    #: None for a type that has no version.
    content: Content | None
    import_id: str | None
    #: What tells it from a later object of the same name, such as Nomad's CreateIndex.
    birth: object
    #: The text of a volume's marker file, which no other volume ever has.
    data: str | None = None
    #: A token refers to the role, by its ID.
    has_tokens: bool = False
    #: The index of a job's last stop.
    last_stop: int = 0
    #: The version of each run of a migration or dispatch that has started, and that has finished.
    #: A run that was told to fail has a negative one.
    starts: tuple[int, ...] = ()
    ends: tuple[int, ...] = ()

    def lives_on_in(self, other):
        same = (self.import_id, self.birth) == (other.import_id, other.birth)
        return same and other.last_stop <= self.last_stop


class Holder(NamedTuple):
    """An instance in the state, under its address after any `moved` block."""

    address: str
    name: str | None
    tainted: bool = False
    deposed: bool = False
    #: It is not in the state yet, and has an `import` block.
    imported: bool = False


@dataclass
class Outcome:
    kind: Any
    #: What `Kind.look` saw, by name: before the step's first command, before this command's plan,
    #: before its apply, and at the end.
    initial: dict
    at_plan: dict
    before: dict
    after: dict
    #: The configured content by name, and the block and name by address.
    wanted: dict
    instances: dict
    held: list[Holder]
    held_after: list[Holder]
    #: The names that the state had before the step's first command.
    held_at_first: set
    succeeded: bool
    warnings: str
    #: The errors that concern this type alone.
    errors: list[str]
    #: Pairs of an address and an action.
    planned: set
    completed: set
    errored: set
    #: The addresses given to -replace.
    replaced: set
    #: The objects that the user has asked to have made anew during this step.
    asked_anew: set
    #: Each block is under create_before_destroy, through a dependent.
    deletes_last: bool
    #: A write of this type was refused, or the run was interrupted, killed or short of time.
    disturbed: bool
    #: The configuration has something that Nomad refuses, or a task that fails.
    doomed: bool
    #: The plan file was applied without the .terraform folder that its plan had.
    travelled: bool
    mounted: set
    #: The arguments of other types that the plan does not know.
    unknown_elsewhere: frozenset = frozenset()

    def holders(self, name):
        return [holder.address for holder in self.held if holder.name == name]

    def naming(self, name):
        return [address for address, (_, named) in self.instances.items() if named == name]

    def plans(self, address, *actions):
        return any((address, action) in self.planned for action in actions)

    def survives(self, seen):
        """A role or a host volume may have been given another name in place."""
        return any(map(seen.lives_on_in, self.after.values()))

    def passes_on(self, name):
        """Tell whether one instance gives up an object that the configuration still names."""
        naming = self.naming(name)
        leaving = (h for h in self.held if h.deposed or h.address not in naming)
        return bool(naming) and any(holder.name == name for holder in leaving)

    def changes_type(self, name):
        seen, wanted = self.before.get(name), self.wanted.get(name)
        return bool(seen and seen.content and wanted) and seen.content.batch != wanted.batch

    def is_tainted(self, name):
        return any(holder.tainted for holder in self.held if holder.name == name)

    def is_made_anew(self, name):
        return self.is_tainted(name) or name in self.asked_anew or self.changes_type(name)

    @property
    def blocks(self):
        return [block for block, _ in self.instances.values()]

    @property
    def creates_first(self):
        return self.deletes_last or any(block.create_before_destroy for block in self.blocks)

    @property
    def destroyed_in_an_unseen_rename(self):
        """If the apply ends before the create, the next one finds an ordinary destroy behind it."""
        is_unseen = self.travelled or any(block.unknown for block in self.blocks)
        left = self.wanted.keys() - {holder.name for holder in self.held_after}
        return {name for name in left if is_unseen and self.passes_on(name)}

    @property
    def edited_after_plan(self):
        names = self.at_plan.keys() | self.before.keys()
        return {name for name in names if self.at_plan.get(name) != self.before.get(name)}
