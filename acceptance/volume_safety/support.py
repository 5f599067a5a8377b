"""Volumes as the tests see them: through Nomad and the plugin's own files."""

import json

from acceptance.support.resource import ResourceHandle
from tools.dev_agent import HERE, wait_for

CSI, REGISTRATION = "nomad_csi_volume", "nomad_csi_volume_registration"
EXTERNAL, LEGACY = "nomad_external_volume", "nomad_volume"
HOST, HOST_REGISTRATION = "nomad_dynamic_host_volume", "nomad_dynamic_host_volume_registration"
CSI_PATH, HOST_PATH = "/v1/volume/csi/{}", "/v1/volume/host/{}"
WRITER = {"access_mode": "single-node-writer", "attachment_mode": "file-system"}
READER = {"access_mode": "single-node-reader-only", "attachment_mode": "file-system"}
API_WRITER = {"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}
#: The test plugin refuses to mount a volume whose context lacks this.
CONTEXT = {"node_attach_driver": "hostpath"}
GIB = 2**30


def csi_arguments(name, **more):
    return {"volume_id": name, "name": name, "plugin_id": "hostpath", "capability": WRITER, **more}


def host_arguments(name, **more):
    return {"name": name, "plugin_id": "mkdir", "capability": WRITER, **more}


def handle(terraform, type_name, arguments, label="this"):
    """Like `terraform.resource`, for arguments that include `name`."""
    return ResourceHandle(terraform, type_name, label, arguments)


def rack(name, kind="required"):
    return {kind: {"topology": {"segments": {"rack": name}}}}


def write_csi(nomad, name, path=f"{CSI_PATH}/create", **fields):
    """Create or register a volume without the provider, and return it."""
    volume = {
        "ID": name,
        "Name": name,
        "PluginID": "hostpath",
        "RequestedCapabilities": [API_WRITER],
        **fields,
    }
    nomad.put(path, name, body={"Volumes": [volume]})
    return nomad.get(CSI_PATH, name, namespace=fields.get("Namespace"))


def new_disk(csi_root, name):
    """Make storage that a registration can point at, and return its external ID."""
    (csi_root / "volumes" / name).mkdir(parents=True)
    return name


def plant(folder):
    """Put a file in a volume, and return it."""
    file = folder / "precious"
    file.write_text("data")
    return file


def plant_in(csi_root, volume):
    return plant(csi_root / "volumes" / volume["ExternalID"])


def plugin_calls(csi_root, method, external_id):
    calls = map(json.loads, (csi_root / "calls.jsonl").read_text().splitlines())
    return [
        call["request"]
        for call in calls
        if call["method"] == method and call["request"].get("volume_id") == external_id
    ]


def sent(proxy, volume_id):
    """Return what was written to a CSI volume, secrets and mount flags included."""
    requests = proxy.seen(f"PUT /v1/volume/csi/{volume_id}(/create)?")
    return [json.loads(request.body)["Volumes"][0] for request in requests]


def taint(terraform, *addresses):
    """Do what `terraform taint` does, without the second that it takes."""
    state = terraform.stored()
    for resource in state["resources"]:
        if f"{resource['type']}.{resource['name']}" in addresses:
            resource["instances"][0]["status"] = "tainted"
    terraform.state_file.write_text(json.dumps(state))


def claim(nomad, volume_id, *, seconds_to_stop=0):
    """Run a job that holds a CSI volume, and return the job's ID."""
    jobspec = (HERE / "claim.nomad.hcl").read_text()
    if seconds_to_stop:
        slow = f'task "hold" {{\n shutdown_delay = "{seconds_to_stop}s"'
        jobspec = jobspec.replace('task "hold" {', slow)
    nomad.run_job(jobspec, volume=volume_id)
    return _running(nomad, f"claim-{volume_id}")


def use_host_volume(nomad, name):
    """Run a job that holds a host volume, and return the job's ID."""
    nomad.run_job(f"""
        job "use-{name}" {{
          group "use" {{
            volume "data" {{
              type   = "host"
              source = "{name}"
            }}
            task "hold" {{
              driver = "raw_exec"
              config {{
                command = "/bin/sleep"
                args    = ["3600"]
              }}
            }}
          }}
        }}""")
    return _running(nomad, f"use-{name}")


def _running(nomad, job_id):
    def running():
        return any(a["ClientStatus"] == "running" for a in nomad.live_allocations(job_id))

    wait_for(running, f"the job {job_id}")
    return job_id


def failures(run):
    """Return a run's errors by the address of their resource."""
    found = (event["diagnostic"] for event in run.events if event.get("type") == "diagnostic")
    return {
        d.get("address"): f"{d['summary']}: {d['detail']}"
        for d in found
        if d["severity"] == "error"
    }
