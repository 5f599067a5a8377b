"""A cluster as people build one, with Nomad's own CLI and API, and with awkward names."""

import json
from pathlib import Path

from acceptance.reference.acl.objects import SigningKey, new_jwt_method, new_role
from acceptance.support.jobspecs import env, idle, jobspec
from tools.dev_agent import wait_for

SECRET = "hunter2-not-for-files"
#: Each of these would be syntax, or a path, if it were written as it is.
AWKWARD = 'Zoë says "${var.x}" %{ if y }\\ $${z} 日本語\t😀\n} # EOT'
FLAG = AWKWARD.replace("%", "")
META = {"for": AWKWARD, "clé": "é", "a.b": "", "${k}": "null", "owner": "ops"}
RULES = '# "${not.a.reference}" %{ é }\nnamespace "team" {\n\n  policy = "read"\n}\n'
TEMPLATE = """template {
  destination = "local/motd"
  data        = <<EOT
$${NOMAD_TASK_DIR} %%{ if } {{ env "NOMAD_JOB_ID" }} "Grüße" \\
EOT
}"""
WEB = "# Written by hand.\r\n" + idle("web", task=TEMPLATE)
ODD_JOB_IDS = ("9lives", "api.v2", "api/v2", "API_v2", "../../escape", '"${x}"%{y}', "日本語")
VARIABLE = {"top": 'variable "value" {\n  default = "unset"\n}', "task": env("${var.value}")}
VAR_FILE = '# For production.\nvalue = "from a file"\n'
_CAPABILITIES = [{"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}]
_VOLUMES = """
volume "csi" {
  type            = "csi"
  source          = "data"
  per_alloc       = true
  access_mode     = "single-node-writer"
  attachment_mode = "file-system"
}
volume "host" {
  type   = "host"
  source = "scratch"
}"""


def build(nomad):
    nomad.start_csi_plugin(wait=False)
    namespace = {"Name": "team", "Description": AWKWARD, "Meta": META}
    nomad.put("/v1/namespace", body=namespace | {"Capabilities": {"DisabledTaskDrivers": ["qemu"]}})
    nomad.put("/v1/namespace", body={"Name": "team-b"})
    nomad.put("/v1/node/pool/gpu", body={"Name": "gpu", "Description": "one\n  two\n"})
    variable = {"Items": {"password": SECRET, "motd": AWKWARD}}
    nomad.put("/v1/var/nomad/jobs/web", namespace="team", body=variable)
    _build_acl(nomad)
    _build_jobs(nomad)
    _build_volumes(nomad)
    wait_for(lambda: nomad.get("/v1/job/done")["Status"] == "dead", "the batch job")

    def host_volume_states():
        return {each["State"] for each in nomad.get("/v1/volumes", namespace="team", type="host")}

    wait_for(lambda: host_volume_states() == {"ready"}, "the last write to the host volumes")


def post(nomad, job):
    nomad.put("/v1/jobs", body={"Job": job})


def parsed(nomad, text, **variables):
    assignments = "".join(f"{name} = {json.dumps(value)}\n" for name, value in variables.items())
    return nomad.put("/v1/jobs/parse", body={"JobHCL": text, "Variables": assignments})


def _build_acl(nomad):
    policy = {"Name": "1-readers", "Rules": RULES, "JobACL": {"Namespace": "team", "JobID": "web"}}
    nomad.put("/v1/acl/policy/1-readers", body=policy)
    new_role(nomad, "ops", "1-readers")
    key = SigningKey()
    new_jwt_method(nomad, "ci", JWTValidationPubKeys=[key.public_pem], ClaimMappings={"a/b": "c"})
    oidc = {"OIDCDiscoveryURL": nomad.address, "OIDCClientID": "nomad", "OIDCClientSecret": SECRET}
    new_jwt_method(nomad, "sso", **oidc)
    for bind_type, bind_name in (("role", "ops"), ("policy", "${value.c}")):
        rule = {"AuthMethod": "ci", "BindType": bind_type, "BindName": bind_name}
        nomad.put("/v1/acl/binding-rule", body=rule | {"Selector": 'value.c == "x"'})


def _build_jobs(nomad):
    for namespace in ("default", "team"):
        nomad.cli("job", "run", "-detach", f"-namespace={namespace}", "-", input=WEB)
    for job_id in ODD_JOB_IDS:
        post(nomad, parsed(nomad, idle("odd")) | {"ID": job_id, "Name": "odd"})
    post(nomad, parsed(nomad, idle("posted", task=TEMPLATE, job="priority = 70")))
    nomad.run_job(idle("flagged", **VARIABLE), value=FLAG)
    nomad.run_job(idle("fragile", **VARIABLE), value="1+1 is 100%")
    var_file = Path(nomad.folder, "prod.vars")
    var_file.write_text(VAR_FILE)
    nomad.cli(
        "job", "run", "-detach", f"-var-file={var_file}", "-", input=idle("filed", **VARIABLE)
    )
    nomad.run_job(idle("scaled", job='node_pool = "gpu"', **VARIABLE), value="x")
    nomad.put("/v1/job/scaled/scale", body={"Count": 3, "Target": {"Group": "main"}})
    nomad.run_job(idle("stateful", job='namespace = "team"', group=_VOLUMES))
    nomad.run_job(idle("report", type="batch", job="parameterized {}"))
    nomad.put("/v1/job/report/dispatch", body={})
    nomad.run_job(idle("stopped"))
    nomad.delete("/v1/job/stopped")
    nomad.run_job(jobspec("done", type="batch", script="true"))


def _build_volumes(nomad):
    common = {"Namespace": "team", "RequestedCapabilities": _CAPABILITIES}
    made = common | {"Name": "scratch", "PluginID": "mkdir"}
    nomad.put("/v1/volume/host/create", namespace="team", body={"Volume": made})
    path = {"Name": "logs.d", "NodeID": nomad.node_id, "HostPath": str(nomad.folder)}
    volume = common | path | {"CapacityBytes": 1_234_567}
    nomad.put("/v1/volume/host/register", namespace="team", body={"Volume": volume})
    nomad.wait_for_csi_plugin("hostpath")
    volume = common | {
        "ID": "data[0]",
        "Name": "data0",
        "PluginID": "hostpath",
        "RequestedCapacityMin": 10 * 2**20,
        "Parameters": {"tier": "fast"},
        "Secrets": {"key": SECRET},
        "MountOptions": {"FSType": "ext4", "MountFlags": [f"password={SECRET}"]},
    }
    nomad.put("/v1/volume/csi/{}/create", "data[0]", namespace="team", body={"Volumes": [volume]})


def indexes(nomad):
    """Return the index of the last write to each object."""
    lists = [("volumes", "csi"), ("volumes", "host")]
    plain = "jobs namespaces node/pools vars acl/policies acl/roles acl/auth-methods acl/tokens"
    lists += [(path, None) for path in (*plain.split(), "acl/binding-rules")]
    return {
        (path, *map(stub.get, ("Namespace", "ID", "Name", "Path"))): (
            stub.get("JobModifyIndex") or stub["ModifyIndex"]
        )
        for path, kind in lists
        for stub in nomad.get(f"/v1/{path}", namespace="*", type=kind)
    }
