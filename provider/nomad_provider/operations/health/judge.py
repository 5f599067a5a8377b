"""Whether an allocation is healthy by its job's own definition, and if not, why.

Deployments, restarts, promotions and drains all end with this question. The answer fails closed:
what has not been seen is not healthy yet. There are three kinds of evidence.

- The servers' record of the allocation. Its client writes it when a task changes, with the last
  10 events of each task. If the node goes silent, it says "running" until heartbeats are missed.
- The client's answer to a request for its checks. Only this shows that the record is current.
  Each result is renewed at the check's interval, outlives a restart, and is dropped at a stop.
- Nomad's verdict, which is the only sign of Consul's checks. The client gives it once: by the
  `update` block in a deployment, and otherwise by the `migrate` block. Neither a restart nor a
  crash nor a silent node changes it.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from nomad_provider.client import Json
from nomad_provider.operations.health import verdicts
from nomad_provider.operations.health.verdicts import Outcome

_NANOSECONDS = 1e9
# A task that crashes as it starts needs a moment to be reported, whatever the job allows.
_LEAST_HEALTHY_SECONDS = 1
_DEFAULT_DEADLINE_SECONDS = 300
# What Nomad judges a system job by outside a deployment, since it cannot have a migrate block.
_DEFAULT_MIGRATE = {"MinHealthyTime": 10 * _NANOSECONDS}

_NO_CONSUL_REPORT = "Nomad has not reported that its Consul checks pass"
SILENT = "its node does not answer"
MIGRATE_IGNORES_CHECKS = (
    "Nomad reports on Consul's checks only if the group's migrate block has "
    'health_check = "checks"'
)


class Terms(NamedTuple):
    """What an operation asks of an allocation."""

    #: The group's block that defines health.
    block: Literal["Update", "Migrate"] = "Update"
    #: Whether the allocation may crash and try again until its `healthy_deadline`.
    forgives_crashes: bool = True
    #: For a restart in place: the time of the last task event before it, by the client's clock.
    restarted_after: int = 0
    #: For a restart in place: the tasks that have to start again.
    restarted_tasks: Collection[str] = ()
    #: Added to `min_healthy_time`.
    extra_seconds: float = 0
    #: Nomad's verdicts up to this index were given in a deployment.
    deployment_index: int = 0
    #: For a caller that knows that Nomad gives no verdict, and that has dealt with that.
    ignores_consul: bool = False


class Finding(NamedTuple):
    outcome: Outcome = Outcome.WAITING
    #: Why it is not healthy. It completes "Allocation 1234abcd is not healthy: ...".
    cause: str = ""
    #: By the caller's clock: since when it has been trying, and since when nothing has been wrong.
    trying_since: float | None = None
    well_since: float | None = None
    #: When a task last started, by the client's clock.
    started: int = 0
    #: The check that failed when results were last seen. It only ever explains a failure.
    failing_check: str = ""


class Definition(NamedTuple):
    """What a group's `update` or `migrate` block calls healthy."""

    healthy_seconds: float
    deadline_seconds: float
    nomad_checks: int
    has_consul_checks: bool


def group_of(job: Json, allocation: Json) -> Json:
    group: Json = next(g for g in job["TaskGroups"] if g["Name"] == allocation["TaskGroup"])
    return group


def definition_in(group: Json, terms: Terms) -> Definition:
    block = group.get(terms.block) or {}
    services = [s for holder in (group, *group["Tasks"]) for s in holder.get("Services") or ()]
    counted = services if block.get("HealthCheck", "checks") == "checks" else []
    checks = [(s["Provider"], check["Name"]) for s in counted for check in s["Checks"] or ()]
    healthy = max(block.get("MinHealthyTime", 0) / _NANOSECONDS, _LEAST_HEALTHY_SECONDS)
    deadline = block.get("HealthyDeadline", 0) / _NANOSECONDS or _DEFAULT_DEADLINE_SECONDS
    return Definition(
        healthy + terms.extra_seconds,
        deadline + terms.extra_seconds,
        # Nomad may keep one result for two checks of the same name.
        nomad_checks=len({name for provider, name in checks if provider == "nomad"}),
        has_consul_checks=any(provider != "nomad" for provider, _ in checks),
    )


