"""Models, identities, paths and diagnostics in the protocol's encoding."""

import json
from typing import Any

import msgpack

from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.lifecycle.handlers import Manager
from nomad_provider.lifecycle.resource_identity import identity_of, import_id_of
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_schemas.core import UNKNOWN, Model
from nomad_schemas.core.model import M, TooManyBlocksError, type_of

_UNKNOWN_ON_THE_WIRE = msgpack.ExtType(0, b"\0")
# An unknown value with hints is this extension, which holds a map. This key is for a prefix.
_REFINED, _PREFIX = 12, 2


def decode(model: type[M], value: pb.DynamicValue) -> Any:
    """Return a model, or None for a null object."""
    # Every extension is an unknown value; the refined ones only add hints.
    wire = msgpack.unpackb(value.msgpack, ext_hook=lambda *_: UNKNOWN) if value.msgpack else None
    try:
        return type_of(model).decode(wire)
    except TooManyBlocksError as error:
        raise ProviderError(f"Too many {error} blocks", "At most one is allowed.") from error


def prefixes(value: pb.DynamicValue) -> dict[str, str]:
    """Return the known beginning of each unknown string argument, as of `"app-${random}"`."""
    hints = {
        name: msgpack.unpackb(unknown.data, strict_map_key=False)
        for name, unknown in msgpack.unpackb(value.msgpack).items()
        if isinstance(unknown, msgpack.ExtType) and unknown.code == _REFINED
    }
    return {name: hint[_PREFIX] for name, hint in hints.items() if _PREFIX in hint}


def is_null(value: pb.DynamicValue) -> bool:
    return value.msgpack in (b"", msgpack.packb(None))


def encode(value: Model | None) -> pb.DynamicValue:
    wire = None if value is None else type_of(type(value)).encode(value)
    return pb.DynamicValue(msgpack=msgpack.packb(wire, default=_pack_unknown))


def _pack_unknown(value: object) -> msgpack.ExtType:
    if value is not UNKNOWN:
        raise TypeError(type(value))
    return _UNKNOWN_ON_THE_WIRE


def stored_attributes(state: pb.RawState) -> dict[str, Any]:
    if not state.json:
        raise ProviderError(
            "This state is in Terraform 0.11's format",
            "Run terraform refresh once with the Go provider and Terraform 0.12 or later.",
        )
    attributes: dict[str, Any] = json.loads(state.json)
    return attributes


def attribute_path(path: Path) -> pb.AttributePath:
    step = pb.AttributePath.Step
    return pb.AttributePath(
        steps=[
            step(attribute_name=s) if isinstance(s, str) else step(element_key_int=s) for s in path
        ]
    )


def diagnostics(report: Report) -> list[pb.Diagnostic]:
    return [
        pb.Diagnostic(
            severity=pb.Diagnostic.ERROR if d.is_error else pb.Diagnostic.WARNING,
            summary=d.summary,
            detail=d.detail,
            attribute=attribute_path(d.path) if d.path else None,
        )
        for d in report.diagnostics()
    ]


def put_identity(field: pb.ResourceIdentityData, handler: Manager[Any], model: Any) -> None:
    """Fill in a reply's identity, if the model has one. A CLI without identities ignores it."""
    if identity := identity_of(handler, model):
        field.identity_data.msgpack = msgpack.packb(identity)


def import_id(handler: Manager[Any], request: pb.ImportResourceState.Request) -> str:
    packed = request.identity.identity_data.msgpack
    identity = msgpack.unpackb(packed) if packed else None
    return request.id if identity is None else import_id_of(handler, identity)
