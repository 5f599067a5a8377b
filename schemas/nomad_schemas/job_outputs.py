"""What the nomad_job resource and data source both report about a job."""

from nomad_schemas.core import UNMAPPED, Duration, Model, output


class Constraint(Model):
    ltarget: str = output("The attribute that is tested.", api="LTarget")
    operand: str = output("The comparison.")
    rtarget: str = output("The value that it is compared with.", api="RTarget", quotes_input=True)


class Periodic(Model):
    enabled: bool = output("Whether the schedule is active.")
    prohibit_overlap: bool = output("Whether a run waits for the one before.")
    spec: str = output("The schedule.")
    spec_type: str = output("The schedule's notation.")
    timezone: str = output("The schedule's time zone.", api="TimeZone")


class UpdateStrategy(Model):
    auto_revert: bool = output("Whether a failed deployment returns to the last stable version.")
    canary: int = output("How many canaries a deployment starts with.")
    health_check: str = output("How an allocation's health is judged.")
    healthy_deadline: Duration = output("How long an allocation may take to become healthy.")
    max_parallel: int = output("How many allocations are updated at once.")
    min_healthy_time: Duration = output("How long an allocation must stay healthy to count.")
    stagger: Duration = output("The pause between batches of updates.")


class VolumeMount(Model):
    destination: str = output("Where the task sees the volume.")
    read_only: bool = output("Whether the mount is read-only.")
    volume: str = output("Name of the group's volume.")


class Task(Model):
    driver: str = output("The task's driver.")
    meta: dict[str, str] | None = output("The task's metadata.", quotes_input=True)
    name: str = output("Name of the task.")
    volume_mounts: list[VolumeMount] = output("The volumes that the task mounts.")


class GroupVolume(Model):
    name: str = output("Name of the volume within the group.")
    read_only: bool = output("Whether the group only reads it.")
    source: str = output("ID of the CSI volume, or name of the host volume.")
    type: str = output("`csi` or `host`.")


class TaskGroup(Model):
    count: int = output("How many instances of the group run.")
    meta: dict[str, str] | None = output("The group's metadata.", quotes_input=True)
    name: str = output("Name of the group.")
    task: list[Task] = output("The group's tasks.", api="Tasks")
    update_strategy: list[UpdateStrategy] = output("How the group is updated.", api="Update")
    volumes: list[GroupVolume] = output("The group's volumes, sorted by name.")


class JobOutputs(Model):
    all_at_once: bool = output("Whether the scheduler places all allocations or none.")
    constraints: list[Constraint] | None = output("The job-level constraints.")
    create_index: int = output("Raft index at which the job was created.")
    parent_id: str = output("ID of the periodic or parameterized job that launched this one.")
    periodic_config: list[Periodic] = output("The schedule of a periodic job.", api="Periodic")
    priority: int = output("The job's priority.")
    region: str = output("The job's region.")
    stable: bool = output("Whether this version has been deployed successfully.")
    status: str = output("`pending`, `running` or `dead`.")
    status_description: str = output("Nomad's note on the status.")
    stop: bool = output("Whether the job has been stopped.")
    submit_time: str = output("When this version was submitted, in nanoseconds since 1970.")
    task_groups: list[TaskGroup] = output("The job's groups.", api=UNMAPPED)
    type: str = output("`service`, `batch`, `system` or `sysbatch`.")
    update_strategy: list[UpdateStrategy] = output("The job-level update block.", api="Update")
    version: int = output("The job's version.")
