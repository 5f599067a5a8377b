"""The least valid configuration of some types."""

CAPABILITY = [{"access_mode": "single-node-writer", "attachment_mode": "file-system"}]
NODE_ID = "0a1b2c3d-0000-4000-8000-000000000000"
_CSI = {"volume_id": "data", "name": "data", "plugin_id": "csi", "capability": CAPABILITY}

LEAST = {
    "acl_binding_rule": {"auth_method": "sso", "bind_type": "role", "bind_name": "dev"},
    "acl_policy": {"name": "dev", "rules_hcl": "node {}"},
    "acl_token": {"type": "client", "policies": ["dev"]},
    "csi_snapshot": {"volume_id": "data", "name": "nightly"},
    "csi_volume": _CSI,
    "dynamic_host_volume": {"name": "data", "plugin_id": "mkdir", "capability": CAPABILITY},
    "namespace": {"name": "team"},
    "node_meta": {"node_id": NODE_ID, "meta": {"rack.row": "1"}},
    "node_pool": {"name": "gpu"},
    "scheduler_config": {"scheduler_algorithm": "spread"},
    "variable": {"path": "app/db", "items": {"password": "hunter2"}},
    "volume": _CSI | {"external_id": "vol-1"},
}
