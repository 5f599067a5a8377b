"""Leading each RPC to the function that answers it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from google.protobuf.message import Message

from nomad_provider.framework.base import DataSource, Ephemeral, Resource
from nomad_provider.framework.session import Session
from nomad_provider.plugin import actions, query, resources, wire
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin.call import Call
from nomad_provider.plugin.resources import validate_config

# By the name of the call: the holder of its Request and Response, and the function that answers.
_METHODS: dict[str, tuple[Any, Callable[[Call, Any, Any], None]]] = {
    "ValidateProviderConfig": (pb.ValidateProviderConfig, resources.validate_provider),
    "ConfigureProvider": (pb.ConfigureProvider, resources.configure),
    "ValidateResourceConfig": (pb.ValidateResourceConfig, partial(validate_config, Resource)),
    "ValidateDataResourceConfig": (pb.ValidateResourceConfig, partial(validate_config, DataSource)),
    "ValidateEphemeralResourceConfig": (
        pb.ValidateResourceConfig,
        partial(validate_config, Ephemeral),
    ),
    "UpgradeResourceState": (pb.UpgradeResourceState, resources.upgrade),
    "MoveResourceState": (pb.MoveResourceState, resources.move),
    "ReadResource": (pb.ReadResource, resources.refresh),
    "ImportResourceState": (pb.ImportResourceState, resources.import_),
    "PlanResourceChange": (pb.PlanResourceChange, resources.plan),
    "ApplyResourceChange": (pb.ApplyResourceChange, resources.apply),
    "GenerateResourceConfig": (pb.GenerateResourceConfig, query.generate_config),
    "ValidateListResourceConfig": (pb.ValidateListResourceConfig, query.validate_list),
    "ValidateActionConfig": (pb.ValidateActionConfig, actions.validate_action),
    "PlanAction": (pb.PlanAction, actions.plan_action),
    "ReadDataSource": (pb.ReadDataSource, resources.read_data_source),
    "OpenEphemeralResource": (pb.OpenEphemeralResource, resources.open_ephemeral),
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

    methods, streams = _METHODS.keys(), _STREAMS.keys()

    def __init__(self) -> None:
        self._session = Session()

    def stop(self) -> None:
        self._session.interruption.trigger()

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
