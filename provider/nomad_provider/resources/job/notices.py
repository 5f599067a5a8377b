"""What a plan that changes nothing of a job still has to say. It asks Nomad nothing.

Terraform prints one of the warnings that have the same summary, and counts the others. So a summary
names the job only if the user has to act on each job.
"""

from collections.abc import Iterator

from nomad_provider.client import Json
from nomad_provider.diagnostics.report import Notice
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.resources.job import marker
from nomad_provider.resources.job.decide import Facts, Situation
from nomad_provider.resources.job.wanted import source_of
from nomad_schemas.job import Job

_LINES_SHOWN = 8


def listed(lines: list[str]) -> list[str]:
    hidden = len(lines) - _LINES_SHOWN
    return [f"  {line}" for line in lines[:_LINES_SHOWN]] + [f"  and {hidden} more"] * (hidden > 0)


def of_unchanged_job(situation: Situation, facts: Facts) -> Iterator[Notice]:
    prior, _, flags, record, after_refresh = situation
    name = f'Job "{prior.id}"'
    on_purpose = not prior.stopped and record.applied and record.applied["stopped"]
    if prior.stop and not (flags.stopped or flags.run_once or on_purpose):
        yield Notice(
            f"{name} stays stopped" if prior.stopped else f"{name} was stopped outside Terraform",
            "An apply starts it when its jobspec changes, or once Nomad has collected it, which "
            "by default takes four hours. Set stopped = true to keep it stopped, or stopped = "
            "false to start it now.",
        )
    if record.unverified:
        yield Notice(
            "An imported job may differ from its jobspec",
            f"{name} may differ from its jobspec, and is left as it is. To see the difference, "
            f'remove the line "{marker.UNVERIFIED}" from the jobspec, or remove jobspec from '
            "ignore_changes.",
        )
    if record.dropped:
        yield of_dropped(prior.id, record.dropped)
    yield from of_impure_functions(prior.id, flags)
    if after_refresh and not flags.promote_canaries and _may_have_canaries(prior) and facts.can_ask:
        yield from _of_canaries(name, facts.deployment)


def of_dropped(job_id: str, paths: list[str]) -> Notice:
    lines = [
        f'Nomad accepted job "{job_id}" and left these out, so they have no effect:',
        *listed(paths),
        "They may need Nomad Enterprise or another version. Remove them to end this warning.",
    ]
    return Notice("Nomad ignores a part of a job", "\n".join(lines))


def of_lost_note(job_id: str) -> Notice:
    return Notice(
        "Nomad has kept no note that a job has write-only variables",
        f'Nomad did not keep the source of job "{job_id}", which holds that note. An import or '
        "an export of the job would write its secrets to a file. Raise job_max_source_size on "
        "the servers, or keep the secrets in a nomad_variable.",
    )


def of_impure_functions(job_id: str, job: Job) -> Iterator[Notice]:
    if names := impure_functions(source_of(job)):
        yield Notice(
            f"A jobspec calls {' and '.join(f'{name}()' for name in names)}",
            f'Job "{job_id}" does not change when the call gives a new result. It is registered '
            "again only when its jobspec, variables or files change. To deploy it on every apply, "
            "use a variable instead, and set that to timestamp() in hcl2.vars.",
        )


def _may_have_canaries(job: Job) -> bool:
    """A version becomes stable when its deployment succeeds, so most jobs need no request."""
    updates = (update for group in job.task_groups or () for update in group.update_strategy or ())
    return not (job.stable or job.stop) and any(update.canary for update in updates)


def _of_canaries(name: str, deployment: Json | None) -> Iterator[Notice]:
    if not deployment or deployment["Status"] not in ("running", "paused"):
        return
    groups = deployment["TaskGroups"].values()
    waiting = [group for group in groups if group["DesiredCanaries"] and not group["Promoted"]]
    # Nomad promotes by itself only if every such group asks for it.
    if not all(group["AutoPromote"] for group in waiting):
        healthy, wanted = (sum(g[k] for g in waiting) for k in ("HealthyAllocs", "DesiredCanaries"))
        yield Notice(
            f"{name} has canaries that await promotion",
            f"The old version still runs, and {healthy} of {wanted} canaries are healthy. Run "
            f"`nomad deployment promote {deployment['ID']}`, or set promote_canaries.",
        )
