"""The RPCs behind `terraform query` and `-generate-config-out`."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from nomad_provider.client import NomadError
from nomad_provider.diagnostics.errors import NotFoundError, ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.generation.configuration import configuration_of, described
from nomad_provider.lifecycle.state import import_object
from nomad_provider.lifecycle.validate import validate
from nomad_provider.listing import PAGE_SIZE, Entry, entries
from nomad_provider.listing.arguments import config_model
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin import wire
from nomad_provider.plugin.call import Call
from nomad_schemas.core import Model
from nomad_schemas.core.walk import rebuild

Event = pb.ListResource.Event


def validate_list(call: Call, request: pb.ValidateListResourceConfig.Request, _: object) -> None:
    validate(_config(request.type_name, request.config), call.report)


def list_resource(
    call: Call, request: pb.ListResource.Request, send: Callable[[Event], None]
) -> None:
    config = _config(request.type_name, request.config)
    validate(config, call.report)  # what was unknown before has not been checked
    if not call.report.failed:
        for event in islice(_events(call, request, config), request.limit):
            send(event)


def last_event(diagnostics: list[pb.Diagnostic]) -> Event | None:
    distinct = {(d.summary, d.detail): d for d in diagnostics}
    return Event(diagnostics=distinct.values()) if distinct else None


def generate_config(
    call: Call,
    request: pb.GenerateResourceConfig.Request,
    reply: pb.GenerateResourceConfig.Response,
) -> None:
    handler = call.handler(Resource, request.type_name)
    state = wire.decode(handler.model, request.state)
    reply.config.CopyFrom(wire.encode(state and configuration_of(described(handler, state))))


def _config(type_name: str, value: pb.DynamicValue) -> Model:
    model = config_model(type_name)
    config: Model = wire.decode(model, value) or model()
    return config


def _events(call: Call, request: pb.ListResource.Request, config: Model) -> Iterator[Event]:
    nomad = call.handler(Resource, request.type_name).nomad
    page_size = min(request.limit, PAGE_SIZE)
    for entry in entries(nomad, request.type_name, **vars(config), page_size=page_size):
        if entry.made_by_nomad:
            continue
        handler = call.handler(Resource, request.type_name)
        event = Event(display_name=entry.display_name)
        wire.put_identity(event.identity, handler, handler.identify(entry.import_id))
        if request.include_resource_object:
            if (state := _read(handler, entry)) is None:
                continue
            event.resource_object.CopyFrom(wire.encode(state))
        yield event


def _read(handler: Resource[Any], entry: Entry) -> Model | None:
    """Return the state that an import would give, without the secrets: results are printed."""
    try:
        # Described here, as Terraform drops the warnings of a query's GenerateResourceConfig.
        state: Model = described(handler, import_object(handler, entry.import_id))
    except ProviderError as error:
        forbidden = isinstance(error, NomadError) and error.status == 403
        if not forbidden and not isinstance(error.__cause__, NotFoundError):
            raise
        handler.warn(f"{entry.display_name} is left out", str(error))
        return None
    return rebuild(state, lambda field, value, _: None if field.secret else value)
