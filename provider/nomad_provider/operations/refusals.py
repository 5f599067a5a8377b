"""Why an operation cannot be carried out on a job. Each refusal names the way out."""

from collections.abc import Callable, Collection
from contextlib import suppress

from nomad_provider.client import Json, SuppressForbidden, UnreachableError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Notice
from nomad_provider.lifecycle.identity import Identity
from nomad_provider.lifecycle.peers import Peers
from nomad_provider.operations.address import Address
from nomad_provider.operations.health.causes import quoted
from nomad_provider.operations.health.verdicts import is_parameterized, is_template
from nomad_schemas.core import UNKNOWN, known
from nomad_schemas.operations.jobs import JobOperation, Promote, Restart
from nomad_schemas.operations.launches import Dispatch


def _missing(address: Address) -> Notice:
    return Notice(
        "The job does not exist",
        f'Nomad has no job "{address.id}" in namespace "{address.namespace}". Correct job_id '
        "or namespace, or have job_id refer to the nomad_job that makes the job.",
        ("job_id",),
    )


def existing(address: Address) -> Json:
    job: Json | None = address.find()
    if job is None:
        raise ProviderError(*_missing(address))
    return job


def check_at_plan(address: Address, peers: Peers, check: Callable[[Json], None]) -> list[Notice]:
    """Refuse now what is sure to be refused at apply, and return warnings for the caller to give.

    Any argument may be unknown. A missing job is no error: another provider block may create it.
    """
    names = (address.id, address.namespace)
    if not known(list(names)) or peers.may_write(Identity("job", names)):
        return []
    with suppress(UnreachableError), SuppressForbidden():  # this run may bring up the cluster
        if (job := address.find()) is None:
            return [_missing(address)]
        check(job)
    return []


def _unfit(job: Json, reason: str, argument: str = "job_id") -> ProviderError:
    return ProviderError(f"Invalid {argument}", f'Job "{job["ID"]}" {reason}.', (argument,))


def of_dispatch(job: Json, config: Dispatch) -> None:
    if not is_parameterized(job):
        raise _unfit(job, "has no parameterized block, so it cannot be dispatched")
    if job["Stop"]:
        raise _unfit(job, "is stopped")
    rules = job["ParameterizedJob"]
    if config.meta is not UNKNOWN:
        required, meta = set(rules["MetaRequired"] or ()), config.meta or {}
        permitted = required.union(rules["MetaOptional"] or ())
        given = {key for key, value in meta.items() if value is not None}
        if missing := required - given:
            raise _unfit(job, f"requires {quoted(missing)} in meta", "meta")
        # An unknown value may turn out to be null.
        if extra := {key for key in given - permitted if known(meta[key])}:
            allowed = quoted(permitted) or "no keys"
            raise _unfit(job, f"does not permit {quoted(extra)} in meta, but {allowed}", "meta")
    argument = "payload" if config.payload_wo is None else "payload_wo"
    if known([config.payload, config.payload_wo]):
        has_payload = config.payload or config.payload_wo
        if rules["Payload"] == "required" and not has_payload:
            raise _unfit(job, "requires a payload", argument)
        if rules["Payload"] == "forbidden" and has_payload:
            raise _unfit(job, "forbids a payload", argument)


def of_periodic_force(job: Json, _: JobOperation) -> None:
    if job["Periodic"] is None:
        raise _unfit(job, "has no periodic block, so it cannot be launched")
    if is_parameterized(job):
        raise _unfit(job, "is parameterized, so only the jobs dispatched from it can be launched")
    if job["Stop"] or not job["Periodic"]["Enabled"]:
        raise _unfit(job, "is stopped" if job["Stop"] else "has its periodic block disabled")


def of_promote(job: Json, config: Promote) -> None:
    if job["Type"] not in ("service", "system"):
        raise _unfit(job, f"is a {job['Type']} job, which has no deployments")
    _chosen_groups(job, config.groups)


def of_restart(job: Json, config: Restart) -> None:
    if is_template(job):
        raise _unfit(job, "only launches other jobs, and has no allocations to restart")
    if config.reschedule is True and job["Type"] == "sysbatch":
        raise _unfit(job, "is a sysbatch job, which Nomad does not reschedule", "reschedule")
    if config.reschedule is True and config.tasks and known(config.tasks):
        raise _unfit(job, "can be rescheduled only with all of an allocation's tasks", "tasks")
    groups = _chosen_groups(job, config.groups)
    _require_names(job, "tasks", config.tasks, {t["Name"] for g in groups for t in g["Tasks"]})


def _chosen_groups(job: Json, names: list[str] | None) -> list[Json]:
    groups: list[Json] = job["TaskGroups"]
    _require_names(job, "groups", names, {group["Name"] for group in groups})
    return [g for g in groups if g["Name"] in names] if known(names) and names else groups


def _require_names(
    job: Json, argument: str, names: list[str] | None, choices: Collection[str]
) -> None:
    given = () if names is UNKNOWN else filter(known, names or ())
    if strangers := set(given).difference(choices):
        reason = (
            f"has no {quoted(strangers)} among the {argument} to choose from: {quoted(choices)}"
        )
        raise _unfit(job, reason, argument)


def lost_outcome(job_id: str, *, to_accept: str, to_repeat: str) -> ProviderError:
    """The refusal for work that must run once, when nobody can say any more whether it has.

    Each way out is an instruction, such as "run `terraform untaint 'ADDRESS'`".
    """
    return ProviderError(
        f'The outcome of job "{job_id}" is lost',
        "An earlier apply started it and did not see it end, and Nomad has collected it since. "
        "Find out whether it did its work.\n\n"
        f"If it did, {to_accept}.\nTo run it again, {to_repeat}.\n"
        "To destroy everything, run `terraform destroy -refresh=false`.",
    )
