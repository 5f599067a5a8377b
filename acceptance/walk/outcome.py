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
    #: The index of a job's last stop.
    last_stop: int = 0
    #: The version of each run of a task that has started, and that has finished.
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
    #: Only for a type whose version is part of its identity.
    version: int | None = None
    tainted: bool = False
    deposed: bool = False
    #: It was written through the second provider block.
    aliased: bool = False
    #: It is not in the state yet, and has an `import` block.
    imported: bool = False
    id: str | None = None


@dataclass
class Outcome:
    kind: Any
    #: The outcomes of the commands that this step has run before.
    earlier: list
    #: What `Kind.look` saw, by name: before the plan, before the apply, and at the end.
    at_plan: dict
    before: dict
    after: dict
    #: The `Configuration` that was to be applied.
    configuration: Any
    #: The configured content by name, and the block and name by address.
    wanted: dict
    instances: dict
    held: list[Holder]
    held_after: list[Holder]
    #: The plan passed, the provider sent a write of this type, and the command exited with 0.
    began: bool
    wrote: bool
    succeeded: bool
    warnings: str
    #: The errors that concern this type alone.
    errors: list[str]
    #: Pairs of an address and an action.
    planned: set
    errored: set
    #: The addresses given to -replace.
    replaced: set
    #: The objects that the user has asked to have made anew during this step.
    asked_anew: set
    #: A write of this type was refused, or the run was interrupted, killed or short of time.
    disturbed: bool
    killed: bool
    #: The configuration has something that Nomad refuses, or a task that fails.
    doomed: bool
    #: Nomad has collected its garbage since this step's first apply began.
    collected: bool
    used_after_plan: bool
    #: The objects that a job needed all through the command.
    in_use: set
    #: The arguments of other types of which the plan knows nothing, not even the beginning.
    unknown_elsewhere: frozenset

    def holders(self, name):
        return [holder.address for holder in self.held if holder.name == name]

    def naming(self, name):
        return [address for address, (_, named) in self.instances.items() if named == name]

    def blocks(self, addresses):
        return [self.instances[address][0] for address in addresses if address in self.instances]

    def plans(self, address, *actions):
        return any((address, action) in self.planned for action in actions)

    def survives(self, seen):
        """A role or a host volume may have been given another name in place."""
        return any(map(seen.lives_on_in, self.after.values()))

    def leaving(self, name):
        """Return the instances that give up an object which the configuration still names."""
        if not (naming := self.naming(name)):
            return []
        versions = (None, self.wanted[name].version)
        held = [h for h in self.held if h.name == name and h.version in versions]
        staying = [h for h in held if h.address in naming and not h.deposed]
        # A dispatch that is deposed has one child, and its successor may have another.
        superseded = [
            h for h in held if h.deposed and h.version and any(h.id != s.id for s in staying)
        ]
        return [h for h in held if h not in staying + superseded]

    def differs(self, name):
        seen = self.before.get(name)
        return bool(seen) and seen.content not in (None, self.wanted.get(name))

    def is_contested(self, name):
        """Tell whether two resources give an object different content."""
        return len({block.is_rival for block in self.blocks(self.naming(name))}) > 1

    def changes_type(self, name):
        seen, wanted = self.before.get(name), self.wanted.get(name)
        return bool(seen and seen.content and wanted) and seen.content.batch != wanted.batch

    def is_tainted(self, name):
        return any(holder.tainted for holder in self.held if holder.name == name)

    def is_replaced(self, name):
        """Tell whether the user has asked for a new object of this name."""
        return bool(self.replaced.intersection(self.holders(name)))

    def allows_replacement(self, name):
        blocks = self.blocks(self.holders(name) + self.naming(name))
        return any(block.allow_replacement for block in blocks)

    @property
    def creates_first(self):
        blocks = self.configuration.blocks
        return self.configuration.deletes_last or any(b.create_before_destroy for b in blocks)

    @property
    def edited_after_plan(self):
        names = self.at_plan.keys() | self.before.keys()
        return {name for name in names if self.at_plan.get(name) != self.before.get(name)}
