"""A job reduced to what it says. State holds digests of it, so the form must not change."""

from typing import Any

from nomad_provider.client import Json
from nomad_provider.jobspec.fields import FREE_FORM, KEYED_BLOCKS

_SCALING = {"CreateIndex", "ID", "ModifyIndex", "Namespace", "Target"}
SERVER_MADE = {
    "Job": {
        *("CreateIndex", "JobModifyIndex", "ModifyIndex", "SubmitTime", "Version", "VersionTag"),
        *("Stable", "Status", "StatusDescription", "Stop"),
        *("ConsulToken", "NomadTokenID", "VaultToken"),
    },
    "Scaling": _SCALING,
    "ScalingPolicies": _SCALING,
}
# These ask for something even when they are empty.
_MEANINGFUL_WHEN_EMPTY = {
    "Consul",
    "Mesh",
    "ParameterizedJob",
    "SidecarService",
    "TransparentProxy",
}
# For these, zero is not the same as unset.
_NULLABLE = {"ScalingPolicies": ("Enabled",), "Templates": ("Gid", "Uid"), "Wait": ("Max", "Min")}
# Versions of Nomad differ in whether they write these out.
_IMPLIED = {"Cluster": "default", "HostNetwork": "default"}


def pruned(job: Json) -> Json:
    """Return a copy with sorted keys, and without bookkeeping or fields that are unset."""
    return _block({**job, "Datacenters": sorted(set(job.get("Datacenters") or ["*"]))}, "Job")


def _block(block: Json, name: str) -> Json:
    if name == "Tasks" and (identity := block.get("Identity")):
        block = {**block, "Identity": {**identity, "Name": None, "Audience": None}}  # Nomad's own
    result, dropped = {}, SERVER_MADE.get(name, ())
    # Most fields are null and most others are scalars, and a plan prunes each job several times.
    for key in sorted([k for k, v in block.items() if v is not None and k not in dropped]):
        value = block[key]
        if type(value) in (dict, list):
            value = _field(value, key)
        elif value == _IMPLIED.get(key):
            continue
        if value or key in _MEANINGFUL_WHEN_EMPTY or key in _NULLABLE.get(name, ()):
            result[key] = value
    return result


def _field(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [_field(item, name) for item in value]
    if not isinstance(value, dict):
        return value
    if name in FREE_FORM:
        return _content(value)
    if name in KEYED_BLOCKS:
        return {key: _block(value[key] or {}, name) for key in sorted(value)}
    return _block(value, name)


def _content(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _content(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        return [_content(item) for item in value]
    # Nomad keeps these numbers as floats, and writes one as 1 or as 1.0.
    return float(value) if type(value) is int and value.bit_length() < 1000 else value
