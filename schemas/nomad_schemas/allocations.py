from nomad_schemas.core import Model, attr, output


class Allocation(Model):
    id: str = output("The allocation's ID.")
    name: str = output("Its job, group and index, as `JOB.GROUP[0]`.")
    namespace: str = output("Its namespace.")
    eval_id: str = output("The evaluation that placed it.")
    node_id: str = output("The ID of its node.")
    node_name: str = output("The name of its node.")
    job_id: str = output("Its job.")
    job_type: str = output("The type of its job.")
    job_version: int = output("The version of the job that it runs.")
    task_group: str = output("Its group.")
    desired_status: str = output("What the servers want: `run`, `stop` or `evict`.")
    client_status: str = output("What its node reports, such as `running`.")
    followup_eval_id: str = output("The evaluation that will reschedule it.")
    next_allocation: str = output("The allocation that replaced it.")
    preempted_by_allocation: str = output("The allocation that evicted it.")
    create_index: int = output("The Raft index at which it was created.")
    modify_index: int = output("The Raft index of its last change.")
    create_time: int = output("When it was created, in nanoseconds since 1970.")
    modify_time: int = output("When it last changed, in nanoseconds since 1970.")


class Allocations(Model):
    """Lists allocations."""

    id: str = output("A checksum of `prefix` and `filter`.")
    prefix: str | None = attr("Only allocations whose ID starts with this.", default=None)
    filter: str | None = attr("A Nomad filter expression.", default=None)
    namespace: str | None = attr(
        "The namespace, or `*` for all. Unset takes `NOMAD_NAMESPACE`, or else `default`.",
        default=None,
    )
    allocations: list[Allocation] = output("The allocations, newest first.")
