"""Listing a cluster's objects, and sorting them into those to export and those to leave out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from nomad_provider.client import Json, Nomad, NomadError, RequestError, SuppressForbidden
from nomad_provider.commands.export.hcl import quoted
from nomad_provider.commands.export.scope import (
    JOB,
    NODE_META,
    NOUNS,
    SCHEDULER,
    Scope,
    is_namespaced,
    kind_of,
    matches,
)
from nomad_provider.commands.export.states import States
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.session import Session
from nomad_provider.listing import Entry, entries
from nomad_provider.resources import scheduler_config

T = TypeVar("T")
R = TypeVar("R")
FORBIDDEN = 403
_READERS, _NODE_SECONDS = 8, 10


class Unlisted(NamedTuple):
    """Objects that could not be listed."""

    type_name: str
    what: str
    reason: str
    may_exist: bool = True


class Inventory:
    """A list that Nomad refuses is recorded. Any other failure is raised."""

    def __init__(
        self,
        session: Session,
        scope: Scope,
        states: States,
        imports: Collection[tuple[str, str]] = (),
    ) -> None:
        """imports: the type and the quoted ID of each import block that the folder has already."""
        assert session.nomad
        self.session, self.nomad = session, session.nomad
        self.scope, self.states, self._imports = scope, states, imports
        #: The objects that an export would write.
        self.wanted: list[Entry] = []
        #: How many objects of each type the states manage.
        self.managed = Counter[str]()
        #: The objects that are left out, by their type and the reason.
        self.skipped: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self.unlisted: list[Unlisted] = []
        self.unmatched_patterns = list(dict.fromkeys([*scope.include, *scope.exclude]))
        #: Nomad silently leaves out of its lists what a client token may not see.
        self.saw_everything = True

    def take(self, show_progress: Callable[[str], None]) -> None:
        self._check_token()
        self._check_namespaces()
        for type_name in self.scope.types:
            show_progress(f"Listing {NOUNS[type_name]}")
            for namespace in (is_namespaced(type_name) and self.scope.namespaces) or [""]:
                for entry in filter(self.scope.covers, self._try_to_list(type_name, namespace)):
                    self._sort(entry)

    def require_sight(self) -> None:
        """A check must not pass because it cannot see what it was asked about."""
        asked = self.scope.kinds or [kind_of(JOB)]
        for each in self.unlisted:
            if each.may_exist and kind_of(each.type_name) in asked:
                raise ProviderError(
                    f"Cannot check {each.what}",
                    f"{each.reason}. Fix that, or narrow the check with --type or --namespace.",
                )

    def _sort(self, entry: Entry) -> None:
        self.unmatched_patterns = [p for p in self.unmatched_patterns if not matches(p, entry)]
        if self.states.manages(entry):
            self.managed[entry.type_name] += 1
        elif self._imports and (entry.type_name, quoted(entry.import_id)) in self._imports:
            self.skipped[entry.type_name, "in an import block of the folder already"].append(entry)
        elif reason := self.scope.reason_to_skip(entry):
            self.skipped[entry.type_name, reason].append(entry)
        else:
            self.wanted.append(entry)

    def _check_token(self) -> None:
        """A wrong token must fail the export, rather than give an empty one."""
        try:
            token = self.nomad.get("/v1/acl/token/self")
        except NomadError as error:
            if is_failure(error) and not error.says("token not found", "Permission denied"):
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
            with SuppressForbidden():
                if not self.nomad.find("/v1/namespace/{}", name):
                    raise ProviderError(f'Nomad has no namespace "{name}"')

    def _try_to_list(self, type_name: str, namespace: str) -> list[Entry]:
        try:
            return list(self._list(type_name, namespace))
        except NomadError as error:
            if is_failure(error):
                raise
            reason = error.summary[0].lower() + error.summary[1:]
            if error.status == FORBIDDEN:
                reason = "the token may not list them"
            what = NOUNS[type_name] + (f' in "{namespace}"' if namespace else "")
            # Nomad has no objects of a kind that needs ACLs, Enterprise or a newer version.
            may_exist = type_name == JOB or not error.summary.startswith("This needs")
            self.unlisted.append(Unlisted(type_name, what, reason, may_exist))
            return []

    def _list(self, type_name: str, namespace: str) -> Iterable[Entry]:
        if type_name == SCHEDULER:
            return [_scheduler_entry(self.nomad)]
        if type_name == NODE_META:
            return self._metadata_entries()
        return entries(self.nomad, type_name, namespace=namespace)

    def _metadata_entries(self) -> Iterator[Entry]:
        """Yield each node's keys that are not managed. Nomad has no list of them."""
        nodes = [node for node in self.nomad.get_all("/v1/nodes") if node["Status"] != "down"]
        answers = list(side_by_side(self._dynamic_metadata, nodes))
        if silent := answers.count(None):
            what = f"{NOUNS[NODE_META]} of {silent:,} of the nodes"
            self.unlisted.append(Unlisted(NODE_META, what, "they did not answer"))
        managed = self.states.metadata_keys()
        for node, meta in zip(nodes, answers, strict=True):
            # A null hides a key of the client's configuration, which no resource can do.
            found = sorted(key for key, value in (meta or {}).items() if value is not None)
            if keys := ",".join(key for key in found if (node["ID"], key) not in managed):
                yield Entry(NODE_META, f"{node['ID']}/{keys}", "", node["Name"], node)

    def _dynamic_metadata(self, node: Json) -> Json | None:
        """Return None if the node does not answer."""
        try:
            reply = self.nomad.get("/v1/client/metadata", node_id=node["ID"], seconds=_NODE_SECONDS)
        except RequestError:
            return None
        return reply.get("Dynamic") or {}


def _scheduler_entry(nomad: Nomad) -> Entry:
    settings = scheduler_config.fetch(nomad)
    preempting = [name for name, is_on in settings["PreemptionConfig"].items() if is_on]
    has_defaults = (
        settings["SchedulerAlgorithm"] == "binpack"
        and not settings["MemoryOversubscriptionEnabled"]
        and preempting == ["SystemSchedulerEnabled"]
    )
    key = scheduler_config.id_of_region(nomad)
    return Entry(SCHEDULER, key, "", "scheduler", settings, has_defaults)


def is_failure(error: NomadError) -> bool:
    """Tell a cluster in trouble from one that answers no."""
    if error.transient or not (error.text or error.status in (404, 405)):
        return True
    return error.status in (401, 500) and not error.says("ACL support disabled")


def side_by_side(read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield the results in order. After a failure or an interrupt, wait for none of the rest."""
    readers = ThreadPoolExecutor(_READERS)
    try:
        yield from readers.map(read, items)
    finally:
        readers.shutdown(wait=False, cancel_futures=True)
