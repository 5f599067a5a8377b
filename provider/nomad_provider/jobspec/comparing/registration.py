"""What Nomad does to a job as it stores it, so that this is not mistaken for somebody's edit.

What follows from the jobspec is added to the wanted job. What depends on the cluster's version or
settings is taken out of the stored one, if it looks like the server's work.
"""

import re
from contextlib import suppress

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.jobspec.comparing.prune import pruned
from nomad_provider.jobspec.comparing.services import (
    drop_connect_additions,
    match_connect,
    match_services,
)
from nomad_provider.jobspec.walk import (
    accept_stored,
    blocks,
    drop_added,
    pairs_by_name,
    pairs_by_position,
)

#: The constraints on `${attr.…}` that Nomad adds, by a field that the job must hold to get them.
_IMPLIED_CONSTRAINTS = {
    "Checks": r"nomad\.version} semver >= 1\.4\.0",
    "NUMA": r"nomad\.version} semver >= 1\.6\.3-dev|kernel\.name} = linux",
    "Networks": r"plugins\.cni\.version\.[\w-]+} semver >= (0\.4\.0|1\.4\.2)",
    "Partition": r"consul\.(.+\.)?partition} = .*",
    "Schedule": r"nomad\.version} semver >= 1\.8\.0-dev",
    "Secrets": r"plugins\.secrets\..+\.version} is_set ",
    "Services": r"consul\.(.+\.)?version} semver >= 1\.[78]\.0|nomad\.service_discovery} = true",
    "Tasks": r"os\.signals} set_contains .*|nomad\.version} semver >= 1\.7\.0-a",
    "TransparentProxy": r"nomad\.version} semver >= 1\.8\.0-dev",
    "Vault": r"vault\.(.+\.)?version} (semver|version) >= (0\.6\.1|1\.11\.0)",
}
# Newer versions parse these and then drop them.
_RETIRED = ("MaxClientDisconnect", "PreventRescheduleOnLost", "StopAfterClientDisconnect")
_KILL_TIMEOUT = 5 * 10**9


def comparable(nomad: Nomad, wanted_canonical: Json, stored: Json) -> tuple[Json, Json]:
    """Return copies of both jobs that are the same job, unless somebody changed one."""
    wanted, matched = side_by_side(wanted_canonical, stored)
    if wanted.get("Region", "global") == "global" or nomad.settings.config.region:
        wanted["Region"] = matched.get("Region")
    if "NodePool" not in wanted and "NodePool" in matched:
        wanted["NodePool"] = _default_pool(nomad, matched["Namespace"], matched["NodePool"])
    drop_ignored(wanted, stored)
    return wanted, matched


def side_by_side(wanted_canonical: Json, stored: Json) -> tuple[Json, Json]:
    """Do the part of `comparable` that needs no cluster, and keep what Nomad ignores."""
    wanted, stored = pruned(wanted_canonical), pruned(stored)
    _match_region(wanted, stored)
    _match_job(wanted, stored)
    implied = _implied_constraints(wanted)
    for group, stored_group in pairs_by_name(wanted, stored, "TaskGroups"):
        names = {"JOB": wanted.get("Name", ""), "TASKGROUP": group.get("Name", "")}
        _drop_implied_constraints(group, stored_group, implied)
        match_services(group, stored_group, names)
        match_connect(group, stored_group)
        for task, stored_task in pairs_by_name(group, stored_group, "Tasks"):
            _drop_implied_constraints(task, stored_task, implied)
            match_services(task, stored_task, names, task.get("Name", ""))
            _match_task(wanted, task, stored_task)
    return wanted, stored


def drop_ignored(wanted: Json, stored: Json) -> None:
    """Take from a pruned job the fields that the Nomad which stored the other one ignores."""
    known_keys: dict[str, set[str]] = {}
    for name, block in blocks(stored):
        known_keys.setdefault(name, set()).update(block)
    for name, block in blocks(wanted):
        for key in block.keys() - known_keys.get(name, block.keys()):
            del block[key]
    for group, stored_group in pairs_by_name(wanted, stored, "TaskGroups"):
        for key in _RETIRED:
            if not stored_group.get(key):
                group.pop(key, None)


