"""Reading a cluster: listing its objects, and importing each as Terraform would."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from nomad_provider import catalog
from nomad_provider.base import Resource
from nomad_provider.client import NomadError
from nomad_provider.client.errors import RequestError
from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.links import link
from nomad_provider.commands.export.names import resource_names
from nomad_provider.commands.export.particulars import add_particulars
from nomad_provider.commands.export.scope import Scope
from nomad_provider.errors import NotFoundError, ProviderError
from nomad_provider.lifecycle.configuration import configuration_of
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.report import Report, describe
from nomad_provider.lifecycle.state import import_object
from nomad_provider.lifecycle.validate import validate
from nomad_provider.listing import LISTS, Entry, entries
from nomad_provider.session import Session
from nomad_schemas.core import Model

_READERS = 8
_FORBIDDEN = 403
_MAY_NOT_LIST = "the token may not list them"


class Survey:
    """What is in the way of one object or one list is noted. Any other failure is raised."""

    def __init__(self, session: Session, scope: Scope, show_progress: Callable[[str], None]):
        assert session.nomad
        self._session, self._show_progress = session, show_progress
        self.nomad, self.scope = session.nomad, scope
        self.drafts: list[Draft] = []
        #: The objects that are left out, by their type and the reason.
        self.skipped: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        #: Why a kind of object could not be listed.
        self.unlisted: dict[str, str] = {}
        #: Nomad leaves out of its lists, without a word, what a client token may not see.
        self.saw_everything = True

    def run(self) -> None:
        self._check_token()
        self._check_namespaces()
        named: list[tuple[Entry, str]] = []
        for type_name in self.scope.types:
            self._show_progress(f"Listing {LISTS[type_name].noun}")
            wanted = self._list(type_name)
            named += zip(wanted, resource_names(wanted), strict=True)
        self._read_all(named)
        link(self.drafts)

    def _check_token(self) -> None:
        """A wrong token must fail the export, rather than give an empty one."""
        try:
            token = self.nomad.get("/v1/acl/token/self")
        except NomadError as error:
            if _is_failure(error) and not error.says("token not found", "Permission denied"):
                raise
            if not error.says("ACL support disabled"):
                self.saw_everything = False
                self.nomad.get("/v1/namespaces")  # a workload's identity is no ACL token, yet works
        else:
            self.saw_everything = token["Type"] == "management" or "disabled" in token["AccessorID"]
            if token["AccessorID"] == "anonymous" and not self.nomad.get("/v1/namespaces"):
                raise ProviderError("The cluster has ACLs on", "Set NOMAD_TOKEN.")

    def _check_namespaces(self) -> None:
        for name in self.scope.namespaces:
            try:
                self.nomad.get("/v1/namespace/{}", name)
            except NotFoundError:
                raise ProviderError(f'Nomad has no namespace "{name}"') from None
            except NomadError as error:
                if error.status != _FORBIDDEN:
                    raise

    def _list(self, type_name: str) -> list[Entry]:
        listed, wanted = LISTS[type_name], []
        for namespace in (listed.namespaced and self.scope.namespaces) or [""]:
            try:
                found = list(entries(self.nomad, type_name, namespace=namespace))
            except NomadError as error:
                if _is_failure(error):
                    raise
                place = f' in "{namespace}"' if namespace else ""
                self.unlisted[listed.noun + place] = _why_unlisted(error)
                continue
            for entry in filter(self.scope.covers, found):
                if reason := self.scope.reason_to_skip(entry):
                    self.skipped[type_name, reason].append(entry)
                else:
                    wanted.append(entry)
        return wanted

    def _read_all(self, named: list[tuple[Entry, str]]) -> None:
        for entry, _ in named:  # loads each type's module before the threads need it
            catalog.find(Resource, entry.type_name)
        with ThreadPoolExecutor(_READERS) as readers:
            try:
                results = readers.map(lambda pair: self._try_to_read(*pair), named)
                for done, ((entry, _), result) in enumerate(zip(named, results, strict=True), 1):
                    self._show_progress(f"Reading object {done:,} of {len(named):,}")
                    if isinstance(result, Draft):
                        self.drafts.append(result)
                    else:
                        self.skipped[entry.type_name, result].append(entry)
            except BaseException:
                self._session.interruption.trigger()
                readers.shutdown(cancel_futures=True)
                raise

    def _try_to_read(self, entry: Entry, name: str) -> Draft | str:
        """Return an object's resource, or else why there is none."""
        if not unicodedata.is_normalized("NFC", entry.import_id):
            return "named with separate accents, which Terraform cannot pass on"
        try:
            return self._read(entry, name)
        except RequestError as error:
            if not isinstance(error, NomadError) or _is_failure(error):
                raise
            return "not readable with this token" if error.status == _FORBIDDEN else error.summary
        except Exception as error:
            if isinstance(error.__cause__, NotFoundError):
                return "listed, but not found when read"
            return describe(error)

    def _read(self, entry: Entry, name: str) -> Draft:
        handler = catalog.find(Resource, entry.type_name)(self._session, Report(), Private())
        state: Model = import_object(handler, entry.import_id)
        draft = Draft(entry, name, configuration_of(state))
        add_particulars(self.nomad, draft, state)
        with handler.report as report:
            validate(draft.config, report)
            if not report.failed:
                handler.validate(draft.config)
        draft.flaw = " ".join(d.detail for d in handler.report.diagnostics() if d.is_error)
        return draft


def _is_failure(error: NomadError) -> bool:
    """Tell a cluster in trouble from one that answers no."""
    if error.transient or not (error.text or error.status in (404, 405)):
        return True
    return error.status in (401, 500) and not error.says("ACL support disabled")


def _why_unlisted(error: NomadError) -> str:
    if error.status == _FORBIDDEN:
        return _MAY_NOT_LIST
    return error.summary[0].lower() + error.summary[1:]
