from typing import Literal

from nomad_schemas.core import Model, attr, block, output
from nomad_schemas.core.meanings import namespace_name
from nomad_schemas.job import Hcl2Inputs


class PlanHcl2(Hcl2Inputs):
    vars_wo: dict[str, str] | None = attr(
        "Like `vars`, for secrets, which are left out of the state. Terraform allows no "
        "ephemeral value in a data source, and a saved plan may hold these.",
        default=None,
        unstored=True,
    )


class GroupPlan(Model):
    start: int = output("How many allocations start that replace none.")
    restart: int = output("How many running allocations are replaced by new ones.")
    update_in_place: int = output("How many are updated while their tasks run on.")
    stop: int = output("How many stop, and are not replaced.")
    canaries: int = output("How many of the new allocations start first, as canaries.")
    unplaced: int = output(
        "How many new allocations no node can take now. They are in neither `start` nor `restart`."
    )
    unplaced_reason: str = output("Why they cannot be placed. Empty if all can.")


class JobPlan(Model):
    """Shows what registering a job would do, from Nomad's dry run.

    It registers nothing, and its results hold none of the job's values. Conditions and policy
    tools can read them, as [Reviewing job plans](../guides/job-plans.md) shows. The token needs
    `read-job`, `parse-job`, and `plan-job` or `submit-job`.

    It knows nothing of a `nomad_job`. So a stopped job is an `update` of the field `Stop`, a new ID
    is a `create`, and an unchanged job is `none` even if its resource is replaced.

    The counts are all zero for a periodic or parameterized job. A batch job that runs again counts
    in `start`, and a system job that moves to another node in `restart`.
    """

    id: str = output("The job's ID.")
    jobspec: str = attr("The job's source, as `nomad_job` takes it.")
    json: bool | None = attr("Read `jobspec` as Nomad's API JSON.", default=None)
    namespace: str | None = attr(
        "The job's namespace. If unset, it is the jobspec's, or else `default`.",
        default=None,
        computed=True,
        check=namespace_name,
    )
    preserve_counts: bool = attr("Set this if the `nomad_job` does.", default=False)
    preserve_resources: bool = attr("Set this if the `nomad_job` does.", default=False)
    hcl2: PlanHcl2 | None = block("Inputs of an HCL jobspec.", default=None)

    change: Literal["create", "update", "none"] = output(
        "`create` if Nomad has no job with this ID, `none` if it has this very job, or `update`."
    )
    fields: list[str] = output(
        'The paths of the fields that an update changes, such as `group "db" > Count`.'
    )
    groups: dict[str, GroupPlan] = output(
        "What the whole rollout does to each group's allocations, by the group's name."
    )
    warnings: list[str] = output("Nomad's own warnings about the job.")
