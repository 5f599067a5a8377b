from nomad_schemas.core import UNMAPPED, Duration, Model, SetOf, attr, block, output
from nomad_schemas.core.meanings import namespace_name
from nomad_schemas.job_outputs import JobOutputs

_USE_ALLOCATIONS = "Use the nomad_allocations data source."


class Hcl2Inputs(Model):
    allow_fs: bool = attr(
        "Lets the jobspec call `file` and Nomad's other file functions. Paths start at "
        "Terraform's working directory. An edit to a file that the job reads is a change.",
        default=False,
    )
    vars: dict[str, str] | None = attr(
        "Values of the jobspec's variables, as `nomad job run -var` takes them.", default=None
    )
    var_files: list[str] | None = attr(
        'The texts of variable files, such as `[file("prod.vars")]`, as `nomad job run -var-file` '
        "takes them. A later file wins, and `vars` and `vars_wo` win over all.",
        default=None,
    )
    strict: bool = attr(
        "Set to false to ignore the values of variables that the jobspec does not declare, as "
        "`nomad job run -hcl2-strict=false` does. Jobs can then share a variable file.",
        default=True,
    )


class Hcl2(Hcl2Inputs):
    vars_wo: dict[str, str] | None = attr(
        "Like `vars`, for secrets. They reach neither the state, the plan nor the source that "
        "Nomad keeps, but the job itself holds them, so whoever may read the job can see them. "
        "With these, `constraints` and every `meta` are null.",
        default=None,
        write_only=True,
    )
    vars_wo_version: int | None = attr(
        "Change this to send `vars_wo` again. If it is unset, any change of `vars_wo` is sent.",
        default=None,
        version_of="vars_wo",
    )


class JobTimeouts(Model):
    create: Duration | None = attr(
        "Limit of the wait for a new job. If unset, a release is followed for as long as its "
        "`update` block allows, and a `run_once` job for 5m.",
        default=None,
    )
    update: Duration | None = attr("Like `create`, for a change.", default=None)
    delete: Duration | None = attr(
        "Limit of the wait for tasks to end: 5m if unset. After that, the destroy fails.",
        default=None,
    )


