"""A small configuration of every resource type, and how to see its object without the provider."""

import functools

from acceptance.reference.acl.objects import JWT_METHOD, RULES, SigningKey, new_jwt_method
from acceptance.support import witness
from acceptance.support.jobspecs import idle
from acceptance.volume_safety.support import (
    CSI,
    EXTERNAL,
    HOST,
    HOST_REGISTRATION,
    LEGACY,
    REGISTRATION,
    WRITER,
    csi_arguments,
    host_arguments,
    new_disk,
    write_csi,
)

ROLE, SNAPSHOT = "nomad_acl_role", "nomad_csi_snapshot"
OWNING_DATA = (CSI, EXTERNAL, HOST)
ENTERPRISE = ("nomad_quota_specification", "nomad_sentinel_policy")


@functools.cache
def public_key():
    return SigningKey().public_pem


class Cluster:
    """Makes what a sample refers to but does not manage."""

    def __init__(self, nomad, csi_root, folder):
        self.nomad, self.csi_root, self.folder = nomad, csi_root, folder

    def policy(self, name):
        self.nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": RULES})
        return name

    def auth_method(self, name):
        return new_jwt_method(self.nomad, name, JWTValidationPubKeys=[public_key()])

    def disk(self, name):
        return new_disk(self.csi_root, name)

    def volume(self, name):
        return write_csi(self.nomad, name)["ID"]

    def host_path(self, name):
        (self.folder / name).mkdir()
        return str(self.folder / name)


#: Each takes a name that nothing else has, and the cluster.
SAMPLES = {
    "nomad_acl_auth_method": lambda name, _: {
        "name": name,
        **JWT_METHOD,
        "config": {"jwt_validation_pub_keys": [public_key()]},
    },
    "nomad_acl_binding_rule": lambda name, cluster: {
        "auth_method": cluster.auth_method(name),
        "bind_type": "policy",
        "bind_name": name,
    },
    "nomad_acl_bootstrap": lambda _, cluster: {"secret_id_wo": cluster.nomad.token},
    "nomad_acl_policy": lambda name, _: {"name": name, "rules_hcl": RULES},
    ROLE: lambda name, cluster: {"name": name, "policy": {"name": cluster.policy(name)}},
    "nomad_acl_token": lambda name, cluster: {"type": "client", "policies": [cluster.policy(name)]},
    SNAPSHOT: lambda name, cluster: {"name": name, "volume_id": cluster.volume(name)},
    CSI: lambda name, _: csi_arguments(name),
    REGISTRATION: lambda name, cluster: csi_arguments(name, external_id=cluster.disk(name)),
    HOST: lambda name, _: host_arguments(name),
    HOST_REGISTRATION: lambda name, cluster: {
        "name": name,
        "node_id": cluster.nomad.node_id,
        "host_path": cluster.host_path(name),
        "capability": WRITER,
    },
    EXTERNAL: lambda name, _: csi_arguments(name),
    "nomad_job": lambda name, _: {"jobspec": idle(name)},
    "nomad_namespace": lambda name, _: {"name": name},
    "nomad_node_meta": lambda name, cluster: {
        "node_id": cluster.nomad.node_id,
        "meta": {name: "set"},
    },
    "nomad_node_pool": lambda name, _: {"name": name},
    "nomad_quota_specification": lambda name, _: {
        "name": name,
        "limits": {"region": "global", "region_limit": {"cpu": 100}},
    },
    "nomad_scheduler_config": lambda *_: {"scheduler_algorithm": "spread"},
    "nomad_sentinel_policy": lambda name, _: {
        "name": name,
        "scope": "submit-job",
        "enforcement_level": "advisory",
        "policy": "main = rule { true }",
    },
    "nomad_variable": lambda name, _: {"path": name, "items": {"key": "value"}},
    LEGACY: lambda name, cluster: csi_arguments(name, external_id=cluster.disk(name)),
}


def exists(cluster, type_name, state):
    """Tell whether Nomad has the object that a resource's attributes describe."""
    nomad = cluster.nomad
    match type_name:
        case "nomad_acl_bootstrap":
            return nomad.find("/v1/acl/token/{}", state["id"]) is not None
        case "nomad_csi_snapshot":
            return (cluster.csi_root / "snapshots" / state["id"]).is_dir()
        case "nomad_node_meta":
            return state["meta"].items() <= nomad.get("/v1/client/metadata")["Meta"].items()
        case "nomad_scheduler_config":
            settings = nomad.get("/v1/operator/scheduler/configuration")["SchedulerConfig"]
            return settings["SchedulerAlgorithm"] == state["scheduler_algorithm"]
    return not witness.is_gone(nomad, type_name, state)
