"""Whether a node's services fit on the other nodes, by Nomad's own dry run."""

from collections import Counter, defaultdict

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import causes

_TASK_SIZE = ("Name", "Driver", "Resources", "Lifecycle", "Constraints")


def lack_of_room(nomad: Nomad, node_id: str, staying: list[Json]) -> list[str]:
    """Say which of these allocations have nowhere to go, and why. The node is ineligible."""
    counts: dict[Address, Counter[str]] = defaultdict(Counter)
    for a in staying:
        if a["Job"]["Type"] == "service":
            counts[Address(nomad, a["JobID"], a["Namespace"])][a["TaskGroup"]] += 1
    lines: list[str] = []
    rivals: dict[tuple[str, ...], list[tuple[Address, Json]]] = defaultdict(list)
    for address, groups in counts.items():
        job = address.find()
        if job and not job["Stop"] and any(groups[g["Name"]] for g in job["TaskGroups"]):
            found = causes.of_failed_release(address, job, staying)
            found = found or _unplaced(address, kept_off(job, node_id), set(groups))
            lines += (f'Job "{address.id}": {line}' for line in found)
            rivals[job["NodePool"], *sorted(job["Datacenters"])].append((address, job))
    # Each job's dry run has the free room to itself.
    for jobs in () if lines else (each for each in rivals.values() if len(each) > 1):
        merged = together([(job, counts[address]) for address, job in jobs])
        names = {group["Name"] for group in merged["TaskGroups"]}
        found = _unplaced(jobs[0][0], merged, names)
        lines += (f"Each job fits alone, but not all together. {line}" for line in found)
    return lines


def kept_off(job: Json, node_id: str) -> Json:
    """Return a version of the job that has to leave the node, and changes nothing else."""
    elsewhere = {"LTarget": "${node.unique.id}", "Operand": "!=", "RTarget": node_id}
    return {**job, "Constraints": [*(job["Constraints"] or ()), elsewhere]}


def together(jobs: list[tuple[Json, Counter[str]]]) -> Json:
    """Return one new job that takes as much room as these numbers of the jobs' allocations."""
    groups = [
        {
            "Name": f"{job['Namespace']}.{job['ID']}.{group['Name']}",
            "Count": counts[group["Name"]],
            "Constraints": [
                constraint
                for constraint in (*(job["Constraints"] or ()), *(group["Constraints"] or ()))
                if not constraint["Operand"].startswith("distinct_")
            ],
            "EphemeralDisk": group["EphemeralDisk"],
            "Networks": group["Networks"],
            "Tasks": [{key: task[key] for key in _TASK_SIZE} for task in group["Tasks"]],
        }
        for job, counts in jobs
        for group in job["TaskGroups"]
        if counts[group["Name"]]
    ]
    place = {key: jobs[0][0][key] for key in ("Namespace", "NodePool", "Datacenters", "Priority")}
    return {"ID": "terraform-drain-dry-run", "Type": "service", **place, "TaskGroups": groups}


def _unplaced(address: Address, job: Json, groups: set[str]) -> list[str]:
    try:
        return causes.of_dry_run(address, job, groups)
    except NomadError as error:
        error.detail += (
            "\n\nA drain makes this dry run to see that the node's services have room elsewhere. "
            "To drain without it, first apply allow_loss = true."
        )
        raise
