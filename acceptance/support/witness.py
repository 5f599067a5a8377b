"""Asking Nomad, without the provider, whether a destroyed object is really gone."""

from nomad_schemas.core import fields
from nomad_schemas.core.model import block_model

_CSI, _HOST = "/v1/volume/csi/{}", "/v1/volume/host/{}"
PATHS = {
    "nomad_acl_auth_method": "/v1/acl/auth-method/{}",
    "nomad_acl_binding_rule": "/v1/acl/binding-rule/{}",
    "nomad_acl_policy": "/v1/acl/policy/{}",
    "nomad_acl_role": "/v1/acl/role/{}",
    "nomad_acl_token": "/v1/acl/token/{}",
    "nomad_csi_volume": _CSI,
    "nomad_csi_volume_registration": _CSI,
    "nomad_dynamic_host_volume": _HOST,
    "nomad_dynamic_host_volume_registration": _HOST,
    "nomad_external_volume": _CSI,
    "nomad_job": "/v1/job/{}",
    "nomad_namespace": "/v1/namespace/{}",
    "nomad_node_pool": "/v1/node/pool/{}",
    "nomad_quota_specification": "/v1/quota/{}",
    "nomad_sentinel_policy": "/v1/sentinel/policy/{}",
    "nomad_variable": "/v1/var/{}",
    "nomad_volume": _CSI,
}
# Their destroy leaves no missing object to find. Their own tests say what it does instead.
NO_OBJECT = (
    "nomad_acl_bootstrap",
    "nomad_csi_snapshot",
    "nomad_job_dispatch",
    "nomad_node_drain",
    "nomad_node_meta",
    "nomad_scheduler_config",
)


def is_gone(agent, type_name, attributes):
    kept_on_purpose = attributes.get("deregister_on_destroy") is False or (
        type_name == "nomad_namespace" and attributes["id"] == "default"
    )
    if type_name in NO_OBJECT or kept_on_purpose:
        return True
    identifier = attributes.get("path") or attributes["id"]
    found = agent.find(
        PATHS[type_name], identifier.strip("/"), namespace=attributes.get("namespace")
    )
    return found is None or (type_name == "nomad_job" and found["Stop"])


def unmatched_keys(model, document):
    """Return the API names in a declaration that a real reply lacks, such as misspelt ones."""
    missing = []
    for field in fields(model).values():
        value = document
        for key in field.api_path:
            if value is not None and key not in value:
                missing.append(f"{model.__name__}.{field.name}")
            value = (value or {}).get(key)
        if field.api_path and field.type.holds_models and value:
            for item in filter(None, value if isinstance(value, list) else [value]):
                missing += unmatched_keys(block_model(field), item)
    return missing