def judge(
    job: Json,
    allocation: Json,
    checks: list[Json] | None,
    terms: Terms,
    before: Finding,
    now: float,
) -> Finding:
    """Judge one look at an allocation, given the finding of the look before.

    `checks` is what its client has just answered, or None if it has not.
    Our clock is never compared with a client's, since the two may differ.
    """
    group = group_of(job, allocation)
    definition = definition_in(group, terms)
    if is_batch(job) and verdicts.did_its_work(allocation):
        return Finding(Outcome.SUCCEEDED)
    failing = _failing_check(checks, before.failing_check) if checks else before.failing_check
    if cause := _fatal_fault(job, group, allocation, terms):
        return Finding(Outcome.FAILED, failing or cause)

    started = _last_start(allocation)
    cause = _task_fault(job, group, allocation, terms)
    cause = cause or _check_fault(definition, checks, failing, started)
    # Nomad never judges a batch job.
    if definition.has_consul_checks and not (terms.ignores_consul or is_batch(job)):
        is_live = verdicts.is_live(allocation)  # otherwise a replacement may do better
        if is_live and (lasting := _lasting_consul_fault(group, allocation, terms)):
            return Finding(Outcome.FAILED, lasting)
        if not nomads_verdict(allocation):
            cause = cause or _NO_CONSUL_REPORT

    # Waiting for the previous allocation and copying its disk do not count, as in Nomad.
    trying_since = _first(before.trying_since, now) if has_begun(allocation) else None
    if cause:
        is_late = now - _first(trying_since, now) > definition.deadline_seconds
        outcome = Outcome.FAILED if is_late else Outcome.WAITING
        return Finding(outcome, cause, trying_since, failing_check=failing)

    well_since = _first(before.well_since if started == before.started else None, now)
    has_lasted = now - well_since >= definition.healthy_seconds
    if has_lasted or _nomad_saw_it_last(group, allocation, terms):
        return Finding(Outcome.SUCCEEDED, "", None, well_since, started)
    cause = f"it has not yet run for {definition.healthy_seconds:g} s"
    return Finding(Outcome.WAITING, cause, trying_since, well_since, started)


def has_recent_verdict(allocation: Json, index: int) -> bool:
    """Tell whether Nomad has found it healthy since an index, and since its tasks last started."""
    return bool(
        nomads_verdict(allocation)
        and allocation["DeploymentStatus"]["ModifyIndex"] > index
        and _verdict_time(allocation) >= _last_start(allocation)
    )


def migrate_counts_checks(group: Json) -> bool:
    return bool((group.get("Migrate") or {}).get("HealthCheck", "checks") == "checks")


def was_unhealthy(allocation: Json, checks: list[Json] | None) -> bool:
    """Tell whether an allocation is surely unhealthy, rather than still starting."""
    verdict = nomads_verdict(allocation)
    return verdict is False or (verdict is True and is_down(allocation, checks))


def is_down(allocation: Json, checks: list[Json] | None) -> bool:
    return allocation["ClientStatus"] != "running" or bool(_failing_check(checks))


def is_batch(job: Json) -> bool:
    return job["Type"] in ("batch", "sysbatch")


def nomads_verdict(allocation: Json) -> bool | None:
    verdict: bool | None = (allocation.get("DeploymentStatus") or {}).get("Healthy")
    return verdict


def has_verdicts(allocations: list[Json]) -> bool:
    return any(nomads_verdict(allocation) is not None for allocation in allocations)


def has_begun(allocation: Json) -> bool:
    """Tell whether its tasks are being set up. By then it has copied the previous one's disk."""
    return any(event["Type"] != "Received" for event in events_of(allocation))


def events_of(allocation: Json, task: str = "") -> list[Json]:
    states = (allocation["TaskStates"] or {}).items()
    return [e for name, state in states if task in ("", name) for e in state["Events"] or ()]


def is_check_restart(event: Json) -> bool:
    reason = event.get("RestartReason", "")
    return bool(event["Type"] == "Restart Signaled" and reason.startswith("healthcheck:"))


def _first(since: float | None, now: float) -> float:
    return now if since is None else since


def _last_start(allocation: Json) -> int:
    return max((e["Time"] for e in events_of(allocation) if e["Type"] == "Started"), default=0)


def _verdict_time(allocation: Json) -> float:
    given = datetime.fromisoformat(allocation["DeploymentStatus"]["Timestamp"])
    return given.timestamp() * _NANOSECONDS


def _was_judged_in_deployment(allocation: Json, terms: Terms) -> bool:
    return bool(allocation["DeploymentStatus"]["ModifyIndex"] <= terms.deployment_index)


def _nomad_saw_it_last(group: Json, allocation: Json, terms: Terms) -> bool:
    """Tell whether Nomad's verdict shows that these tasks have been well for long enough."""
    if terms.restarted_after or terms.extra_seconds or not has_recent_verdict(allocation, 0):
        return False
    if _was_judged_in_deployment(allocation, terms) or terms.block == "Migrate":
        return True
    wanted = (group.get("Update") or {}).get("MinHealthyTime", 0)
    watched = (group.get("Migrate") or _DEFAULT_MIGRATE)["MinHealthyTime"]
    return migrate_counts_checks(group) and bool(watched >= wanted)


