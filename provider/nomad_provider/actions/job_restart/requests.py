"""Telling Nomad to restart a batch of allocations, or to replace it, and asking whether it can."""

from concurrent.futures import ThreadPoolExecutor

from nomad_provider.actions.job_restart.decide import Target
from nomad_provider.client import Deadline, Json, SuppressForbidden, SuppressSaying
from nomad_provider.operations.address import Address
from nomad_provider.operations.drain.decide import is_eligible
from nomad_provider.operations.health import causes, judge

# A client reports a task's events to the servers within this time.
_SECONDS_TO_REPORT = 2


def restart(address: Address, batch: list[Target], until: Deadline, *, by_task: bool) -> None:
    """Nomad answers only when the task has ended, so the requests go side by side."""
    # No name means all tasks that are running.
    calls = [(t, name) for t in batch if t.running for name in (t.running if by_task else [""])]
    with ThreadPoolExecutor(max(len(calls), 1)) as threads:
        list(threads.map(lambda call: _restart(address, until, *call), calls))


def _restart(address: Address, until: Deadline, target: Target, task: str) -> None:
    nomad, allocation_id = address.nomad, target.allocation["ID"]

    def landed() -> bool | None:
        for now in nomad.watch(
            "/v1/allocation/{}", allocation_id, until=Deadline(_SECONDS_TO_REPORT), **address.scope
        ):
            events = judge.events_of(now, task or target.running[0])
            if any(event["Time"] > target.last_event_time for event in events):
                return True
        return None

    # It may have just stopped or crashed, as the wait will see.
    with SuppressSaying("alloc that should not run", "Task not running"):
        nomad.put(
            "/v1/client/allocation/{}/restart",
            allocation_id,
            body={"TaskName": task},
            landed=landed,
            seconds=max(until.remaining, _SECONDS_TO_REPORT),
            **address.scope,
        )


def lack_of_room(address: Address, job: Json, allocations: list[Json]) -> list[str]:
    """Say why these allocations could not be placed again."""
    if job["Type"] != "service":
        nodes = {a["NodeName"] for a in on_closed_nodes(address, job, allocations)}
        return [f'Node "{name}" is ineligible.' for name in sorted(nodes)]
    if lines := causes.of_failed_release(address, job, allocations):
        return lines
    names = {allocation["TaskGroup"] for allocation in allocations}
    # A changed meta replaces every allocation, and Nomad counts the room that each one frees.
    change = {"Meta": {"dry_run": "restart"}}
    groups = [g | change if g["Name"] in names else g for g in job["TaskGroups"]]
    with SuppressForbidden():  # the first batch will show it
        return causes.of_dry_run(address, {**job, "TaskGroups": groups}, names)
    return []


def on_closed_nodes(address: Address, job: Json, allocations: list[Json]) -> list[Json]:
    """Return a system job's allocations whose node takes no work. They have no other to go to."""
    if job["Type"] != "system" or not allocations:
        return []
    with SuppressForbidden():  # the first batch will show it
        nodes = address.nomad.get("/v1/nodes", region=address.region)
        open_ids = {n["ID"] for n in nodes if n["Status"] == "ready" and is_eligible(n)}
        return [a for a in allocations if a["NodeID"] not in open_ids]
    return []


def replace(address: Address, job: Json, batch: list[Target], until: Deadline) -> None:
    ids = {target.allocation["ID"] for target in batch}
    for allocation_id in sorted(ids):
        address.nomad.put("/v1/allocation/{}/stop", allocation_id, **address.scope)
    if job["Type"] == "system":
        # Its scheduler places the replacement only in a later evaluation.
        for allocations in address.watch("/allocations", until):
            if not any(a["ID"] in ids and a["DesiredStatus"] == "run" for a in allocations):
                break
        address.evaluate(replace_failed=True)
