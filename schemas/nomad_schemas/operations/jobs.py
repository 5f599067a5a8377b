from typing import Literal

from nomad_schemas.core import Duration, Model, SetOf, at_least, attr, matches, output
from nomad_schemas.core.meanings import Namespace
from nomad_schemas.operations.limits import not_negative, positive

DispatchStatus = Literal["complete", "detached", "scheduled", "unfinished", "unconfirmed"]
_LARGEST_PAYLOAD = 16 * 1024


def _fits(payload: str) -> None:
    if (size := len(payload.encode())) > _LARGEST_PAYLOAD:
        raise ValueError(f"has {size} bytes, and Nomad takes at most {_LARGEST_PAYLOAD}")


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


class Launch(JobOperation):
    detach: bool = attr(
        "Return once the child job is registered, rather than when it has completed.",
        default=False,
        local=True,
    )


class Dispatch(Launch):
    """Dispatches a parameterized job, and waits until the child job has completed.

    A lost reply never dispatches twice. In OpenTofu, or to dispatch once for each set of
    arguments, use [the resource of the same name](../resources/job_dispatch.md).
    [Day-two operations](../guides/operations.md) says more.
    """

    meta: dict[str, str] | None = attr(
        "Values for the job's `meta_required` and `meta_optional` keys.", default=None, replace=True
    )
    payload: str | None = attr(
        "The text for the tasks' `dispatch_payload`: at most 16 KiB.",
        default=None,
        replace=True,
        check=_fits,
    )
    payload_wo: str | None = attr(
        "Like `payload`, for a secret or an ephemeral value. It reaches neither the state nor the "
        "plan, but whoever may read the child job in Nomad can see it.",
        default=None,
        write_only=True,
        check=_fits,
        conflicts=("payload",),
    )
    priority: int | None = attr(
        "The child job's priority, if it is not to be the job's own. Needs Nomad 1.10.1.",
        default=None,
        local=True,
        check=at_least(1),
    )
    id_prefix: str | None = attr(
        "A word for the child job's ID, which becomes `JOB/dispatch-PREFIX-TIME-RANDOM`.",
        default=None,
        local=True,
        check=matches(r"[^\s\x00]*", "have no spaces"),
    )


class DispatchedJob(Dispatch, identity=("id", "namespace")):
    """Dispatches a parameterized job once, and waits until the child job has completed.

    It dispatches again when `job_id`, `namespace`, `meta`, `payload`, `payload_wo_version` or
    `triggers` changes, but not when Nomad has collected the child. A destroy only forgets the
    child, unless the job is also periodic: that child is a schedule, and is stopped. A rename
    without a `moved` block makes a new resource, which dispatches.
    [Day-two operations](../guides/operations.md) says more.
    """

    id: str = output("The child job's ID.")
    triggers: dict[str, str] | None = attr(
        "Values that mean nothing to Nomad, but whose change dispatches the job again.",
        default=None,
        replace=True,
    )
    payload_wo_version: int | None = attr(
        "Change this to dispatch again with a new `payload_wo`. A change of `payload_wo` alone "
        "dispatches nothing, since an ephemeral value may be new in every run.",
        default=None,
        replace=True,
    )
    status: DispatchStatus = output(
        "`complete`, `detached`, or `scheduled` if the job is also periodic. After a wait that "
        "failed, it is `unfinished` in a tainted resource and `unconfirmed` in an updated one.",
        stable=True,
    )


class PeriodicForce(Launch):
    """Launches a periodic job now, and waits until the child job has completed.

    Nomad launches it even while an earlier child runs, whatever `prohibit_overlap` says.
    [Day-two operations](../guides/operations.md) says more.
    """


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
