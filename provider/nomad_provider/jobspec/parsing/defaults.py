"""The canonical form of a JSON job, which no endpoint gives.

The values come from the cluster, which is asked to fill in a job of empty blocks. Only the rules
by which one field follows from another are written here.
"""

import copy
import posixpath
from typing import Any, NamedTuple

from nomad_provider.client import Json, Nomad
from nomad_provider.jobspec.fields import FREE_FORM
from nomad_provider.jobspec.hcl.syntax import quoted
from nomad_provider.jobspec.parsing.parser_api import parse_hcl
from nomad_provider.jobspec.walk import copied

_PLACEMENT = "affinity {}\n spread {}"
_SERVICE = """service {
  check {
    check_restart {}
  }
  connect {
    sidecar_task {}
    gateway {
      proxy {}
      ingress {
        listener {}
      }
    }
  }
}"""
_EMPTY_BLOCKS = f"""{_PLACEMENT}
periodic {{}}
multiregion {{
  region "" {{}}
}}
group "" {{
  {_PLACEMENT}
  {_SERVICE}
  update {{}}
  scaling {{ max = 0 }}
  task "" {{
    {_SERVICE}
    affinity {{}}
    artifact {{}}
    csi_plugin {{}}
    vault {{}}
    volume_mount {{}}
    resources {{
      device "" {{
        affinity {{}}
      }}
    }}
    template {{
      change_script {{}}
    }}
  }}
}}"""
# Blocks that the empty job cannot hold, since older versions refuse them: empty, then filled.
_NEWER_BLOCKS: dict[str, tuple[Json, Json]] = {
    "Consul": ({"Cluster": ""}, {"Cluster": "default"}),
    "Disconnect": ({}, {"Replace": True, "Reconcile": "best_score"}),
    "NUMA": ({"Affinity": ""}, {"Affinity": "none"}),
    "Weights": ({"Passing": 0, "Warning": 0}, {"Passing": 1, "Warning": 1}),
}


class Defaults(NamedTuple):
    """A job of empty blocks, before and after Nomad has filled it in."""

    empty: Json
    filled: Json


def fetch_defaults(nomad: Nomad, job_type: str) -> Defaults:
    skeleton = f'job "" {{\ntype = {quoted(job_type)}\n{_EMPTY_BLOCKS}\n}}'
    return Defaults(parse_hcl(nomad, skeleton), parse_hcl(nomad, skeleton, canonicalize=True))


def with_defaults(job: Json, defaults: Defaults) -> Json:
    empty, filled = defaults
    job = copied(job)
    if job.get("Name") is None:
        job["Name"] = job["ID"]
    if job.get("Update") is not None:
        _default(job["Update"], **filled["TaskGroups"][0]["Update"])
    _default(job, Update=copy.copy(filled["Update"]))
    for group in job.get("TaskGroups") or ():
        _derive_group(job, group)
        for task in group.get("Tasks") or ():
            _derive_task(job, group, task)
    _fill(job, empty, filled)
    return job


def _fill(block: Json, empty: Json, filled: Json) -> None:
    """Do to a block what Nomad did to turn `empty` into `filled`."""
    for key in block.keys() | filled.keys():
        value, before, after = block.get(key), empty.get(key), filled.get(key)
        if isinstance(value, list) and after and isinstance(after, list):
            for item in value:
                _fill(item, empty[key][0], after[0])
        elif isinstance(value, dict) and key not in FREE_FORM:
            _fill(value, *_NEWER_BLOCKS.get(key, (before or {}, after or {})))
        elif isinstance(before, dict | list):
            continue  # a block that is there only if it is asked for
        elif value is None or value == before:
            block[key] = copied(after) if isinstance(after, dict | list) else after


def _default(block: Json, **values: Any) -> None:
    block.update({key: value for key, value in values.items() if block.get(key) is None})


def _inherit(block: Json, key: str, inherited: Json | None) -> None:
    if inherited is not None:
        block[key] = block.get(key) or {}
        _default(block[key], **inherited)


def _derive_group(job: Json, group: Json) -> None:
    scaling = group.get("Scaling") or {}
    _default(group, Count=1 if scaling.get("Min") is None else scaling["Min"])
    _default(scaling, Min=group["Count"])
    _inherit(group, "Update", job.get("Update"))
    _inherit(group, "Migrate", job.get("Migrate"))
    _inherit(group, "ReschedulePolicy", job.get("Reschedule"))
    if (consul := group.get("Consul")) is not None:
        consul["Namespace"] = consul.get("Namespace") or job.get("ConsulNamespace")
    _derive_services(group, f"{job['Name']}-{group.get('Name')}")


def _derive_task(job: Json, group: Json, task: Json) -> None:
    _inherit(task, "RestartPolicy", group.get("RestartPolicy"))
    _derive_resources(task)
    _derive_services(task, f"{job['Name']}-{group.get('Name')}-{task.get('Name')}")
    for artifact in task.get("Artifacts") or ():
        if artifact.get("GetterMode") == "file":
            name = posixpath.basename((artifact.get("GetterSource") or "").rstrip("/"))
            _default(artifact, RelativeDest=f"local/{name}")
    for template in task.get("Templates") or ():
        _default(template, ChangeSignal="SIGHUP" if template.get("ChangeMode") == "signal" else "")
        template["ChangeSignal"] = template["ChangeSignal"].upper()


def _derive_resources(task: Json) -> None:
    task["Resources"] = resources = task.get("Resources") or {}
    if resources.get("Cores") is not None:
        _default(resources, CPU=0)


def _derive_services(owner: Json, default_name: str) -> None:
    for service in owner.get("Services") or ():
        service["Name"] = service.get("Name") or default_name
        if (sidecar := (service.get("Connect") or {}).get("SidecarTask")) is not None:
            _derive_resources(sidecar)
        for check in service.get("Checks") or ():
            check["OnUpdate"] = check.get("OnUpdate") or service.get("OnUpdate")
            if (restart := service.get("CheckRestart")) is not None:
                own = (check.get("CheckRestart") or {}).items()
                check["CheckRestart"] = {k: v for k, v in own if v or k == "Grace"}
                _inherit(check, "CheckRestart", restart)
