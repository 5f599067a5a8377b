"""One resource of each type, in two editions."""

from acceptance.reference.acl.objects import JWT_METHOD, RULES
from acceptance.support.jobspecs import env, idle
from acceptance.volume_safety.support import (
    READER,
    WRITER,
    csi_arguments,
    host_arguments,
    new_disk,
    write_csi,
)

_SCHEDULER = "/v1/operator/scheduler/configuration"
_CSI_MODES = 'access_mode = "single-node-writer"\nattachment_mode = "file-system"'
_JOB_PARTS = {
    "": {},
    "from Nomad 1.11.2": {},
    "that mounts a CSI volume": {
        "group": f'volume "data" {{\ntype = "csi"\nsource = "data"\n{_CSI_MODES}\n}}'
    },
    "that mounts a host volume": {"group": 'volume "data" {\ntype = "host"\nsource = "certs"\n}'},
    "that runs a CSI plugin": {"task": 'csi_plugin {\nid = "idle"\ntype = "node"\n}'},
}


class Samples:
    """They lie in `namespace`, beside a policy, an auth method and a volume of that name."""

    def __init__(self, nomad, csi_root, namespace):
        self.nomad, self.csi_root, self.namespace = nomad, csi_root, namespace
        method = {"Name": namespace, "Type": "JWT", "TokenLocality": "local", "MaxTokenTTL": "10m"}
        nomad.put("/v1/namespace", body={"Name": namespace})
        nomad.put("/v1/acl/policy/{}", namespace, body={"Name": namespace, "Rules": RULES})
        nomad.put(
            "/v1/acl/auth-method", body={**method, "Config": {"JWKSURL": "https://a.invalid"}}
        )
        write_csi(nomad, namespace, Namespace=namespace)
        self._scheduler = nomad.get(_SCHEDULER)["SchedulerConfig"]

    def remove(self):
        self.nomad.put(_SCHEDULER, body=self._scheduler)  # a destroy leaves these settings
        self.nomad.delete("/v1/volume/csi/{}/delete", self.namespace, namespace=self.namespace)
        self.nomad.delete("/v1/acl/auth-method/{}", self.namespace)
        self.nomad.delete("/v1/acl/policy/{}", self.namespace)

    def arguments(self, row, name, second):
        edition, here = "second" if second else "first", {"namespace": self.namespace}
        described = {"name": name, "description": edition}
        modes = {**here, "capability": [WRITER, READER] if second else WRITER}
        disk = self.csi_root / "volumes" / name
        match row.type_name.removeprefix("nomad_"):
            case "job":
                parts = _JOB_PARTS[row.situation]
                parts = {**parts, "task": f"{parts.get('task', '')}\n{env(edition)}"}
                return {"jobspec": idle(name, job=f'namespace = "{self.namespace}"', **parts)}
            case "csi_volume" | "external_volume":
                return csi_arguments(name, secrets={}, **modes)
            case "csi_volume_registration" | "volume":
                external_id = name if disk.exists() else new_disk(self.csi_root, name)
                return csi_arguments(name, external_id=external_id, secrets={}, **modes)
            case "csi_snapshot":
                return {**here, "volume_id": self.namespace, "name": name}
            case "dynamic_host_volume":
                return host_arguments(name, **modes)
            case "dynamic_host_volume_registration":
                place = {"node_id": self.nomad.node_id, "host_path": str(self.csi_root)}
                return {"name": name, **place, **modes}
            case "variable":
                return {**here, "path": f"config/{name}", "items": {"a": edition}}
            case "node_pool" | "namespace":
                return described
            case "node_meta":
                return {"node_id": self.nomad.node_id, "meta": {name: edition}}
            case "scheduler_config":
                return {"scheduler_algorithm": "binpack" if second else "spread"}
            case "acl_policy":
                return {**described, "rules_hcl": RULES}
            case "acl_role":
                return {**described, "policy": {"name": self.namespace}}
            case "acl_token":
                return {"name": edition, "type": "client", "policies": [self.namespace]}
            case "acl_auth_method":
                config = {"jwks_url": f"https://{edition}.invalid"}
                return {"name": name, **JWT_METHOD, "config": config}
            case "acl_binding_rule":
                rule = {"auth_method": self.namespace, "bind_type": "management"}
                return {**rule, "description": edition}
        raise NotImplementedError(row.type_name)


def import_id(type_name, state):
    if type_name == "nomad_node_meta":
        return f"{state['id']}/{','.join(state['meta'])}"
    if type_name == "nomad_csi_snapshot":
        return f"{state['plugin_id']}:{state['id']}"
    if type_name == "nomad_job" or "volume" in type_name:
        return f"{state['id']}@{state['namespace']}"
    return state["id"]
