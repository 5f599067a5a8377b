"""What a jobspec asks for that a restart does not give it."""

import re
from collections.abc import Callable

from nomad_provider.client import Json
from nomad_provider.operations.health.causes import quoted
from nomad_schemas.operations.jobs import Restart

# The template functions that read Nomad's variables, Vault's secrets and Consul's keys.
_READS_A_STORE = (
    r"\{\{[^}]*(?<![\w.$\"])(nomadVar\w*|secrets?|pkiCert|key\w*|ls|tree|safe(Ls|Tree))\s"
)


def of_restart(job: Json, config: Restart) -> list[tuple[str, str]]:
    groups = [g for g in job["TaskGroups"] if not config.groups or g["Name"] in config.groups]
    chosen = [
        (g, t) for g in groups for t in g["Tasks"] if not config.tasks or t["Name"] in config.tasks
    ]

    def tasks_that(fit: Callable[[Json, Json], object]) -> str:
        return quoted({task["Name"] for group, task in chosen if fit(group, task)})

    found = []
    if names := tasks_that(lambda _, task: _restarts_by_itself(task)):
        found.append((
            "Nomad also restarts these tasks by itself, all at once",
            f'A template of {names} has change_mode = "restart", which is the default. If what it '
            "reads has changed, Nomad restarts every allocation some seconds later, without "
            'batches. Set change_mode = "noop" there, and reschedule = true in this action.',
        ))  # fmt: skip
    if config.reschedule:
        return found
    if names := tasks_that(lambda _, task: _keeps_old_values(task)):
        found.append((
            "The tasks may still have an old secret",
            f"A restart in place does not read the templates and secrets of {names} again. Set "
            "reschedule = true, so that each task starts with the current values.",
        ))  # fmt: skip
    # Nomad waits for a group's delay only if it restarts the whole allocation.
    if names := tasks_that(
        lambda group, task: (
            task.get("ShutdownDelay") or (config.tasks and group.get("ShutdownDelay"))
        )
    ):
        found.append((
            "Nomad skips shutdown_delay in this restart",
            f"It stops {names} at once, so requests may be lost. With reschedule = true it waits.",
        ))  # fmt: skip
    return found


def _changing_templates(task: Json) -> list[Json]:
    """A template from a file may read anything."""
    return [
        template
        for template in task.get("Templates") or ()
        if template["SourcePath"] or re.search(_READS_A_STORE, template["EmbeddedTmpl"])
    ]


def _acts_on_a_change(template: Json) -> bool:
    return template["ChangeMode"] == "restart" and not template.get("Once")


def _restarts_by_itself(task: Json) -> bool:
    return any(map(_acts_on_a_change, _changing_templates(task)))


def _keeps_old_values(task: Json) -> bool:
    renders_again = (task.get("RestartPolicy") or {}).get("RenderTemplates")
    stale = [template for template in _changing_templates(task) if not _acts_on_a_change(template)]
    return bool(task.get("Secrets") or (stale and not renders_again))
