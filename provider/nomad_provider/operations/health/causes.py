"""Why allocations were not placed, or did not run, in words for the user."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from nomad_provider.client import Json, NomadError
from nomad_provider.diagnostics.masking import PLACEHOLDER
from nomad_provider.diagnostics.report import Notice
from nomad_provider.jobspec.walk import blocks
from nomad_provider.operations.address import Address
from nomad_provider.operations.health import judge, replacements, verdicts

_FAILURES = (
    "Driver Failure",
    "Setup Failure",
    "Failed Validation",
    "Failed Artifact Download",
    "Task hook failed",
)
#: These can follow a failure, so they count as the cause only if there was none.
_SYMPTOMS = ("Template", "Alloc Unhealthy")
# What Nomad says of a node once it has seen a constraint fail on a node of the same class.
_SEEN_BEFORE = "computed class ineligible"
_EVENTS_SHOWN = 3
_TASKS_SHOWN = 3
_CREDENTIALS = (
    r'(?<=://)(?:[^"\n\\]|\\.)*(?=@)',  # a URL's user and password, which may hold any character
    r'(?<![^\s"\'=])[\w.-]+:(?!//)[^\s"]+(?=@(?!sha256:))',  # the same without a scheme
    r'(?<=\S\?)[^\s"]+',  # its query, which may hold a token, a signature or a key
    r'(?:(?<=invalid port ")|(?<=invalid URL escape "))[^"]*',  # where Go stumbled in a password
)


def without_credentials(text: str) -> str:
    """Mask what a URL can hide. Any text that a task or its client has written needs this."""
    for pattern in _CREDENTIALS:
        text = re.sub(pattern, PLACEHOLDER, text)
    return text


def of_dry_run(address: Address, job: Json, groups: Collection[str]) -> list[str]:
    """Say which of these groups Nomad could not place in full, and why."""
    # A dry run stops at the canaries, or at the first batch, of a rolling update.
    at_once = {"MaxParallel": 0, "Canary": 0, "AutoPromote": False}
    whole = [
        {**g, "Update": (g.get("Update") or {}) | at_once} if g["Name"] in groups else g
        for g in job["TaskGroups"]
    ]
    failed = address.without_room({**job, "TaskGroups": whole})
    return of_placement(address, job, {name: failed[name] for name in groups if name in failed})


def of_failed_release(address: Address, job: Json, leaving: list[Json]) -> list[str]:
    """Say which groups would trade a healthy allocation for a version whose release has failed.

    A group that still has an allocation of that version is left out, since that is judged first.
    """
    if job["Stable"]:
        return []
    current, outdated = replacements.current_and_outdated(job, address.get("/allocations"))
    healthy = {allocation["ID"] for allocation in leaving if judge.nomads_verdict(allocation)}
    groups = {a["TaskGroup"] for a in outdated if a["ID"] in healthy}
    groups -= {allocation["TaskGroup"] for allocation in current}
    if groups and (deployment := verdicts.own_deployment(job, address.get("/deployments"))):
        # Nomad places the old version in place of unpromoted canaries, until it collects this.
        is_failed = deployment["Status"] == "failed"
        groups = groups.difference(verdicts.unpromoted(deployment)) if is_failed else set()
    return [
        f'Group "{name}" would get version {job["Version"]}, whose release has failed. Apply a '
        "healthy version first."
        for name in sorted(groups)
    ]


def of_placement(address: Address, job: Json, failed_groups: Json | None) -> list[str]:
    """Explain an evaluation's or a plan's `FailedTGAllocs`."""
    lines = []
    for name, metrics in sorted((failed_groups or {}).items()):
        constraints = metrics.get("ConstraintFiltered") or {}
        if list(constraints) == [_SEEN_BEFORE]:
            constraints = _constraints_of_a_copy(address, job, name) or constraints
        obstacles = "; ".join(_obstacles(metrics, constraints)) or "no node fits"
        lines.append(f'Group "{name}" cannot be placed: {_without_values(obstacles, job)}.')
    return lines


def _without_values(text: str, job: Json) -> str:
    """Nomad quotes a constraint in full, and its value may be sensitive. A version is not."""
    for name, block in blocks(job):
        if name == "Constraints" and block.get("RTarget") and block.get("Operand") != "semver":
            test = f"{block.get('LTarget') or ''} {block.get('Operand') or ''}"
            text = text.replace(f'"{test} {block["RTarget"]}"', f'"{test} ..."')
    return text


def _constraints_of_a_copy(address: Address, job: Json, group_name: str) -> Json | None:
    """An update's constraint fails unrecorded, on the running allocations. A new job has none."""
    group = next(group for group in job["TaskGroups"] if group["Name"] == group_name)
    alone = {**group, "Count": 1, "Scaling": None}
    copy = {**job, "ID": f"{address.id}-dry-run", "TaskGroups": [alone]}
    try:
        return address.without_room(copy).get(group_name, {}).get("ConstraintFiltered") or None
    except NomadError:
        return None