def _lasting_consul_fault(group: Json, allocation: Json, terms: Terms) -> str:
    """Say why Consul's checks will never be seen to pass, given that Nomad judges only once."""
    verdict = nomads_verdict(allocation)
    if terms.restarted_after:
        return "Nomad does not report on Consul's checks after a restart in place"
    if verdict is None:
        return ""
    if not verdict:
        return "" if terms.forgives_crashes else _NO_CONSUL_REPORT
    if not (_was_judged_in_deployment(allocation, terms) or migrate_counts_checks(group)):
        return MIGRATE_IGNORES_CHECKS
    if crash := _crash_since(allocation, allocation["TaskStates"] or (), _verdict_time(allocation)):
        return f"{crash} since Nomad reported on its Consul checks"
    return ""


def _fatal_fault(job: Json, group: Json, allocation: Json, terms: Terms) -> str:
    status = allocation["ClientStatus"]
    if status in ("failed", "lost", "complete"):
        goes_on = terms.forgives_crashes and _will_be_replaced(job, group, allocation)
        return "" if goes_on else f"its status is {status}"
    if terms.forgives_crashes:
        return ""
    tasks = terms.restarted_tasks or allocation["TaskStates"] or ()
    return _crash_since(allocation, tasks, terms.restarted_after)


def _will_be_replaced(job: Json, group: Json, allocation: Json) -> bool:
    if allocation["ClientStatus"] != "failed":
        return bool(job["Type"] == "service")
    policy = group.get("ReschedulePolicy") or {}
    tries = (allocation.get("RescheduleTracker") or {}).get("Events") or ()
    return bool(policy.get("Unlimited") or policy.get("Attempts", 0) > len(tries))


def _events_since(allocation: Json, task: str, time: float) -> list[Json]:
    return [event for event in events_of(allocation, task) if event["Time"] > time]


def _crash_since(allocation: Json, tasks: Collection[str], time: float) -> str:
    for task in tasks:
        if crash := _crash_among(_events_since(allocation, task, time)):
            return f'task "{task}" {crash}'
    return ""


def _crash_among(events: list[Json]) -> str:
    """Find a restart that nobody asked for. A template may ask for one, as we do."""
    asked = False
    for event in events:
        if is_check_restart(event):
            return f"was restarted by check_restart ({event['RestartReason']})"
        if event["Type"] == "Restarting" and not asked:
            return "has crashed"
        asked = event["Type"] == "Restart Signaled" or (asked and event["Type"] != "Restarting")
    return ""


def _task_fault(job: Json, group: Json, allocation: Json, terms: Terms) -> str:
    if allocation["ClientStatus"] not in ("pending", "running"):
        return f"its status is {allocation['ClientStatus']}"
    for task in group["Tasks"]:
        name, lifecycle = task["Name"], task.get("Lifecycle") or {}
        if lifecycle.get("Hook") == "poststop":
            continue
        state = (allocation["TaskStates"] or {}).get(name) or {"State": "pending"}
        may_end = is_batch(job) or (lifecycle and not lifecycle["Sidecar"])
        has_ended_well = state["State"] == "dead" and not state.get("Failed")
        if state["State"] != "running" and not (may_end and has_ended_well):
            return f'task "{name}" is not running'
        events = _events_since(allocation, name, terms.restarted_after)
        if name in terms.restarted_tasks and not any(e["Type"] == "Started" for e in events):
            return f'task "{name}" has not started again'
    return ""


def _counted(checks: list[Json] | None) -> list[Json]:
    """Leave out those with `on_update = "ignore"`."""
    return [check for check in checks or () if check["Mode"] != "readiness"]


def _failing_check(checks: list[Json] | None, before: str = "") -> str:
    for check in _counted(checks):
        if check["Status"] == "failure":
            # With a status, the output is the service's own reply, which may hold a secret.
            code = check.get("StatusCode")
            if not code and before.startswith(f"{_name_of(check)} fails (HTTP status"):
                return before  # that reply says more than the silence of a task that was killed
            result = f"HTTP status {code}" if code else check["Output"].removeprefix("nomad: ")
            return f"{_name_of(check)} fails ({result})"
    return ""


def _check_fault(
    definition: Definition, checks: list[Json] | None, failing: str, started: int
) -> str:
    if checks is None:
        return SILENT
    if not definition.nomad_checks:
        return ""
    if failing:
        return failing
    for check in _counted(checks):
        # A result from before the task's last start says nothing about the new process.
        if check["Status"] != "success" or check["Timestamp"] <= started / _NANOSECONDS:
            return f"{_name_of(check)} has not run since the task started"
    return "its checks have not run yet" if len(checks) < definition.nomad_checks else ""


def _name_of(check: Json) -> str:
    return f'check "{check["Check"]}" of service "{check["Service"]}"'
