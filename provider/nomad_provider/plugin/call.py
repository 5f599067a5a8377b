"""What every RPC starts with."""

from typing import Any, TypeVar

from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import NomadHandler
from nomad_provider.framework.session import Session
from nomad_provider.lifecycle.private import Private
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin import wire
from nomad_schemas.core import Model

H = TypeVar("H", bound=NomadHandler[Any])


class Call:
    """One RPC. A function fills in its reply, and what it raises becomes a diagnostic."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.report = Report(session.secrets)
        if session.nomad:
            self.report.conceal(session.nomad.settings.config, session.nomad.token)

    def handler(self, kind: type[H], type_name: str, private: bytes = b"") -> H:
        return catalog.find(kind, type_name)(self.session, self.report, Private(private))

    def decode(self, model: type[Model], value: pb.DynamicValue) -> Any:
        decoded = wire.decode(model, value)
        self.report.conceal(decoded)
        return decoded