def _obstacles(metrics: Json, constraints: Json) -> Iterator[str]:
    if not metrics.get("NodesEvaluated"):
        yield "no eligible node is in the job's datacenters and node pool"
    for what, nodes in sorted(constraints.items()):
        if what != _SEEN_BEFORE:
            yield f'the constraint "{what}" filters out {_nodes(nodes)}'
    if _SEEN_BEFORE in constraints:
        yield f"constraints filter out {_nodes(constraints[_SEEN_BEFORE])} by class"
    for what, nodes in sorted((metrics.get("DimensionExhausted") or {}).items()):
        yield f"{what} is exhausted on {_nodes(nodes)}"
    for limit in metrics.get("QuotaExhausted") or ():
        yield f"the quota is used up ({limit})"


def _nodes(count: int) -> str:
    return f"{count} node{'s' * (count != 1)}"


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in sorted(names))


def of_deployment(deployment: Json) -> str:
    status = f"{deployment['Status']}: {deployment['StatusDescription']}"
    text = f"Deployment {deployment['ID']} is {status}"
    if deployment["Status"] != "running":
        return text
    reverts = any(group["AutoRevert"] for group in verdicts.groups_of(deployment).values())
    ending = "fails it and reverts the job" if reverts else "fails it"
    return f"{text}. It goes on in Nomad, which {ending} if it misses its progress_deadline."


def of_waiting_canaries(deployment: Json) -> Notice:
    groups = [verdicts.groups_of(deployment)[name] for name in verdicts.unpromoted(deployment)]
    healthy, wanted = (sum(g[key] for g in groups) for key in ("HealthyAllocs", "DesiredCanaries"))
    detail = (
        f"The old version still runs, and {healthy} of {wanted} canaries are healthy. Run "
        f"`nomad deployment promote {deployment['ID']}`, or set promote_canaries."
    )
    if ignored := verdicts.with_ignored_auto_promote(deployment):
        detail += f" Nomad ignores auto_promote in {quoted(ignored)}, as another group lacks it."
    return Notice(f'Job "{deployment["JobID"]}" has canaries that await promotion', detail)


def of_endings(allocations: Iterable[Json]) -> list[str]:
    """Describe the allocations that were cut short, and that nothing replaced."""
    lines = []
    for allocation in allocations:
        ended = allocation["ClientStatus"] in ("complete", "lost")
        if ended and not allocation.get("NextAllocation") and not verdicts.did_its_work(allocation):
            reason = allocation["DesiredDescription"] or allocation["ClientDescription"]
            lines.append(f"Allocation {allocation['ID'][:8]} was ended by Nomad: {reason}")
    return [without_credentials(line) for line in lines[:_TASKS_SHOWN]]


class TroubledTask(NamedTuple):
    allocation: Json
    name: str
    events: list[Json]
    cause: Json

    @property
    def has_run(self) -> bool:
        return any(event["Type"] in ("Started", "Terminated") for event in self.events)


def troubled_tasks(
    allocations: Iterable[Json], unhealthy: Collection[Json] = ()
) -> list[TroubledTask]:
    """Return the tasks that went wrong, each by its newest allocation.

    For the `unhealthy` ones the caller names the cause, which Nomad often gets wrong. If none of
    their tasks has failed, those that run are returned for the sake of their logs.
    """
    explained = {allocation["ID"] for allocation in unhealthy}
    troubled: dict[tuple[str, str], TroubledTask] = {}
    suspects: dict[tuple[str, str], TroubledTask] = {}
    for allocation in sorted(allocations, key=lambda a: -a["CreateIndex"]):
        is_explained = allocation["ID"] in explained
        for name, state in sorted((allocation.get("TaskStates") or {}).items()):
            key, events = (allocation["TaskGroup"], name), state.get("Events") or []
            events = [e for e in events if not (is_explained and e["Type"] == "Alloc Unhealthy")]
            if cause := _cause_among(events):
                troubled.setdefault(key, TroubledTask(allocation, name, events, cause))
            elif is_explained and (starts := [e for e in events if e["Type"] == "Started"]):
                suspects.setdefault(key, TroubledTask(allocation, name, starts[-1:], starts[-1]))
    return list((troubled or suspects).values())[:_TASKS_SHOWN]


def _cause_among(events: list[Json]) -> Json | None:
    failures = [event for before, event in pairwise([{}, *events]) if _is_failure(event, before)]
    causes = failures or [event for event in events if event["Type"] in _SYMPTOMS]
    return causes[-1] if causes else None


def _is_failure(event: Json, before: Json) -> bool:
    if event["Type"] == "Terminated":
        was_told_to_end = before.get("Type") in ("Killing", "Restart Signaled")
        return bool(event.get("ExitCode") or event.get("Signal")) and not was_told_to_end
    return event["Type"] in _FAILURES or judge.is_check_restart(event)


def of_task(task: TroubledTask) -> str:
    allocation, name, events, cause = task
    last = events[-_EVENTS_SHOWN:]
    ending = f", exit code {cause['ExitCode']}" if cause["Type"] == "Terminated" else ""
    lines = [
        f'Task "{name}" of group "{allocation["TaskGroup"]}" '
        f"(allocation {allocation['ID'][:8]}{ending}):",
        *(
            f"  {e['Type']}: {without_credentials(e['DisplayMessage'])}"
            for e in (last if cause in last else [cause, *last])
        ),
    ]
    return "\n".join(lines)
