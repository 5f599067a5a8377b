"""One type's part of the configuration, and the edits that the walk makes to it."""

import copy
import itertools
import uuid
from dataclasses import dataclass, field

from acceptance.walk.outcome import Content

#: More than Terraform's default parallelism.
MANY = 30


@dataclass
class Block:
    label: str
    #: The object of each instance.
    names: list[str]
    counted: bool = False
    #: With `for_each`, what its keys begin with.
    key_prefix: str = ""
    create_before_destroy: bool = False
    #: It gives its objects other content than the other blocks do.
    is_rival: bool = False
    # These last for one apply.
    allow_replacement: bool = False
    unknown: tuple[str, ...] = ()
    #: The plan knows the unknown arguments up to their last letter.
    known_beginning: bool = False

    @property
    def keys(self):
        return [f"{self.key_prefix}-{index}" for index in range(len(self.names))]


@dataclass
class Configuration:
    blocks: list[Block] = field(default_factory=list)
    contents: dict[str, Content] = field(default_factory=dict)
    #: A dependent of all blocks makes every delete wait for the creates.
    deletes_last: bool = False
    #: A dependency of all blocks makes every create wait for the deletes.
    deletes_first: bool = False
    aliased: bool = False


class Section:
    """Each edit takes a number that picks its block, and does nothing where it makes no sense."""

    def __init__(self, key, kind, name_prefix):
        self.key, self.kind, self._name_prefix = key, kind, f"{name_prefix}-{key}"
        #: What the addresses of its resources begin with, and those of their `terraform_data`.
        self.prefix = f"{kind.type_name}.{key}_"
        self.scaffolding = f"terraform_data.late_{key}_"
        self.now, self.applied = Configuration(), Configuration()
        #: Every name that was ever used.
        self.names = []
        self._numbers, self._versions = itertools.count(1), itertools.count(2)
        self.asked_anew, self.failing = set(), set()
        self._forget_requests()

    def _forget_requests(self):
        self.moves, self.imports, self.replaced, self.tainted = {}, {}, set(), set()
        self._edited, self.run_id = None, uuid.uuid4().hex

    def accept(self):
        """Take the configuration as applied."""
        for block in self.now.blocks:
            block.allow_replacement, block.unknown, block.known_beginning = False, (), False
        self.applied = copy.deepcopy(self.now)
        self.asked_anew, self.failing = set(), set()
        self._forget_requests()

    def undo(self):
        """Go back to the applied configuration."""
        wanted, self.now = self.wanted(), copy.deepcopy(self.applied)
        self._forget_requests()
        self.asked_anew |= {name for name, _ in self.wanted().items() - wanted.items()}

    def move_by_name(self, held):
        """Write `moved` blocks from the state's addresses. Return those that are left over.

        Terraform moves nothing from an address that is still declared, so each block gets a new
        label, and a `count` becomes a `for_each`.
        """
        for block in self.now.blocks:
            block.label = self._new_label()
            if block.counted:
                block.counted, block.key_prefix = False, block.label
        free = {address: name for address, (_, name) in self.instances().items()}
        self.imports = {a: name for a, name in free.items() if name in self.imports.values()}
        self.moves, left_over = {}, []
        for holder in held:
            if new := next((a for a, name in free.items() if name == holder.name), None):
                self.moves[holder.address] = new
                del free[new]
            elif holder.name in self.wanted():
                left_over.append(holder.address)
        return left_over

    def addresses(self, block):
        address = self.prefix + block.label
        if block.key_prefix:
            return [f'{address}["{key}"]' for key in block.keys]
        return [f"{address}[{i}]" for i in range(len(block.names))] if block.counted else [address]

    def instances(self):
        """Return each address's block and object."""
        return {
            address: (block, name)
            for block in self.now.blocks
            for address, name in zip(self.addresses(block), block.names, strict=True)
        }

    def content(self, block, name):
        content = self.now.contents[name]
        return content._replace(version=content.version + 100 * block.is_rival)

    def wanted(self):
        return {name: self.content(block, name) for block, name in self.instances().values()}

    def _new_name(self):
        name = self.kind.name_for(self._name_prefix, next(self._numbers))
        if name not in self.names:
            self.names.append(name)
        if not any(name in block.names for block in self.applied.blocks):
            self.kind.prepare(name)
        self.now.contents[name] = self._new_content()
        return name

    def _new_content(self):
        return Content(next(self._versions))

    def _new_label(self):
        return f"r{next(self._numbers):03}"

    def _append(self, names, **options):
        self._edited = Block(self._new_label(), names, **options)
        self.now.blocks.append(self._edited)
        return self._edited

    def _append_new(self, count, **options):
        if not (self.kind.single and (count > 1 or self.now.blocks)):
            self._append([self._new_name() for _ in range(count)], **options)

    def _pick(self, pick, among=None):
        blocks = among or self.now.blocks or [self._append([self._new_name()])]
        self._edited = blocks[pick % len(blocks)]
        return self._edited

    def _edited_or(self, pick):
        return self._edited if self._edited in self.now.blocks else self._pick(pick)

    def _pick_address(self, pick):
        addresses = self.addresses(self._pick(pick))
        return addresses[pick % len(addresses)]

    def _change_content(self, name, **changes):
        self.now.contents[name] = self.now.contents[name]._replace(**changes)

    # Edits of the configuration

    def add(self, _):
        self._append_new(1)

    def add_count(self, _):
        self._append_new(2, counted=True)

    def add_for_each(self, _):
        self._append_new(2, key_prefix=self._new_label())

    def add_large_count(self, _):
        self._append_new(MANY, counted=True)

    def add_large_for_each(self, _):
        self._append_new(MANY, key_prefix=self._new_label())

    def add_twin(self, pick):
        self._append(self._pick(pick).names[:1])

    def add_rival(self, pick):
        self._append(self._pick(pick).names[:1], is_rival=True)

    def remove(self, pick):
        block = self._pick(pick)
        self.now.blocks.remove(block)

    def remove_all(self, _):
        self.now.blocks.clear()

    def change(self, pick):
        self._change_content(self._pick(pick).names[0], version=next(self._versions))

    def change_all(self, _):
        for name in self.wanted():
            self._change_content(name, version=next(self._versions))

    def change_name(self, pick):
        self._pick(pick).names[0] = self._new_name()

    def change_type(self, pick):
        name = self._pick(pick).names[0]
        self._change_content(name, batch=not self.now.contents[name].batch)

    def need_missing_pool(self, pick):
        self._change_content(self._pick(pick).names[0], missing_pool=True)

    def fail_once(self, pick):
        """Give a migration or a dispatch a new version, whose first run fails."""
        self.change(pick)
        name = self._edited.names[0]
        self.kind.fail_once(name, self.now.contents[name].version)
        self.failing.add(name)

    def take_name(self, pick):
        """Name an object that somebody else has made."""
        self.change_name(pick)
        self.kind.write(self._edited.names[0], self._new_content())

    def swap_names(self, pick):
        first, second = self._pick(pick + 1), self._pick(pick)
        first.names[-1], second.names[0] = second.names[0], first.names[-1]

    def shift_count(self, pick):
        counted = [block for block in self.now.blocks if block.counted]
        if not counted:
            self.add_count(pick)
        elif len((block := self._pick(pick, counted)).names) > 1:
            del block.names[0]
        else:
            block.names.insert(0, self._new_name())

    def change_keys(self, pick):
        if keyed := [block for block in self.now.blocks if block.key_prefix]:
            self._pick(pick, keyed).key_prefix = self._new_label()
        else:
            self.add_for_each(pick)

    def rename(self, pick):
        self._pick(pick).label = self._new_label()

    def move(self, pick):
        block = self._pick(pick)
        if block.label in (old.label for old in self.applied.blocks):
            before = self.addresses(block)
            self.rename(pick)
            self.moves.update(zip(before, self.addresses(block), strict=True))

    def rename_onto_alias(self, _):
        self.now.aliased = not self.now.aliased
        for pick in range(len(self.now.blocks)):
            self.rename(pick)

    def import_new(self, pick):
        self.add(pick)
        (name,), (address,) = self._edited.names, self.addresses(self._edited)
        self.kind.write(name, self.now.contents[name])
        self.imports[address] = name

    def replace(self, pick):
        self.replaced.add(self._pick_address(pick))

    def taint(self, pick):
        self.tainted.add(self._pick_address(pick))

    def create_before_destroy(self, pick):
        block = self._edited_or(pick)
        block.create_before_destroy = not block.create_before_destroy

    def delete_last(self, _):
        self.now.deletes_last = not self.kind.exclusive

    def delete_first(self, _):
        self.now.deletes_first = True

    def allow_replacement(self, pick):
        self._edited_or(pick).allow_replacement = True

    def unknown_name(self, pick):
        self._edited_or(pick).unknown = self.kind.naming

    def unknown_ending(self, pick):
        """Add a block whose name is only partly known, as with a random suffix."""
        self.add(pick)
        self._edited.unknown, self._edited.known_beginning = self.kind.naming, True

    def unknown_values(self, pick):
        self._edited_or(pick).unknown = self.kind.naming + self.kind.varying

    # Edits by hand

    def _pick_name(self, pick):
        """Prefer an object that the configuration is about to lose or replace."""
        before = [name for block in self.applied.blocks for name in block.names]
        leaving = [name for name in before if name not in self.wanted()]
        names = leaving or (self._edited.names if self._edited else before) or self.names
        return names[pick % len(names)]

    def write_by_hand(self, pick):
        self.kind.write(self._pick_name(pick), self._new_content())

    def delete_by_hand(self, pick):
        if self.kind.find(name := self._pick_name(pick)):
            self.kind.delete(name)

    def recreate_by_hand(self, pick):
        self.delete_by_hand(pick)
        self.write_by_hand(pick)

    def use(self, pick):
        if self.kind.find(name := self._pick_name(pick)):
            self.kind.use(name)
