"""A resource type of our own, kept in a dictionary, and the calls that Terraform makes for it."""

from itertools import count

from nomad_provider.errors import NotFoundError, ProviderError
from nomad_provider.lifecycle import ledger, state
from nomad_provider.lifecycle.apply import apply
from nomad_provider.lifecycle.destroy import plan_destroy
from nomad_provider.lifecycle.handlers import Manager
from nomad_provider.lifecycle.identity import Revision
from nomad_provider.lifecycle.peers import Peers
from nomad_provider.lifecycle.plan import plan
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.report import Report
from nomad_schemas.core import Model, attr, known, output


class Shelf(Model, identity=("name",)):
    id: str = output("Same as `name`.", mirrors="name")
    name: str = attr("Its name.", replace=True)
    colour: str | None = attr("Its colour.", default=None)
    loaded: bool = attr("Whether it holds data.", default=False)
    allow_replacement: bool = attr("Whether its data may go.", default=False, local=True)


class Store:
    def __init__(self):
        self.shelves, self.revisions, self.failing = {}, {}, set()
        self._indexes = count(1)

    def write(self, shelf):
        index = next(self._indexes)
        created = self.revisions[shelf.name].created if shelf.name in self.shelves else index
        self.shelves[shelf.name], self.revisions[shelf.name] = shelf, Revision(created, index)


class Shelves(Manager):
    model, kind, noun, type_name = Shelf, "shelf", "shelf", "shelf"

    def __init__(self, process, private):
        super().__init__(Report(), Private(private))
        self.store, self.peers = process.store, Peers(process.ledger)

    def read(self, state):
        if state.name not in self.store.shelves:
            raise NotFoundError("No such shelf")
        return self.store.shelves[state.name]

    def revision(self, state):
        return self.store.revisions[self.read(state).name]

    def plan(self, change):
        if change.prior and not change.shown and change.replaced_by and known(change.config):
            change.replaced_by, change.swaps = [], True
        if change.planned.loaded:
            change.data = (self.identity(change.planned),)
        change.accepts_loss = change.planned.allow_replacement

    def write(self, plan):
        if "write" in self.store.failing:
            raise ProviderError("The write failed")
        self.store.write(Shelf(**{**vars(plan), "id": plan.name}))

    def delete(self, state):
        if "delete" in self.store.failing:
            raise ProviderError("The delete failed")
        del self.store.shelves[self.read(state).name]

    def data_at_stake(self, state):
        return (self.identity(state),) if state.loaded else ()

    def can_be_taken_over(self, state):
        return not state.loaded


class Outcome:
    def __init__(self, handler, value):
        self.value, self.private = value, handler.private.dump()
        self.failed = handler.report.failed
        self.text = "\n".join(f"{d.summary}: {d.detail}" for d in handler.report.diagnostics())


class Process:
    """One provider block in one phase."""

    def __init__(self, store):
        self.store, self.ledger = store, ledger.Ledger(sleep=lambda _: None)

    def _call(self, private, function):
        handler, value = Shelves(self, private), None
        with handler.report:
            value = function(handler, self.ledger)
        return Outcome(handler, value)

    def refresh(self, shelf):
        return self._call(b"", lambda *both: state.refresh(*both, shelf))

    def plan(self, prior, config, private=b""):
        return self._call(private, lambda *both: plan(*both, prior, config))

    def plan_replacement(self, prior, config):
        self.refresh(prior)
        first = self.plan(prior, config)
        return first if first.failed else self.plan(None, config, first.private)

    def plan_destroy(self, shelf, private=b""):
        return self._call(private, lambda *both: plan_destroy(*both, shelf))

    def write(self, prior, config, private=b""):
        """Terraform plans again just before it applies."""
        again = self.plan(prior, config, private)
        return self._call(again.private, lambda *b: apply(*b, prior, again.value.planned, config))

    def delete(self, shelf, private):
        return self._call(private, lambda *both: apply(*both, shelf, None, None))
