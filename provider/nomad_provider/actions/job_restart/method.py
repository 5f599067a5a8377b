"""Whether a restart is done in place or by rescheduling, and when neither can be done safely."""

import re
from collections.abc import Callable

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.operations.health import judge
from nomad_provider.operations.health.causes import quoted
from nomad_provider.operations.health.judge import Terms
from nomad_schemas.operations.jobs import Restart

_WITHOUT_CHECKS = 'set health_check = "task_states" in the job\'s update block'
# The template functions that read Nomad's variables, Vault's secrets and Consul's keys.
_READS_A_STORE = r'(?<![\w.$"])(nomadVar\w*|secrets?|pkiCert|key\w*|ls|tree|safe(Ls|Tree))(\s|$)'


def reschedules(job: Json, groups: list[Json], config: Restart) -> bool:
    """Tell whether the allocations of these groups are to be replaced. Raise if nothing is safe."""
    with_consul = [] if judge.is_batch(job) else [g for g in groups if _has_consul(g, config)]
    skipped = _skipped_in_place(groups, config)
    can_reschedule = not config.tasks and job["Type"] != "sysbatch"
    is_rescheduled = config.reschedule
    if is_rescheduled is None:
        is_rescheduled = can_reschedule and bool(with_consul or skipped)
    if is_rescheduled:
        if not all(map(judge.migrate_counts_checks, with_consul)):
            raise cannot_check(job, judge.MIGRATE_IGNORES_CHECKS, "Set that")
    elif with_consul:
        reason = "Nomad does not report on Consul's checks after a restart in place"
        raise cannot_check(job, reason, "Remove tasks and reschedule from the action")
    elif skipped and config.reschedule is None:
        advice = "Remove tasks, so that the allocations are replaced. " * (
            job["Type"] != "sysbatch"
        )
        raise ProviderError(
            f'Job "{job["ID"]}" cannot be restarted safely in place',
            f"{skipped}\n\nNothing was restarted. {advice}To accept this, set reschedule = false.",
            ("reschedule",),
        )
    return is_rescheduled


def cannot_check(job: Json, reason: str, advice: str) -> ProviderError:
    return ProviderError(
        f'The health of job "{job["ID"]}" could not be seen after a restart',
        f"{reason}. Nothing was restarted. {advice}. Or, to restart without looking at checks, "
        f"{_WITHOUT_CHECKS}.",
    )


def warnings(groups: list[Json], config: Restart) -> list[Notice]:
    found = []
    if names := _tasks_that(groups, config, lambda _, task: _restarts_by_itself(task)):
        detail = (
            f'A template of {names} has change_mode = "restart", which is the default. If what it '
            "reads has changed, Nomad restarts every allocation some seconds later, without "
            'batches. Set change_mode = "noop" there.'
        )
        found.append(Notice("Nomad also restarts these tasks by itself, all at once", detail))
    if config.reschedule is False and (skipped := _skipped_in_place(groups, config)):
        found.append(Notice("A restart in place skips some steps", skipped, ("reschedule",)))
    return found


def _chosen_tasks(group: Json, config: Restart) -> list[Json]:
    return [task for task in group["Tasks"] if not config.tasks or task["Name"] in config.tasks]


def _tasks_that(groups: list[Json], config: Restart, fit: Callable[[Json, Json], object]) -> str:
    return quoted({t["Name"] for g in groups for t in _chosen_tasks(g, config) if fit(g, t)})


def _has_consul(group: Json, config: Restart) -> bool:
    """The services of a task that is left alone do not count."""
    tasks = _chosen_tasks(group, config)
    return bool(tasks) and judge.definition_in({**group, "Tasks": tasks}, Terms()).has_consul_checks


def _skipped_in_place(groups: list[Json], config: Restart) -> str:
    def has_finished(_: Json, task: Json) -> bool:
        lifecycle = task.get("Lifecycle")
        runs_once = lifecycle and lifecycle["Hook"] != "poststop" and not lifecycle["Sidecar"]
        return bool(runs_once and not config.tasks)

    def has_delay(group: Json, task: Json) -> bool:
        # Nomad waits for a group's delay only if it restarts the whole allocation.
        return bool(task.get("ShutdownDelay") or (config.tasks and group.get("ShutdownDelay")))

    steps: dict[str, Callable[[Json, Json], object]] = {
        "The templates and secrets of {} are not read again, so an old secret may stay.": (
            lambda _, task: _keeps_old_values(task)
        ),
        "Nomad stops {} without waiting for shutdown_delay, so requests may be lost.": has_delay,
        "Nomad does not run {} again, which has finished.": has_finished,
    }
    names = {text: _tasks_that(groups, config, fit) for text, fit in steps.items()}
    return "\n".join(text.format(tasks) for text, tasks in names.items() if tasks)


def _changing_templates(task: Json) -> list[Json]:
    """A template from a file may read anything."""
    return [t for t in task.get("Templates") or () if t["SourcePath"] or _reads_a_store(t)]


def _reads_a_store(template: Json) -> bool:
    left, right = template["LeftDelim"] or "{{", template["RightDelim"] or "}}"
    actions = (part.partition(right)[0] for part in template["EmbeddedTmpl"].split(left)[1:])
    return any(re.search(_READS_A_STORE, action) for action in actions)


def _acts_on_a_change(template: Json) -> bool:
    return template["ChangeMode"] == "restart" and not template.get("Once")


def _restarts_by_itself(task: Json) -> bool:
    return any(map(_acts_on_a_change, _changing_templates(task)))


def _keeps_old_values(task: Json) -> bool:
    renders_again = (task.get("RestartPolicy") or {}).get("RenderTemplates")
    stale = [template for template in _changing_templates(task) if not _acts_on_a_change(template)]
    return bool(task.get("Secrets") or (stale and not renders_again))
