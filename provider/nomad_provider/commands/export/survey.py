"""Reading each object of an inventory, as Terraform would import it."""

from collections import defaultdict
from collections.abc import Callable

from nomad_provider.client import NomadError, RequestError
from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.existing import Existing
from nomad_provider.commands.export.inventory import FORBIDDEN, Inventory, is_failure, side_by_side
from nomad_provider.commands.export.links import link
from nomad_provider.commands.export.names import resource_names
from nomad_provider.commands.export.scope import JOB
from nomad_provider.commands.export.special_cases import add_special_cases, offers_of
from nomad_provider.diagnostics.errors import NotFoundError
from nomad_provider.diagnostics.report import Report, describe
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.generation.configuration import configuration_of
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.state import import_object
from nomad_provider.lifecycle.validate import validate
from nomad_provider.listing import Entry
from nomad_schemas.core import Model


class Survey:
    """An object that cannot be exported is left out. Any other failure is raised."""

    def __init__(self, inventory: Inventory, existing: Existing) -> None:
        self._inventory, self._existing = inventory, existing
        self._session, self._nomad = inventory.session, inventory.nomad

    def run(self, show_progress: Callable[[str], None]) -> list[Draft]:
        by_type = defaultdict(list)
        for entry in self._inventory.wanted:
            by_type[entry.type_name].append(entry)
        named: list[tuple[Entry, str]] = []
        for type_name, entries in by_type.items():
            catalog.find(Resource, type_name)  # loads its module before the threads need it
            names = resource_names(entries, self._names_in_use(type_name))
            named += zip(entries, names, strict=True)
        drafts = self._read_all(named, show_progress)
        own = self._inventory.states.instances_of(self._existing.resources) if drafts else []
        link(drafts, {i.address: offers_of(self._nomad, i.type_name, i.stub) for i in own})
        return drafts

    def _names_in_use(self, type_name: str) -> set[str]:
        existing = self._existing
        if not existing.has_configuration and not existing.jobspec_stems:
            return set()  # a new module, so the states are those of others
        # Terraform would ignore an import to an address that is in the state alone.
        addresses = existing.resources | existing.mentioned | self._inventory.states.root_blocks
        names = {a.partition(".")[2] for a in addresses if a.startswith(f"{type_name}.")}
        return names | existing.jobspec_stems if type_name == JOB else names

    def _read_all(
        self, named: list[tuple[Entry, str]], show_progress: Callable[[str], None]
    ) -> list[Draft]:
        drafts = []
        results = side_by_side(lambda pair: self._try_to_read(*pair), named)
        try:
            for done, ((entry, _), result) in enumerate(zip(named, results, strict=True), 1):
                show_progress(f"Reading object {done:,} of {len(named):,}")
                if isinstance(result, Draft):
                    drafts.append(result)
                else:
                    self._inventory.skipped[entry.type_name, result].append(entry)
        except BaseException:
            self._session.interruption.trigger()  # ends the reads that are under way
            raise
        return drafts

    def _try_to_read(self, entry: Entry, name: str) -> Draft | str:
        """Return an object's resource, or else why there is none."""
        try:
            return self._read(entry, name)
        except RequestError as error:
            if not isinstance(error, NomadError) or is_failure(error):
                raise
            return "not readable with this token" if error.status == FORBIDDEN else error.summary
        except Exception as error:
            if isinstance(error.__cause__, NotFoundError):
                return "listed, but not found when read"
            return describe(error)

    def _read(self, entry: Entry, name: str) -> Draft:
        handler = catalog.find(Resource, entry.type_name)(self._session, Report(), Private())
        state: Model = import_object(handler, entry.import_id)
        draft = Draft(entry, name, configuration_of(state))
        add_special_cases(self._nomad, draft, state, self._existing.private)
        with handler.report as report:
            validate(draft.config, report)
            if not report.failed:
                handler.validate(draft.config)
        draft.flaw = " ".join(d.detail for d in handler.report.diagnostics() if d.is_error)
        return draft
