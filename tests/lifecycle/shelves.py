"""A resource type of our own, kept in a dictionary, and the calls that Terraform makes for it."""

from itertools import count

from nomad_provider.diagnostics.errors import NotFoundError, ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.lifecycle import state
from nomad_provider.lifecycle.apply import apply
from nomad_provider.lifecycle.handlers import HoldsData, Manager
from nomad_provider.lifecycle.identity import Revision
from nomad_provider.lifecycle.peers import Peers
from nomad_provider.lifecycle.plan import plan, plan_removal
from nomad_provider.lifecycle.private import Private
from nomad_schemas.core import Model, attr, known, output


class Shelf(Model, identity=("name",)):
    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Its name.", replace=True)
    colour: str | None = attr("Its colour.", default=None)
    loaded: bool = attr("Whether it holds data.", default=False)
    allow_replacement: bool = attr("Whether its data may go.", default=False, local=True)


class Store:
    """A cluster."""

    def __init__(self):
        self.shelves, self.indexes = {}, {}
        self.failing, self.deleted = set(), []
        self._indexes = count(1)

    def write(self, shelf):
        index = next(self._indexes)
        created = self.indexes[shelf.name][0] if shelf.name in self.shelves else index
        self.shelves[shelf.name], self.indexes[shelf.name] = shelf, (created, index)


class Shelves(Manager, HoldsData):
    model, kind, noun, type_name = Shelf, "shelf", "shelf", "shelf"

    def __init__(self, process, private):
        super().__init__(Report(), Private(private))
        self.store, self.peers = process.store, process.peers

    def read(self, state):
        if "read" in self.store.failing:
            raise ProviderError("The read failed")
        if state.name not in self.store.shelves:
            raise NotFoundError("No such shelf")
        return self.store.shelves[state.name]

    def revision(self, state):
        colour = self.read(state).colour
        return Revision(self.store.indexes[state.name][0], "" if colour == state.colour else colour)

    def plan(self, change):
        if (
            change.prior
            and not change.after_refresh
            and change.replaced_by
            and known(change.config)
        ):
            change.replaced_by, change.swaps = [], True
        if change.planned.loaded:
            change.data = (self.identity(change.for_naming),)
        change.accepts_loss = change.planned.allow_replacement

    def meets_object(self, wanted):
        return known(wanted.name) and wanted.name in self.store.shelves

    def create(self, plan):
        self.update(None, plan)

    def update(self, _, plan):
        if "write" in self.store.failing:
            raise ProviderError("The write failed")
        self.store.write(Shelf(**{**vars(plan), "id": plan.name}))

    def delete(self, state):
        if "delete" in self.store.failing:
            raise ProviderError("The delete failed")
        self.store.deleted.append(self.store.shelves.pop(self.read(state).name).name)

    def data_at_stake(self, state):
        return (self.identity(state),) if state.loaded else ()


class Outcome:
    def __init__(self, handler, value):
        self.value, self.private = value, handler.private.dump()
        self.failed = handler.report.failed
        self.text = "\n".join(f"{d.summary}: {d.detail}" for d in handler.report.diagnostics())


class Process:
    """One provider block in one phase."""

    def __init__(self, store):
        self.store, self.peers = store, Peers()

    def _call(self, private, function, *arguments):
        handler, value = Shelves(self, private), None
        with handler.report:
            value = function(handler, *arguments)
        return Outcome(handler, value)

    def refresh(self, shelf):
        return self._call(b"", state.refresh, shelf)

    def plan(self, prior, config, private=b"", **prefixes):
        return self._call(private, plan, prior, config, prefixes)

    def plan_replacement(self, prior, config):
        self.refresh(prior)
        first = self.plan(prior, config)
        return first if first.failed else self.plan(None, config, first.private)

    def plan_destroy(self, shelf, private=b"", *, refresh=True):
        if refresh:
            self.refresh(shelf)
        return self._call(private, plan_removal, shelf)

    def write(self, prior, config, private=b""):
        """Terraform plans again just before it applies."""
        again = self.plan(prior, config, private)
        return self._call(again.private, apply, prior, again.value.planned, config)

    def delete(self, shelf, private):
        return self._call(private, apply, shelf, None, None)
