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

    Each invocation makes one child, even if a reply is lost. A timeout or Ctrl-C ends only the
    wait. If the job is also periodic, each invocation adds a schedule and runs nothing yet. In
    OpenTofu, or to dispatch once for each set of arguments, use
    [the resource of the same name](../resources/job_dispatch.md).

    The token needs `read-job` and `dispatch-job`.
    """

    meta: dict[str, str] | None = attr(
        "Values for the job's `meta_required` and `meta_optional` keys.", default=None
    )
    payload: str | None = attr(
        "The text for the tasks' `dispatch_payload`: at most 16 KiB.",
        default=None,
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

    What depends on the resource is applied only if the child did its work, which is judged as for a
    job's `run_once`. A destroy leaves the child as it is. Have `job_id` refer to the `nomad_job`,
    so that Terraform applies the job first.

    ## When it dispatches again

    A dispatch is known by `job_id`, `namespace`, `meta`, `payload`, `payload_wo_version` and
    `triggers`.

    | What happens | The next apply |
    |---|---|
    | One of those arguments changes | Shows an update, and dispatches again |
    | One of them is unknown at plan time | Dispatches only if it turns out to be different |
    | Another argument or the parameterized job changes | Dispatches nothing |
    | Nomad collects a child that has completed | Dispatches nothing |
    | The child fails, you pass `-replace`, or you destroy the resource | Dispatches again |
    | `timeout` or Ctrl-C ends the wait | Follows the same child, unless that has failed |
    | The CLI or the provider is killed | The same, on any machine |
    | The resource is renamed | Fails the plan, unless there is a `moved` block |

    A killed apply stores no state, so the next one finds the child in Nomad by its arguments. That
    works until Nomad collects the child, by default 4 hours after its end. It also means that two
    resources with the same arguments need different `triggers`. In one configuration they are
    refused, and in two they would share a run.

    Under `create_before_destroy`, `-replace` and `replace_triggered_by` dispatch last, after the
    resources that depend on this one. Use `triggers` there.

    ## If the outcome is lost

    If a wait was cut off, and Nomad has collected the child since, nobody can tell whether the work
    was done. The plan then fails. To declare the work done, run `terraform untaint`, or apply once
    with `detach = true` if the resource is not tainted. To run it again, run `terraform state rm`.

    ## A job that is also periodic

    Dispatching such a job runs nothing yet. It adds a schedule with your `meta` and `payload`. The
    resource keeps exactly one schedule: it stops the old one when an argument changes, and on
    destroy. For that, the token needs `submit-job`.

    ## What the token needs

    It needs `read-job`, `list-jobs`, `dispatch-job` and `stable-job` (before Nomad 1.11.2:
    `submit-job`). An update or a destroy marks its child as stable, so that no later create follows
    it. Without `stable-job`, a create fails if it finds a finished child with the same arguments.
    """

    id: str = output("The child job's ID.")
    triggers: dict[str, str] | None = attr(
        "Values that mean nothing to Nomad, but whose change dispatches the job again.",
        default=None,
    )
    payload_wo_version: int | None = attr(
        "Change this to dispatch again with a new `payload_wo`. A change of `payload_wo` alone "
        "dispatches nothing, since an ephemeral value may be new in every run.",
        default=None,
    )
    status: DispatchStatus = output(
        "`complete`, `detached`, or `scheduled` if the job is also periodic. After a wait that "
        "was cut off, it is `unfinished` in a tainted resource and `unconfirmed` in an updated "
        "one.",
        stable=True,
    )


class PeriodicForce(Launch):
    """Launches a periodic job now, and waits until the child job has completed.

    If the job has `prohibit_overlap`, the action first waits until no earlier run is left. That
    counts towards `timeout`, and nothing is launched if the time runs out. After the launch, a
    timeout or Ctrl-C ends only the wait. Nomad names each run after the current second, so several
    launches of one job go out one second apart.

    The token needs `read-job`, `list-jobs` and `dispatch-job`.
    """
