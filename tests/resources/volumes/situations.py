"""Volumes as a configuration, a state and Nomad would have them."""

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.plan import plan_block
from nomad_provider.lifecycle.state import with_defaults
from nomad_provider.resources.volumes.csi_rules import (
    CreatedRules,
    ExternalRules,
    LegacyRules,
    RegisteredRules,
)
from nomad_provider.resources.volumes.decide import (
    LiveVolume,
    VolumeDecision,
    decide_create,
    decide_update,
)
from nomad_provider.resources.volumes.host_rules import (
    CreatedHostRules,
    RegisteredHostRules,
)
from nomad_schemas.core import blank, fields
from nomad_schemas.volumes.csi import (
    CsiVolume,
    CsiVolumeRegistration,
    ExternalVolume,
    LegacyRegistration,
)
from nomad_schemas.volumes.csi_blocks import Capability
from nomad_schemas.volumes.host import HostCapability, HostVolume, HostVolumeRegistration

REFUSE = "refuse"
GIB = 2**30
NODE, OTHER_NODE = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "ab")
MODE = {"access_mode": "single-node-writer", "attachment_mode": "file-system"}
WRITER = Capability(**MODE)
READER = Capability(**MODE | {"access_mode": "single-node-reader-only"})
CLAIMED = {"WriteAllocs": {"1": None}, "Allocations": [{"JobID": "db"}]}
PINNED = {"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}

_CSI = {"volume_id": "v", "name": "v", "plugin_id": "p", "capability": [WRITER]}
_HOST = {"name": "v", "capability": [HostCapability(**MODE)]}
TYPES = {
    CsiVolume: (CreatedRules(), _CSI),
    ExternalVolume: (ExternalRules(), _CSI),
    CsiVolumeRegistration: (RegisteredRules(), _CSI | {"external_id": "disk"}),
    LegacyRegistration: (LegacyRules(), _CSI | {"external_id": "disk"}),
    HostVolume: (CreatedHostRules(), _HOST | {"plugin_id": "mkdir", "node_id": NODE}),
    HostVolumeRegistration: (RegisteredHostRules(), _HOST | {"node_id": NODE, "host_path": "/v"}),
}


def configured(model, **arguments):
    """As Terraform sends it: what is left out is null, whatever its default."""
    unset = {name: None for name, field in fields(model).items() if field.role != "block"}
    return blank(model, **unset | TYPES[model][1] | arguments)


def stored(model, **arguments):
    return with_defaults(configured(model, id="v", **arguments))


def in_nomad(**more):
    return {
        "ID": "v",
        "Name": "v",
        "Namespace": "default",
        "PluginID": "p",
        "ExternalID": "disk",
        "Capacity": 2 * GIB,
        "CapacityBytes": 2 * GIB,
        "RequestedCapacityMin": 2 * GIB,
        "AccessMode": "",
        "AttachmentMode": "",
        "Context": None,
        "RequestedCapabilities": [PINNED],
        "NodeID": NODE,
        "HostPath": "/v",
        **more,
    }


def edit(model, after, before=(), live=(), *, after_refresh=True, gone=False, **facts):
    """Return the decision on an update, with all of its warnings, and the planned volume."""
    rules, prior = TYPES[model][0], stored(model, **dict(before))
    config = configured(model, **after)
    change = Change(prior, config, plan_block(config, prior), after_refresh=after_refresh)
    notices = rules.keep_as_nomad_would(change)
    volume = None if gone else LiveVolume(in_nomad(**dict(live)), **facts)
    decision = _decided(decide_update, change, prior, rules, volume)
    return decision._replace(notices=(*notices, *decision.notices)), change.planned


def create(model, arguments, occupant=None, predecessor=None, states=()):
    config = configured(model, **arguments)
    change = Change(
        None, config, plan_block(config, None), predecessor=predecessor, after_refresh=True
    )
    return _decided(decide_create, change, TYPES[model][0], occupant, list(states))


def _decided(decide, *facts):
    try:
        return decide(*facts)
    except ProviderError as error:
        return VolumeDecision(REFUSE, notices=(error,))


def words(decision):
    return "\n".join(f"{notice.summary}: {notice.detail}" for notice in decision.notices)
