"""CSI volumes to and from Nomad's JSON, where their declaration does not say how."""

from typing import Any

from nomad_provider.client import Json
from nomad_provider.resources._shared.documents import newer_fields
from nomad_schemas.core import UNKNOWN, fields, from_api, to_api
from nomad_schemas.core.model import block_model, build
from nomad_schemas.volumes.csi import CsiBase
from nomad_schemas.volumes.csi_blocks import Topologies, Topology

#: What Nomad takes at creation, and keeps when a later write leaves it out.
SET_ONCE = ("parameters", "snapshot_id", "clone_id", "topology_request")
# What Nomad reports of a volume's use and health, and the sizes that a registration lacks.
_NOT_SENT_BACK = (
    *("AccessMode", "AttachmentMode", "Allocations", "ReadAllocs", "WriteAllocs", "ReadClaims"),
    *("WriteClaims", "PastClaims", "CurrentReaders", "CurrentWriters", "Topologies", "Capacity"),
    *("RequestedCapacityMin", "RequestedCapacityMax", "ResourceExhausted", "Schedulable"),
    *("Provider", "ProviderVersion", "ControllerRequired", "ControllersHealthy"),
    *("ControllersExpected", "NodesHealthy", "NodesExpected"),
)


def flags_of(volume: CsiBase) -> Any:
    options = volume.mount_options
    return options if options is None or options is UNKNOWN else options.flags


def has_flags(live: Json) -> bool:
    return bool((live.get("MountOptions") or {}).get("MountFlags"))


def topology_to_api(request: Any) -> Json | None:
    places = {
        name.title(): [to_api(topology) for topology in group.topology]
        for name, group in (vars(request) if request else {}).items()
        if group and group.topology
    }
    return places or None


def as_in_nomad(model: type[CsiBase], live: Json, **others: Any) -> Any:
    """Return all that Nomad shows of a volume."""
    request_model = block_model(fields(model)["topology_request"])
    places = live.get("RequestedTopologies") or {}
    groups = {
        name: Topologies(topology=[from_api(Topology, place) for place in places[name.title()]])
        if places.get(name.title())
        else None
        for name in fields(request_model)
    }
    request = build(request_model, groups) if any(groups.values()) else None
    return from_api(model, live, topology_request=request, **others)


def request_body(plan: CsiBase, live: Json | None) -> Json:
    """Return a create or register request. Nomad clears much of what a second one leaves out."""
    # A top-level access mode is never sent: Nomad would take it for a claim, for good.
    body = to_api(plan)
    body["RequestedCapabilities"] = [to_api(capability) for capability in plan.capabilities]
    body["RequestedTopologies"] = topology_to_api(plan.topology_request)
    body["Secrets"] = fields(type(plan))["secrets"].type.to_api(plan.credentials or {})
    body["MountOptions"] = {
        **body.get("MountOptions", {}),
        "MountFlags": [flag for flag in flags_of(plan) or () if flag is not None] or None,
    }
    if live:
        unchangeable = ("ExternalID", "Parameters", "SnapshotID", "CloneID", "RequestedTopologies")
        body.update({key: live.get(key) for key in unchangeable})
        body["Context"] = body.get("Context") or live["Context"]
        body = newer_fields(live, type(plan), _NOT_SENT_BACK) | body
    return body
