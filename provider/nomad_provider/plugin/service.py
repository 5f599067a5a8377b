"""The provider's RPCs. Each decodes, calls the lifecycle and encodes."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from nomad_provider import catalog
from nomad_provider.base import DataSource, Ephemeral, NomadHandler, Resource
from nomad_provider.client.replication import STALLED
from nomad_provider.lifecycle import state
from nomad_provider.lifecycle.apply import apply
from nomad_provider.lifecycle.destroy import plan_destroy
from nomad_provider.lifecycle.plan import plan
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.report import Report
from nomad_provider.lifecycle.validate import validate
from nomad_provider.plugin import actions, identities, query, wire
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.session import Session
from nomad_schemas.core import Model
from nomad_schemas.provider import ProviderConfig

H = TypeVar("H", bound=NomadHandler[Any])


class Call:
    """One RPC. A method fills in its reply; what it raises becomes a diagnostic."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.report = Report(session.secrets)
        if session.nomad:
            self.report.conceal(session.nomad.settings.config, session.nomad.token)

    def _handler(self, kind: type[H], type_name: str, private: bytes = b"") -> H:
        return catalog.find(kind, type_name)(self.session, self.report, Private(private))

    def _decode(self, model: type[Model], value: pb.DynamicValue) -> Any:
        decoded = wire.decode(model, value)
        self.report.conceal(decoded)
        return decoded

    def validate_provider(self, request: pb.ValidateProviderConfig.Request, _: object) -> None:
        validate(self._decode(ProviderConfig, request.config), self.report)

    def configure(self, request: pb.ConfigureProvider.Request, _: object) -> None:
        self.session.configure(self._decode(ProviderConfig, request.config))

    def _validate(self, kind: type[H], request: pb.ValidateResourceConfig.Request) -> None:
        handler = self._handler(kind, request.type_name)
        config = self._decode(handler.model, request.config)
        allowed = request.client_capabilities.write_only_attributes_allowed
        validate(config, self.report, write_only_allowed=allowed)
        if not self.report.failed:
            handler.validate(config)

    def validate_resource(self, request: pb.ValidateResourceConfig.Request, _: object) -> None:
        self._validate(Resource, request)

    def validate_data_source(self, request: pb.ValidateResourceConfig.Request, _: object) -> None:
        self._validate(DataSource, request)

    def validate_ephemeral(self, request: pb.ValidateResourceConfig.Request, _: object) -> None:
        self._validate(Ephemeral, request)

    def upgrade(
        self, request: pb.UpgradeResourceState.Request, reply: pb.UpgradeResourceState.Response
    ) -> None:
        handler = self._handler(Resource, request.type_name)
        stored = wire.stored_attributes(request.raw_state)
        reply.upgraded_state.CopyFrom(wire.encode(state.upgrade(handler, stored, request.version)))

    def move(
        self, request: pb.MoveResourceState.Request, reply: pb.MoveResourceState.Response
    ) -> None:
        handler = self._handler(Resource, request.target_type_name, request.source_private)
        stored = wire.stored_attributes(request.source_state)
        moved = state.move(handler, request.source_type_name, stored, request.source_schema_version)
        reply.target_state.CopyFrom(wire.encode(moved))
        identities.put(reply.target_identity, handler, moved)
        reply.target_private = handler.private.dump()

    def refresh(self, request: pb.ReadResource.Request, reply: pb.ReadResource.Response) -> None:
        reply.new_state.CopyFrom(request.current_state)  # what a failure leaves
        reply.private = request.private
        handler = self._handler(Resource, request.type_name, request.private)
        fresh = state.refresh(
            handler, self.session.ledger, self._decode(handler.model, request.current_state)
        )
        reply.new_state.CopyFrom(wire.encode(fresh))
        identities.put(reply.new_identity, handler, fresh)
        reply.private = handler.private.dump()

    def import_(
        self, request: pb.ImportResourceState.Request, reply: pb.ImportResourceState.Response
    ) -> None:
        handler = self._handler(Resource, request.type_name)
        found = state.import_object(handler, identities.import_id(handler, request))
        imported = reply.imported_resources.add(
            type_name=request.type_name, state=wire.encode(found), private=handler.private.dump()
        )
        identities.put(imported.identity, handler, found)

    def plan(
        self, request: pb.PlanResourceChange.Request, reply: pb.PlanResourceChange.Response
    ) -> None:
        if wire.is_null(request.prior_state):
            self.session = self.session.for_new_object()
        handler = self._handler(Resource, request.type_name, request.prior_private)
        prior = self._decode(handler.model, request.prior_state)
        config = self._decode(handler.model, request.config)
        if config is None:
            plan_destroy(handler, self.session.ledger, prior)
            reply.planned_state.CopyFrom(wire.encode(None))
        else:
            change = plan(handler, self.session.ledger, prior, config)
            reply.planned_state.CopyFrom(wire.encode(change.planned))
            identities.put(reply.planned_identity, handler, change.planned)
            reply.requires_replace.extend(
                wire.attribute_path((name.rstrip("_"),)) for name in change.replaced_by
            )
        reply.planned_private = handler.private.dump()

    def apply(
        self, request: pb.ApplyResourceChange.Request, reply: pb.ApplyResourceChange.Response
    ) -> None:
        reply.new_state.CopyFrom(request.prior_state)
        self.session.begin_apply()
        handler = self._handler(Resource, request.type_name, request.planned_private)
        values = (request.prior_state, request.planned_state, request.config)
        result = apply(
            handler, self.session.ledger, *(self._decode(handler.model, value) for value in values)
        )
        reply.new_state.CopyFrom(wire.encode(result))
        identities.put(reply.new_identity, handler, result)
        reply.private = handler.private.dump()
        if self.session.nomad and self.session.nomad.replication.stalled:
            self.report.warn(*STALLED)

    def _read(
        self, handler: DataSource[Any] | Ephemeral[Any], config: pb.DynamicValue
    ) -> pb.DynamicValue:
        self.session.await_cluster()
        return wire.encode(state.look_up(handler, self._decode(handler.model, config)))

    def read_data_source(
        self, request: pb.ReadDataSource.Request, reply: pb.ReadDataSource.Response
    ) -> None:
        reply.state.CopyFrom(
            self._read(self._handler(DataSource, request.type_name), request.config)
        )

    def open_ephemeral(
        self, request: pb.OpenEphemeralResource.Request, reply: pb.OpenEphemeralResource.Response
    ) -> None:
        reply.result.CopyFrom(
            self._read(self._handler(Ephemeral, request.type_name), request.config)
        )


