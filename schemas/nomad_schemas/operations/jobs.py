from nomad_schemas.core import Duration, Model, SetOf, at_least, attr, matches
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.operations.limits import not_negative, positive


def _has_names(names: list[str]) -> None:
    """An empty list may come from a filter that matched nothing, and must not mean everything."""
    if not names or not all(names):
        raise ValueError("must hold names, or be left out to mean all")


class JobOperation(Model):
    job_id: str = attr("The job's ID.", check=matches(r"\S+", "be a job's ID"))
    namespace: Namespace = attr("The job's namespace.", default="default")
    timeout: Duration = attr(
        "How long to wait for the outcome.", default="15m", local=True, check=positive
    )


class Promote(JobOperation):
    """Promotes a job's canaries once they are healthy, and waits for the deployment to succeed.

    The action fails if the deployment of the job's current version has failed. With nothing to
    promote, it says so and succeeds. After a timeout or Ctrl-C, the deployment goes on in Nomad.

    Canaries are promoted only while they are [healthy](../guides/operations.md#what-healthy-means).
    Nomad reports on a canary's Consul checks only once. If that was before the action began, a
    warning says that they were not seen. A canary that has crashed since the report, or that
    `check_restart` has restarted, is not promoted.

    Nomad obeys `auto_promote` only if every group with canaries has it. Otherwise the action
    promotes those groups too, unless `groups` leaves them out.

    The token needs `read-job` and `submit-job`.
    """

    groups: SetOf[str] | None = attr(
        "The groups to promote, if not all. While others still have canaries, the action ends "
        "when these groups are healthy.",
        default=None,
        check=_has_names,
    )


class Restart(JobOperation):
    """Restarts a job's running allocations batch by batch, without registering a version.

    The next batch begins when all earlier ones are
    [healthy](../guides/operations.md#what-healthy-means). If a task crashes, or an allocation is
    lost or not healthy by its `healthy_deadline`, the action fails and leaves the other
    allocations alone. It begins with those that are down, so it is safe to run again. After a
    timeout or Ctrl-C, only the current batch goes on in Nomad.

    A restart *in place* keeps an allocation's node, ports and files. *Rescheduling* stops it and
    waits for a replacement, which has a new ephemeral disk unless that is `sticky`. With
    `reschedule` unset, the action restarts in place unless the job has one of these:

    - Consul checks. Nomad reports on them only for a new allocation, so a restart in place is
      refused, even with `reschedule = false`. Checks do not count if the `update` block has
      `health_check = "task_states"`.
    - A `secret` block, or a template that reads a variable, a secret or a key, and whose
      `change_mode` is not `restart`. In place, the task may keep the old value. For a template,
      `render_templates = true` in the `restart` block prevents that.
    - A task's `shutdown_delay`, or with `tasks` a group's. In place, Nomad does not wait for it.
    - A prestart or poststart task that is not a sidecar. In place, it does not run again.

    Single `tasks` and sysbatch jobs cannot be rescheduled. Where they would have to be, the action
    fails before it restarts anything. `reschedule = false` accepts the last three cases.

    If the job is not well:

    - The action first waits for a deployment to end, also one whose canaries await promotion.
    - It restarts nothing while the node of one of the allocations does not answer.
    - In place, it waits for Nomad's next try of a task that has crashed.
    - It has failed allocations replaced. If `reschedule = false`, `tasks` or the job's
      `reschedule` block forbids that, it warns, or fails if nothing else runs.
    - It reschedules nothing if a dry run finds no room for a service's replacements, or if a system
      job runs on an ineligible node. For a batch job, or if the token may not plan or read nodes,
      it fails 10 seconds after the first has found no room.
    - It replaces no healthy allocation with a version whose release has failed. It replaces none of
      a system job whose last release has not reached every node, since Nomad would go on with it.
    - It warns if nothing runs, as after a stop.

    The token needs `read-job` and `alloc-lifecycle`. To reschedule a system job or a failed
    allocation, it also needs `submit-job`.
    """

    groups: SetOf[str] | None = attr(
        "The groups to restart, if not all.", default=None, check=_has_names
    )
    tasks: SetOf[str] | None = attr(
        "The tasks to restart, if not all. They have to be running, and are restarted in place.",
        default=None,
        check=_has_names,
    )
    batch_size: int = attr("How many allocations to restart at once.", default=1, check=at_least(1))
    batch_wait: Duration = attr(
        "A further pause between two batches. It counts towards `timeout`.",
        default="0s",
        check=not_negative,
    )
    reschedule: bool | None = attr(
        "Whether to replace each allocation, or to restart it in place. Unset, it is replaced "
        "only if a restart in place would skip a step or could not be checked.",
        default=None,
    )