def as_written(job: Json) -> Json:
    """Return a canonical job and the one stored from it in one form, without seeing both."""
    job = side_by_side(job, job)[0]
    job.pop("Region", None)  # unless the jobspec names one, it is the agent's
    job["NodePool"] = job.get("NodePool", "default")
    implied = _implied_constraints(job)
    for group in job.get("TaskGroups", ()):
        drop_connect_additions(job, group)
        for owner in (group, *group.get("Tasks", ())):
            _drop_implied_constraints({}, owner, implied)
            for service in owner.get("Services", ()):
                for key in ("Name", "ServiceName"):
                    service.get("Identity", {}).pop(key, None)
            for policy in owner.get("ScalingPolicies", ()):
                policy.setdefault("Enabled", True)
    return job


def _match_region(job: Json, stored: Json) -> None:
    """Each region stores a multiregion job with the values of its own `region` block."""
    for region in job.get("Multiregion", {}).get("Regions", ()):
        if region.get("Name") == stored.get("Region"):
            job["Region"] = region["Name"]
            job.update({key: region[key] for key in ("Datacenters", "NodePool") if key in region})
            job["Meta"] = job.get("Meta", {}) | region.get("Meta", {})
            for group in job.get("TaskGroups", ()):
                group.setdefault("Count", region.get("Count"))


def _match_job(job: Json, stored: Json) -> None:
    accept_stored(job, stored, "Priority")
    for inherited in ("Migrate", "Reschedule"):  # each group has its copy
        job.pop(inherited, None)
    job.update({key: stored.get(key) for key in ("ConsulNamespace", "Dispatched", "ParentID")})
    update = job.get("Update", {})
    kept = ("MaxParallel", "Stagger") if "MaxParallel" in update else ()
    job["Update"] = {key: update.get(key) for key in kept}
    job.get("ParameterizedJob", {}).setdefault("Payload", "optional")
    for link in job.get("UI", {}).get("Links", ()):
        link["Url"] = link.pop("URL", link.get("Url"))


def _implied_constraints(job: Json) -> str:
    features = {key for _, block in blocks(job) for key in block}
    return "|".join(rule for field, rule in _IMPLIED_CONSTRAINTS.items() if field in features)


def _default_pool(nomad: Nomad, namespace: str, likely: str) -> str:
    """In Nomad Enterprise a namespace can have a default pool of its own."""
    if likely != "default":
        with suppress(NomadError):
            pools = nomad.get("/v1/namespace/{}", namespace).get("NodePoolConfiguration") or {}
            return pools.get("Default") or "default"
    return "default"


def _drop_implied_constraints(owner: Json, stored: Json, implied: str) -> None:
    own = owner.get("Constraints", [])
    kept: list[Json] = []
    for constraint in stored.get("Constraints", ()):
        words = " ".join(constraint.get(key, "") for key in ("LTarget", "Operand", "RTarget"))
        is_own = kept.count(constraint) < own.count(constraint)
        if is_own or not re.fullmatch(rf"\$\{{attr\.(?:{implied})", words):
            kept.append(constraint)
    stored["Constraints"] = kept


def _match_task(job: Json, task: Json, stored: Json) -> None:
    task.setdefault("KillTimeout", _KILL_TIMEOUT)
    task.get("Resources", {}).pop("DiskMB", None)
    task.get("Vault", {}).setdefault("Namespace", job.get("VaultNamespace"))
    for policy, stored_policy in pairs_by_position(task, stored, "ScalingPolicies"):
        accept_stored(policy, stored_policy, "Enabled", "Max", "Type")
    for identity in list(task.get("Identities", ())):
        if identity.get("Name", "default") == "default":
            task["Identities"].remove(identity)
            task["Identity"] = identity
    for block in (task.get("Vault", {}), task.get("Identity", {}), *task.get("Identities", ())):
        block["ChangeSignal"] = block.get("ChangeSignal", "").upper()
    drop_added(task, stored, "Identities", "Name", lambda i: re.match("vault_|consul_", i["Name"]))