# By the name of the call: the holder of its Request and Response, and the method that answers.
_METHODS: dict[str, tuple[Any, Callable[[Call, Any, Any], None]]] = {
    "ValidateProviderConfig": (pb.ValidateProviderConfig, Call.validate_provider),
    "ConfigureProvider": (pb.ConfigureProvider, Call.configure),
    "ValidateResourceConfig": (pb.ValidateResourceConfig, Call.validate_resource),
    "ValidateDataResourceConfig": (pb.ValidateResourceConfig, Call.validate_data_source),
    "ValidateEphemeralResourceConfig": (pb.ValidateResourceConfig, Call.validate_ephemeral),
    "UpgradeResourceState": (pb.UpgradeResourceState, Call.upgrade),
    "MoveResourceState": (pb.MoveResourceState, Call.move),
    "ReadResource": (pb.ReadResource, Call.refresh),
    "ImportResourceState": (pb.ImportResourceState, Call.import_),
    "PlanResourceChange": (pb.PlanResourceChange, Call.plan),
    "ApplyResourceChange": (pb.ApplyResourceChange, Call.apply),
    "GenerateResourceConfig": (pb.GenerateResourceConfig, query.generate_config),
    "ValidateListResourceConfig": (pb.ValidateListResourceConfig, query.validate_list),
    "ValidateActionConfig": (pb.ValidateActionConfig, actions.validate_action),
    "PlanAction": (pb.PlanAction, actions.plan_action),
    "ReadDataSource": (pb.ReadDataSource, Call.read_data_source),
    "OpenEphemeralResource": (pb.OpenEphemeralResource, Call.open_ephemeral),
}


class Stream(NamedTuple):
    """A call that replies with any number of events."""

    messages: Any
    #: Is given the request, and a function that sends one event at once.
    handle: Callable[[Call, Any, Callable[[Message], None]], None]
    #: Makes the event that follows them, if any, from the call's diagnostics.
    last_event: Callable[[list[pb.Diagnostic]], Message | None]


_STREAMS: dict[str, Stream] = {
    "InvokeAction": Stream(pb.InvokeAction, actions.invoke, actions.last_event),
    "ListResource": Stream(pb.ListResource, query.list_resource, query.last_event),
}


class Service:
    """The calls for one provider block, in one phase of a run."""

    def __init__(self) -> None:
        self._session = Session()

    def serves(self, method: str) -> bool:
        return method in _METHODS

    def streams(self, method: str) -> bool:
        return method in _STREAMS

    def stop(self) -> None:
        self._session.interruption.trigger()

    def close(self) -> None:
        self._session.close()

    def call(self, method: str, data: bytes) -> bytes:
        messages, handle = _METHODS[method]
        call, reply = Call(self._session), messages.Response()
        with call.report:
            handle(call, messages.Request.FromString(data), reply)
        reply.diagnostics.extend(wire.diagnostics(call.report))
        serialized: bytes = reply.SerializeToString()
        return serialized

    def stream(self, method: str, data: bytes, send: Callable[[bytes], None]) -> None:
        messages, handle, last_event = _STREAMS[method]
        call = Call(self._session)
        with call.report:
            request = messages.Request.FromString(data)
            handle(call, request, lambda event: send(event.SerializeToString()))
        if (event := last_event(wire.diagnostics(call.report))) is not None:
            send(event.SerializeToString())
