from nomad_schemas.core import Duration, Model, SetOf, at_least, attr, matches
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.operations.limits import not_negative, positive


def _has_names(names: list[str]) -> None:
    """An empty list may come from a filter that matched nothing, and must not mean everything."""
    if not names or not all(names):
        raise ValueError("must hold names, or be left out to mean all")


class JobOperation(Model):
    job_id: str = attr("The job's ID.", replace=True, check=matches(r"\S+", "be a job's ID"))
    namespace: Namespace = attr("The job's namespace.", default="default", replace=True)
    timeout: Duration = attr(
        "How long to wait for the outcome.", default="15m", local=True, check=positive
    )


class Promote(JobOperation):
    """Promotes a job's canaries once they are healthy, and waits for the deployment to succeed.

    With nothing to promote, it says so and succeeds.
    [Day-two operations](../guides/operations.md) says more.
    """

    groups: SetOf[str] | None = attr(
        "The groups to promote, if not all. While others still have canaries, the action ends "
        "when these groups are healthy.",
        default=None,
        check=_has_names,
    )


class Restart(JobOperation):
    """Restarts a job's running allocations batch by batch, without registering a version.

    A batch has succeeded once its tasks have run, and its checks have passed, for their group's
    `min_healthy_time`. The first batch that fails ends the action.
    [Day-two operations](../guides/operations.md) says more.
    """

    groups: SetOf[str] | None = attr(
        "The groups to restart, if not all.", default=None, check=_has_names
    )
    tasks: SetOf[str] | None = attr(
        "The tasks to restart, if not all that are running.",
        default=None,
        check=_has_names,
        conflicts=("reschedule",),
    )
    batch_size: int = attr("How many allocations to restart at once.", default=1, check=at_least(1))
    batch_wait: Duration = attr(
        "A further pause between two batches. It counts towards `timeout`.",
        default="0s",
        check=not_negative,
    )
    reschedule: bool = attr(
        "Stop each allocation and wait for its replacement, which may be on another node. Unlike "
        "a restart in place, this always gives the tasks their templates' current values.",
        default=False,
    )
