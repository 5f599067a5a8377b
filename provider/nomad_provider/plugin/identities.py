"""Resource identities in the protocol's encoding."""

from typing import Any

import msgpack

from nomad_provider.lifecycle.handlers import Manager
from nomad_provider.lifecycle.resource_identity import identity_of, import_id_of
from nomad_provider.plugin import protocol_pb2 as pb


def put(field: pb.ResourceIdentityData, handler: Manager[Any], model: Any) -> None:
    """Fill in a reply's identity, if the model has one. A CLI without identities ignores it."""
    if identity := identity_of(handler, model):
        field.identity_data.msgpack = msgpack.packb(identity)


def import_id(handler: Manager[Any], request: pb.ImportResourceState.Request) -> str:
    packed = request.identity.identity_data.msgpack
    identity = msgpack.unpackb(packed) if packed else None
    return request.id if identity is None else import_id_of(handler, identity)
