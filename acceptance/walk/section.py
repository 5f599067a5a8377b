"""One type's part of the configuration, and the edits that the walk makes to it."""

import copy
import itertools
import uuid
from dataclasses import dataclass, field

from acceptance.safety.ordering import CREATE_FIRST
from acceptance.walk.kinds import Content, HostVolumes, Jobs

ALIAS = "same_cluster"


@dataclass
class Block:
    label: str
    #: The object of each instance.
    names: list[str]
    counted: bool = False
    create_before_destroy: bool = False
    # These last for one apply.
    allow_replacement: bool = False
    unknown: tuple[str, ...] = ()


@dataclass
class Configuration:
    blocks: list[Block] = field(default_factory=list)
    contents: dict[str, Content] = field(default_factory=dict)
    #: A dependent of all blocks makes every delete wait for the creates.
    deletes_last: bool = False
    aliased: bool = False


class Section:
    """Each edit takes a number that picks its block, and does nothing where it makes no sense."""

    def __init__(self, kind, prefix):
        self.kind, self.prefix = kind, prefix
        self.now, self.applied = Configuration(), Configuration()
        #: Every name that was ever used.
        self.names = []
        self._numbers, self._versions = itertools.count(1), itertools.count(2)
        self._forget_requests()

    def _forget_requests(self):
        self.moves, self.imports, self.replaced, self.tainted = {}, {}, set(), set()
        self._edited, self._run = None, uuid.uuid4().hex

    def accept(self):
        """Take the configuration as applied."""
        for block in self.now.blocks:
            block.allow_replacement, block.unknown = False, ()
        self.applied = copy.deepcopy(self.now)
        self._forget_requests()

    def undo(self):
        self.now = copy.deepcopy(self.applied)
        self._forget_requests()

    def addresses(self, block):
        address = f"{self.kind.type_name}.{block.label}"
        return [f"{address}[{i}]" for i in range(len(block.names))] if block.counted else [address]

    def instances(self):
        """Return each address's block and object."""
        return {
            address: (block, name)
            for block in self.now.blocks
            for address, name in zip(self.addresses(block), block.names, strict=True)
        }

    def wanted(self):
        return {name: self.now.contents[name] for _, name in self.instances().values()}

    def _new_name(self):
        number = next(self._numbers)
        # A job with per_alloc asks for such a name without its index.
        index = "[0]" if isinstance(self.kind, HostVolumes) and self.kind.owns_data else ""
        self.names.append(f"{self.prefix}-{number}{index if number % 2 else ''}")
        self.now.contents[self.names[-1]] = self.new_content()
        return self.names[-1]

    def new_content(self):
        return Content(next(self._versions))

    def _new_label(self):
        return f"r{next(self._numbers)}"

    def _append(self, names, **options):
        self._edited = Block(self._new_label(), names, **options)
        self.now.blocks.append(self._edited)
        return self._edited

    def _pick(self, pick, among=None):
        blocks = among or self.now.blocks or [self._append([self._new_name()])]
        self._edited = blocks[pick % len(blocks)]
        return self._edited

    def _edited_or(self, pick):
        return self._edited if self._edited in self.now.blocks else self._pick(pick)

    def _pick_address(self, pick):
        addresses = self.addresses(self._pick(pick))
        return addresses[pick % len(addresses)]

    def _change_content(self, pick, **changes):
        name = self._pick(pick).names[0]
        self.now.contents[name] = self.now.contents[name]._replace(**changes)

    # Edits of the configuration

    def add(self, _):
        self._append([self._new_name()])

    def add_count(self, _):
        self._append([self._new_name(), self._new_name()], counted=True)

    def add_twin(self, pick):
        if not self.kind.exclusive:
            self._append(self._pick(pick).names[:1])

    def remove(self, pick):
        block = self._pick(pick)
        self.now.blocks.remove(block)

    def remove_all(self, _):
        self.now.blocks.clear()

    def change(self, pick):
        self._change_content(pick, version=self.new_content().version)

    def change_name(self, pick):
        self._pick(pick).names[0] = self._new_name()

    def change_type(self, pick):
        if isinstance(self.kind, Jobs):
            self._change_content(pick, batch=not self.now.contents[self._pick(pick).names[0]].batch)

    def need_missing_pool(self, pick):
        if isinstance(self.kind, Jobs):
            self._change_content(pick, missing_pool=True)

    def take_name(self, pick):
        """Name an object that somebody else has made."""
        self.change_name(pick)
        self.kind.write(self._edited.names[0], self.new_content())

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

    def rename(self, pick):
        self._pick(pick).label = self._new_label()

    def move(self, pick):
        block = self._pick(pick)
        if block.label in (old.label for old in self.applied.blocks):
            before = block.label
            self.rename(pick)
            self.moves[f"{self.kind.type_name}.{before}"] = f"{self.kind.type_name}.{block.label}"

    def rename_onto_alias(self, _):
        """Unordered, two provider blocks race between one's look and its delete."""
        if isinstance(self.kind, Jobs) and self.applied.deletes_last:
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

    def allow_replacement(self, pick):
        self._edited_or(pick).allow_replacement = self.kind.owns_data

    def unknown_name(self, pick):
        self._edited_or(pick).unknown = self.kind.naming

    def unknown_values(self, pick):
        self._edited_or(pick).unknown = self.kind.naming + self.kind.varying

    # Edits by hand. They return the name of the object.

    def _pick_name(self, pick):
        """Prefer an object that the configuration is about to lose or replace."""
        before = [name for block in self.applied.blocks for name in block.names]
        leaving = [name for name in before if name not in self.wanted()]
        names = leaving or (self._edited.names if self._edited else before) or self.names
        return names[pick % len(names)]

    def write_by_hand(self, pick):
        self.kind.write(name := self._pick_name(pick), self.new_content())
        return name

    def delete_by_hand(self, pick):
        if self.kind.find(name := self._pick_name(pick)):
            self.kind.delete(name)
        return name

    def recreate_by_hand(self, pick):
        self.delete_by_hand(pick)
        return self.write_by_hand(pick)

    # Terraform's JSON syntax

    def scaffolding(self, label=""):
        return f"late_{self.kind.type_name}__{label}"

    def documents(self):
        type_name, found = self.kind.type_name, []
        for block in self.now.blocks:
            found += self._block_documents(block)
        if self.now.deletes_last:
            addresses = [f"{type_name}.{block.label}" for block in self.now.blocks]
            body = {"triggers_replace": self._run, "depends_on": addresses}
            body["lifecycle"] = CREATE_FIRST
            found.append({"resource": {"terraform_data": {self.scaffolding(): body}}})
        found += [{"moved": {"from": old, "to": new}} for old, new in self.moves.items()]
        for address, name in self.imports.items():
            if address in self.instances() and (seen := self.kind.look(name)):
                found.append({"import": {"to": address, "id": seen.import_id}})
        return found

    def _block_documents(self, block):
        kind, source = self.kind, self.scaffolding(block.label)
        each = [kind.arguments(name, self.now.contents[name]) for name in block.names]
        table = [{key: one[key] for key in kind.naming + kind.varying} for one in each]
        body, index = each[0], "count.index" if block.counted else 0
        for key in table[0]:
            origin = (
                f"terraform_data.{source}.output" if key in block.unknown else f"local.{source}"
            )
            body[key] = f"${{{origin}[{index}].{key}}}"
        options = {
            "count": block.counted and len(each),
            "lifecycle": block.create_before_destroy and CREATE_FIRST,
            "allow_replacement": block.allow_replacement,
            "provider": self.now.aliased and f"nomad.{ALIAS}",
        }
        body |= {key: value for key, value in options.items() if value}
        resources = {kind.type_name: {block.label: body}}
        if block.unknown:
            resources["terraform_data"] = {source: {"input": table, "triggers_replace": self._run}}
        return [{"locals": {source: table}}, {"resource": resources}]
