"""Questions about a job, whether parsed, stored or planned."""

from nomad_provider.client import Json
from nomad_provider.operations.health.verdicts import is_parameterized, is_template
from nomad_schemas.job import Job


def groups(job: Json) -> dict[str, Json]:
    return {group["Name"]: group for group in job.get("TaskGroups") or ()}


def tasks(group: Json) -> dict[str, Json]:
    return {task["Name"]: task for task in group.get("Tasks") or ()}


def counts(job: Json) -> dict[str, int | None]:
    return {name: group.get("Count") for name, group in groups(job).items()}


def datacenters(job: Json) -> list[str]:
    return list(dict.fromkeys(job.get("Datacenters") or ["*"]))


def autoscaled(job: Json) -> list[str]:
    """Name the groups whose count belongs to an autoscaler."""
    policies = {name: group.get("Scaling") for name, group in groups(job).items()}
    return [name for name, p in policies.items() if p and p.get("Enabled") is not False]


def kind(job: Json) -> str:
    """Spell out what Nomad refuses to change on an existing job: `periodic batch`."""
    periodic = "periodic " * (job.get("Periodic") is not None)
    return periodic + "parameterized " * is_parameterized(job) + (job.get("Type") or "service")


def is_batch(job: Json) -> bool:
    return kind(job) in ("batch", "sysbatch")


def has_ended(live: Json) -> bool:
    """Tell whether Nomad would collect the job. It keeps a dead service, as one scaled to zero."""
    finished = live["Status"] == "dead" and is_batch(live)
    return finished or bool(live["Stop"])


def waits(arguments: Job) -> bool:
    return not arguments.detach or arguments.run_once or arguments.promote_canaries


def secrets_version(job: Job) -> int | None:
    return job.hcl2.vars_wo_version if job.hcl2 else None


def has_secrets(job: Job) -> bool:
    return secrets_version(job) is not None


def variables_of(job: Job) -> dict[str, str]:
    given = (job.hcl2 and job.hcl2.vars) or {}
    return {name: value for name, value in given.items() if value is not None}


def csi_volumes(job: Json) -> set[str]:
    """Name the CSI volumes that the job's allocations mount."""
    if is_template(job) or job.get("Stop"):
        return set()
    return {
        f"{volume['Source']}[{index}]" if volume.get("PerAlloc") else volume["Source"]
        for group in groups(job).values()
        for volume in (group.get("Volumes") or {}).values()
        if volume.get("Type") == "csi"
        for index in range(1 if group.get("Count") is None else group["Count"])
    }
