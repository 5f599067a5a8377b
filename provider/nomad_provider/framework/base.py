"""The classes that resources, data sources, ephemeral resources and actions derive from."""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, get_args

from nomad_provider.client import Json, Nomad, RequestError, SuppressForbidden
from nomad_provider.diagnostics.errors import NotConfiguredError, NotFoundError, ProviderError
from nomad_provider.diagnostics.report import Notice, Report
from nomad_provider.framework.session import Session
from nomad_provider.lifecycle.actions import Invoker
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.handlers import Handler, Manager, Reader
from nomad_provider.lifecycle.identity import Identity, Revision
from nomad_provider.lifecycle.private import Private
from nomad_schemas.core import fields, from_api
from nomad_schemas.core.model import M

#: The handlers whose modules have been imported, by package and type name.
LOADED: dict[tuple[str, str], type["NomadHandler[Any]"]] = {}


class NomadHandler(Handler[M]):
    """A subclass that gives a `name` serves that type. Its type argument is its model."""

    package: ClassVar[str]

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls.type_name = name
            cls.model = get_args(vars(cls)["__orig_bases__"][0])[0]
            LOADED[cls.package, name] = cls

    def __init__(self, session: Session, report: Report, private: Private) -> None:
        super().__init__(report, private)
        self.session = session

    @property
    def nomad(self) -> Nomad:
        return self.session.connection()


class Prerequisite(NamedTuple):
    """An object that a create needs, and that an argument names."""

    kind: str
    #: Its path in Nomad's API.
    path: str
    #: The resources that can bring it about, if they are not of its own kind.
    made_by: Identity | None = None
    #: If the argument is a set of blocks, the field that names an object in each.
    key: str = ""

    def names(self, argument: Any) -> set[str]:
        """Return those that are known."""
        is_blocks = isinstance(argument, list)
        names = [getattr(block, self.key) for block in argument] if is_blocks else [argument]
        return {name for name in names if isinstance(name, str) and name}


NAMESPACE = Prerequisite("namespace", "/v1/namespace/{}")


class Resource(NomadHandler[M], Manager[M]):
    package = "resources"
    #: The object's path in Nomad's API. `{}` is the first field of its identity.
    path: ClassVar[str]
    #: The field that only a write moves, which shows that another state has taken the object over.
    mark: ClassVar[str] = ""
    #: By argument. The plan of a replacement looks whether one of them is missing.
    prerequisites: ClassVar[Mapping[str, Prerequisite]] = {}

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__(name)
        if not name:
            return
        first, *others = cls.model.identity
        words = name.removeprefix("nomad_").replace("_", " ").replace("acl", "ACL")
        cls.noun = getattr(cls, "noun", words)
        cls.kind = getattr(cls, "kind", cls.noun)
        if cls.import_id == Resource.import_id:
            cls.import_id = first.upper() + "@NAMESPACE" * ("namespace" in others)

    def __init__(self, session: Session, report: Report, private: Private) -> None:
        super().__init__(session, report, private)
        self.peers = session.peers

    def fetch(self, state: M, /) -> Json:
        """Return Nomad's document of the object, or raise NotFoundError."""
        document: Json = self.nomad.get(self.path, self.identity(state).values[0])
        return document

    def read(self, state: M, /) -> M:
        return self.from_document(state, self.fetch(state))

    def from_document(self, state: M, document: Json, /) -> M:
        """Return the state that Nomad's document gives."""
        return from_api(self.model, document, state)

    def create(self, plan: M, /) -> M | None:
        return self.write(plan)

    def update(self, prior: M, plan: M, /) -> M | None:
        return self.write(plan)

    def write(self, plan: M, /) -> M | None:
        """Create or update, where Nomad has one request for both."""
        raise NotImplementedError

    def delete(self, state: M, /) -> None:
        self.nomad.delete(self.path, self.identity(state).values[0])

    @property
    def may_lose_cluster(self) -> bool:
        return self.session.waits_for_cluster

    def stop_if_interrupted(self) -> None:
        self.session.interruption.sleep(0)

    def meets_object(self, wanted: M, /) -> bool:
        with suppress(NotConfiguredError, NotFoundError, RequestError):
            return self.exists(wanted)
        return False

    def exists(self, wanted: M, /) -> bool:
        """Tell whether a create would meet an object. NotFoundError means that it would not."""
        return self.identity(wanted).is_known and bool(self.fetch(wanted))

    def revision(self, state: M, /) -> Revision | None:
        document = self.fetch(state)
        edit = self.edit_of(state, self.from_document(state, document))
        return Revision(document["CreateIndex"], edit, document.get(self.mark, 0))

    def edit_of(self, state: M, now: M) -> str:
        """Return a digest of the arguments that Nomad has changed since the state was refreshed."""
        edited = {
            name: getattr(now, name)
            for name, field in fields(self.model).items()
            if field.role != "output"
            if not field.same(before := getattr(state, name), getattr(now, name))
            if not (field.computed and before is None)
        }
        return sha256(repr(edited).encode()).hexdigest() if edited else ""

    def check_replacement(self, change: Change[M], /) -> None:
        if problem := self.missing_prerequisite(change):
            if not self.takes_over:
                raise ProviderError(*problem)
            self.warn(*problem)

    def lacks_prerequisite(self, change: Change[M], /) -> bool:
        with suppress(NotConfiguredError, RequestError):
            return self.missing_prerequisite(change) is not None
        return False

    def missing_prerequisite(self, change: Change[M]) -> Notice | None:
        for argument, needed in self.prerequisites.items():
            for name in sorted(needed.names(getattr(change.planned, argument))):
                if self.stays_missing(needed, name):
                    return Notice(
                        f"The {needed.kind} does not exist",
                        f'Unless another provider block makes "{name}", a replacement destroys the '
                        f"{self.noun} and then fails. Correct {argument}, or have it refer to the "
                        f"resource that makes the {needed.kind}, or create that first.",
                        (argument,),
                    )
        return None

    def stays_missing(self, needed: Prerequisite, name: str) -> bool:
        if self.peers.may_write(needed.made_by or Identity(needed.kind, (name,))):
            return False
        try:
            with SuppressForbidden():
                self.nomad.get_once(needed.path, name)
        except NotFoundError:
            return True
        return False


class DataSource(NomadHandler[M], Reader[M]):
    package = "data_sources"


class Ephemeral(NomadHandler[M], Reader[M]):
    package = "ephemerals"


class Action(NomadHandler[M], Invoker[M]):
    package = "actions"