class Job(JobOutputs, identity=("id", "namespace")):
    """A job, given as an HCL or JSON jobspec.

    The [guide to jobs](../guides/jobs.md) explains waits, migrations and drift.

    An edit to the job, to a variable or to a file that the job reads is made in place. An argument
    that only steers the provider, such as `detach`, registers nothing. A jobspec that calls
    `uuidv4()` or `bcrypt()` is deployed by every apply, unless it is stopped or has `run_once`.

    A new ID, namespace or region replaces the job. So does a change of type, or to or from
    `periodic` or `parameterized`: Nomad cannot make it, so the old job is purged with its history.

    What Nomad would refuse fails the plan. A missing namespace, node pool or CSI volume is only a
    warning, unless a replacement would stop the old job first.

    While the jobspec or a variable is unknown, and with `-refresh=false`, the plan takes the job to
    keep its ID and namespace. If it does not, the apply fails having changed nothing, and the next
    one replaces the job. A change of type then shows as an update, which stops the old job only
    once Nomad has accepted the new one.

    A new resource takes over a job that has the same ID and kind. A job of another kind is purged
    if it is stopped or has finished. Otherwise the apply fails, so a change of type cannot use
    `create_before_destroy`. To make Nomad store an identical job again, for a takeover or a retry,
    the provider repeats its last datacenter, which changes nothing else.

    Nomad does not start a job when its CSI volume appears later. So the apply waits 15 seconds for
    a missing one, and then fails without registering the job.

    An update plans an autoscaled or preserved `count` as it was last seen. `task_groups` is unknown
    until the apply if the job has `vars_wo`, is multiregion, calls `uuidv4()`, or reads a file
    anywhere but in a `template`, `env`, `config` or `artifact` block.

    ## Limits

    - An ID that ends in the name of one of Nomad's endpoints, such as `web/plan`, is refused. Nomad
      would register it, but could not read or stop it.
    - Nomad stores a job's source up to 1 MB. For a larger job with `vars_wo`, only the line that
      says it has secrets is stored. With a lower `job_max_source_size` that line is lost too, and
      the apply warns that an export would write the secrets to a file.
    - When a value moves to `vars_wo`, earlier versions keep their source until Nomad drops them or
      the job is purged. A completed `run_once` job keeps it until its next version.
    - A `vars_wo` value is masked in the errors of the apply that sends it, and not in those of a
      later dispatch or action. A file path that such a jobspec computes is not recorded.
    - Nomad never replaces a failed allocation of a service with `reschedule { attempts = 0 }` while
      its tasks stay the same. Change the tasks, or run `nomad job stop -purge`.
    - A release that reaches its timeout goes on in Nomad, whose `progress_deadline` and
      `auto_revert` still apply.
    - A system job has no deployment before Nomad 1.11, with `max_parallel = 0`, or once one has
      failed. `auto_revert` and canaries then do nothing, and the wait warns that it cannot see
      Consul's checks. It also warns of an old version on an ineligible node.
    - If a new constraint rules out a node of a system job, Nomad 1.11.3 may stop that allocation
      and go no further. Run `nomad job eval JOB`.
    - Nomad collects a sysbatch job's allocations even while it is tagged, so the outcome of such a
      `run_once` job is lost if no apply sees it in time.
    - `terraform taint` stops a job and registers it again. If a failed create has tainted it, and
      its new jobspec is unknown at plan and has another ID, the old job is left running, with a
      warning.
    - While the provider block is unknown, a changed jobspec shows as "(known after apply)". So does
      one that gives the same job in other words, while another argument is unknown.
    - With `vars_wo`, such a respelt jobspec fails the apply if the only other change is that a
      value has become sensitive. Change any other argument too.
    - Ctrl-C while a create takes over a running job stores no resource, and the next apply repeats
      the create.
    - A pipeline's release is drift if one of its `-var` values has `+` or `%`, which Nomad alters.
      Its jobspec cannot be kept if that reads files, or if the job was stopped outside Terraform.

    ## Files on Windows

    - `file` turns CRLF into LF, unless the file has both. To keep CRLF, write
      `base64decode(filebase64("run.bat"))`.
    - `dirname` and `pathexpand` return backslashes, as in Nomad's CLI. If the result becomes part
      of the job, replace them.
    - `abspath` returns a drive letter and forward slashes.
    - `fileset` returns forward slashes. In its pattern, a backslash separates folders.
    """

    id: str = output("The job's ID.")
    jobspec: str = attr("The job's source. Layout and comments make no difference.", api=UNMAPPED)
    json: bool | None = attr(
        "Read `jobspec` as Nomad's API JSON, with or without a `Job` wrapper.",
        default=None,
        api=UNMAPPED,
    )
    namespace: str | None = attr(
        "The job's namespace. If unset, it is the jobspec's, or else `default`. A jobspec that "
        "names another is an error. Changing it replaces the job.",
        default=None,
        computed=True,
        check=namespace_name,
    )
    detach: bool = attr(
        "Set to false to wait until the job is deployed, and on destroy until its tasks end.",
        default=True,
        local=True,
    )
    promote_canaries: bool = attr(
        "Wait as `detach = false` does, and promote canaries once they are healthy.",
        default=False,
        local=True,
    )
    run_once: bool = attr(
        "For a batch job such as a migration: wait until it completes, and after a success run "
        "it again only when its inputs change, even once Nomad has collected it.",
        default=False,
        local=True,
        conflicts=("rerun_if_dead",),
    )
    assume_completed: str | None = attr(
        "Declares that a `run_once` job did its work, if Nomad has lost the outcome. The error "
        "gives the value, which names that one run. Remove it after the apply.",
        default=None,
        local=True,
    )
    stopped: bool | None = attr(
        "True keeps the job stopped, even once Nomad has collected it, and beats `rerun_if_dead`. "
        "False starts it whenever it has been stopped. If unset, a stopped job stays so until its "
        "jobspec changes or Nomad collects it.",
        default=None,
        local=True,
        conflicts=("run_once",),
    )
    rerun_if_dead: bool = attr(
        "Run the job again when it has been stopped or has finished.", default=False, local=True
    )
    preserve_counts: bool = attr(
        "Leave the counts of existing groups as they are in Nomad.", default=False, local=True
    )
    preserve_resources: bool = attr(
        "Leave the resources of existing tasks as they are in Nomad.", default=False, local=True
    )
    policy_override: bool | None = attr(
        "Override soft-mandatory Sentinel policies. Has an effect only on Nomad Enterprise.",
        default=None,
        local=True,
    )
    deregister_on_destroy: bool = attr(
        "Set to false to leave the job running on destroy.", default=True, local=True
    )
    deregister_on_id_change: bool = attr(
        "Set to false to leave the old job running when the ID changes.", default=True, local=True
    )
    purge_on_destroy: bool | None = attr(
        "On destroy, also remove the job and its history from Nomad.", default=None, local=True
    )
    stop_children_on_destroy: bool = attr(
        "On destroy, also stop the jobs that a periodic or parameterized job has launched.",
        default=False,
        local=True,
    )
    read_allocation_ids: bool = attr(
        "Fill in `allocation_ids`.", default=False, local=True, deprecated=_USE_ALLOCATIONS
    )
    hcl2: Hcl2 | None = block("Inputs of an HCL jobspec.", default=None, api=UNMAPPED)
    timeouts: JobTimeouts | None = block("How long to wait.", default=None, local=True, single=True)

    allocation_ids: list[str] = output(
        "The job's allocations, newest first, if `read_allocation_ids` is set.",
        api=UNMAPPED,
        deprecated=_USE_ALLOCATIONS,
    )
    datacenters: SetOf[str] = output("The datacenters that the job may run in.", api=UNMAPPED)
    deployment_id: str | None = output(
        "The last deployment that was waited for. Empty if the job had none.", api=UNMAPPED
    )
    deployment_status: str | None = output(
        "Its status when the wait ended. For a `run_once` job it is empty after a success, and "
        "otherwise `failed` or `unfinished`. Any other failed wait that Nomad's status does not "
        "show is `unfinished` too.",
        api=UNMAPPED,
    )
    file_digests: dict[str, str] | None = output(
        "A digest of each file that the jobspec read when it was registered. For a text of up to "
        "1,024 characters, each guess at it costs 100,000 rounds of PBKDF2.",
        api=UNMAPPED,
    )
    modify_index: str = output("Raft index of the job's last change.", api="JobModifyIndex")
    name: str = output("Same as `id`.", api="ID")
    rendered: str | None = output(
        "The job as JSON, under Nomad's key names, without empty or server-made fields. Null "
        "unless the provider block sets `render_jobs`, and while the job may hold `hcl2.vars_wo`. "
        "It lacks what is preserved, and never has an autoscaler's count. It is unknown until the "
        "apply if the jobspec reads files or calls `uuidv4()`.",
        api=UNMAPPED,
    )


class JobLookup(JobOutputs):
    """Reads a job."""

    id: str = output("The job's ID.")
    job_id: str = attr("ID of the job.", api="ID")
    namespace: str = attr("Namespace of the job.", default="default")
    datacenters: list[str] = output("The datacenters that the job may run in.", api=UNMAPPED)
    job_modify_index: int = output("Raft index of the last change to the job's definition.")
    modify_index: int = output("Raft index of the last change to the job or its status.")
    name: str = output("The job's name.")
