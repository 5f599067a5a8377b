from typing import Literal

from nomad_schemas.core import at_least, attr, matches, output
from nomad_schemas.operations.jobs import JobOperation

DispatchStatus = Literal["complete", "detached", "scheduled", "unfinished", "unconfirmed"]
_LARGEST_PAYLOAD = 16 * 1024


def _fits(payload: str) -> None:
    if (size := len(payload.encode())) > _LARGEST_PAYLOAD:
        raise ValueError(f"has {size} bytes, and Nomad takes at most {_LARGEST_PAYLOAD}")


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
