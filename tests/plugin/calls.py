"""Protocol calls to the provider's service, in this process and with no cluster.

Values are as on the wire: a block is a list, and what is left out is null.
"""

import json

import msgpack

from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin.service import Service

UNKNOWN = msgpack.ExtType(0, b"\0")


def packed(value):
    return pb.DynamicValue(msgpack=msgpack.packb(value))


class Answer:
    """A reply. Its `value` is the state or the configuration that it carries."""

    def __init__(self, reply, field):
        self.reply = reply
        data = getattr(reply, field).msgpack if field else b""
        self.value = msgpack.unpackb(data) if data else None
        self.errors, self.warnings = (
            "\n".join(f"{d.summary}: {d.detail}" for d in reply.diagnostics if d.severity == kind)
            for kind in (pb.Diagnostic.ERROR, pb.Diagnostic.WARNING)
        )

    @property
    def replaced_by(self):
        return [path.steps[0].attribute_name for path in self.reply.requires_replace]


class Provider:
    """A provider block whose settings are not known yet, as before its cluster exists."""

    def __init__(self):
        self.service = Service()

    def call(self, method, field="", **request):
        messages = getattr(pb, method)
        data = self.service.call(method, messages.Request(**request).SerializeToString())
        return Answer(messages.Response.FromString(data), field)

    def validate(self, type_name, config, *, write_only=True):
        return self.call(
            "ValidateResourceConfig",
            type_name=type_name,
            config=packed(config),
            client_capabilities={"write_only_attributes_allowed": write_only},
        )

    def upgrade(self, type_name, stored, version=0):
        return self.call(
            "UpgradeResourceState",
            "upgraded_state",
            type_name=type_name,
            version=version,
            raw_state={"json": json.dumps(stored).encode() if stored else b""},
        )

    def move(self, source_type, type_name, stored, version=0):
        return self.call(
            "MoveResourceState",
            "target_state",
            source_type_name=source_type,
            source_schema_version=version,
            source_state={"json": json.dumps(stored).encode()},
            target_type_name=type_name,
        )

    def refresh(self, type_name, state):
        return self.call(
            "ReadResource", "new_state", type_name=type_name, current_state=packed(state)
        )

    def plan(self, type_name, prior, config, private=b"", *, refresh=True):
        if prior and refresh:
            self.refresh(type_name, prior)
        return self.call(
            "PlanResourceChange",
            "planned_state",
            type_name=type_name,
            prior_state=packed(prior),
            config=packed(config),
            prior_private=private,
        )

    def apply(self, type_name, prior, config):
        plan = self.plan(type_name, prior, config, refresh=False)
        assert not plan.errors
        return self.call(
            "ApplyResourceChange",
            "new_state",
            type_name=type_name,
            prior_state=packed(prior),
            planned_state=packed(plan.value),
            config=packed(config),
            planned_private=plan.reply.planned_private,
        )


def state_of(type_name, attributes):
    """Return a whole state, with defaults for the arguments that are not given."""
    return Provider().upgrade(type_name, attributes).value
