"""Carrying out a job's plan, without overwriting an edit that the plan did not see."""

from collections.abc import Callable
from contextlib import suppress

from nomad_provider.client import Deadline, Json, RequestError
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.framework.base import Resource
from nomad_provider.jobspec.comparing.compare import dropped_paths
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.stored.submission import is_stored_for, stored_source, submission
from nomad_provider.operations.address import Address
from nomad_provider.operations.children import Standing, standing_of
from nomad_provider.operations.waits.job import JobWait
from nomad_provider.resources.job import (
    decide,
    explain,
    job_fields,
    outputs,
    refusals,
    run_once,
    stopping,
)
from nomad_provider.resources.job.facts import missing_volumes
from nomad_provider.resources.job.job_fields import waits
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.their_release import keeps_their_text
from nomad_provider.resources.job.wanted import JobCache, Wanted, as_new_version
from nomad_schemas.core import known, replace, replace_named
from nomad_schemas.job import Job
from nomad_schemas.timeouts import seconds_allowed

_OVERTAKEN = "Enforcing job modify index"
#: Long enough for a volume that is being created without a depends_on.
_SECONDS_FOR_A_VOLUME = 15


def deadline(job: Job, operation: str) -> Deadline:
    return Deadline(seconds_allowed(job.timeouts, operation, "5m"))


class JobWriter:
    """One create or update. Each state that is true of the cluster becomes the checkpoint."""

    def __init__(
        self, handler: Resource[Job], prior: Job | None, plan: Job, *, operation: str = ""
    ) -> None:
        """`prior` is None unless the handler's record is this very job's."""
        self._handler, self._prior, self._plan, self._state = handler, prior, plan, plan
        self._record = handler.private.memory(JobRecord) if prior else JobRecord()
        self._operation = operation or ("update" if prior else "create")
        self._until = deadline(plan, self._operation)
        self._takes_over = False

    def register(
        self, wanted: Wanted, live: Json | None, once_registered: Callable[[], None] = lambda: None
    ) -> Job:
        """Register the job, after purging one that Nomad could not turn into it."""
        address, arguments = wanted.address(self._handler.nomad), self._plan
        if wanted.is_blocked_by(live):
            raise refusals.other_kind_running(wanted)
        if wanted.changes_kind_of(live):
            stopping.await_end(address, self._until)
            address.deregister(purge=True)
            live = None
        if self._is_wanted_run(address, wanted, live) and live:
            # Even an identical job is a new version, and so a new run, if another token sends it.
            index = live["JobModifyIndex"]
        else:
            self.await_volumes(wanted, live)
            if live and (self._record.tagged or run_once.has_tag(live)):
                run_once.remove_tags(address)
            index = _register(
                address,
                live,
                lambda now: self._job_to_send(address, wanted, now),
                lambda now: self._is_ours(wanted, now),
                PolicyOverride=bool(arguments.policy_override),
                Submission=submission(wanted.source),
            )
        self._state = replace(_named(arguments, address, index), file_digests=wanted.file_digests())
        once_registered()
        keeps_text = bool(self._prior and keeps_their_text(self._prior, arguments, self._record))
        self._record.after_register(wanted, arguments, keeps_their_text=keeps_text)
        state = self._after_write(address, index, wanted)
        # The plan has promised each count, and an autoscaler may have moved one since.
        has_kept_counts = wanted.kept_counts(None, arguments) and known(arguments.task_groups)
        return replace(state, task_groups=arguments.task_groups) if has_kept_counts else state

    def _is_ours(self, wanted: Wanted, live: Json) -> bool:
        if live["Stop"] != wanted.is_stopped(self._plan):
            return False
        return not self._record.differences(self._handler.nomad, wanted, live, self._plan)

    def _job_to_send(self, address: Address, wanted: Wanted, live: Json | None) -> Json:
        prior, arguments, record = self._prior, self._plan, self._record
        self._require_planned_job(address, live)
        if self._is_edited(live) and live and not self._is_ours(wanted, live):
            raise refusals.edited_since_plan(live)
        self._takes_over = prior is None and live is not None and not live["Stop"]
        builds_on = prior or arguments.preserve_counts or self._takes_over
        job = wanted.over(live if builds_on else None, record.counts, arguments)
        if arguments.run_once:
            job["VersionTag"] = run_once.TAG
        if live is None:
            return job
        insists = decide.needs_new_version(live, record, arguments)
        if self._takes_over and not insists:
            # A takeover replaces the stored source, retries a failed deployment, and shows to
            # another provider block's delete. But a new version runs a batch job again.
            is_batch = job_fields.is_batch(live)
            insists = not is_batch or (waits(arguments) and standing_of(address) is Standing.FAILED)
        return as_new_version(job, live) if insists and self._is_ours(wanted, live) else job

    def _is_wanted_run(self, address: Address, wanted: Wanted, live: Json | None) -> bool:
        """Tell whether Nomad is running the wanted `run_once` job, or has completed it."""
        prior, arguments, record = self._prior, self._plan, self._record
        is_retry = prior and decide.may_have_run(prior, record) and record.has_inputs(wanted)
        if live is None and prior and is_retry and arguments.run_once:
            raise run_once.lost(prior)
        if not (live and decide.may_be_the_wanted_run(live, record, arguments)):
            return False
        destroyed = self._handler.peers.destroyed[self._handler.kind]
        if any((job.id, job.namespace) == (address.id, address.namespace) for job in destroyed):
            return False
        if not ((is_retry and record.is_applied(live)) or self._is_same_run(address, wanted, live)):
            return False
        if (standing := standing_of(address)) is Standing.LOST:
            raise run_once.lost_allocations(live)
        if standing is Standing.FAILED:
            return False
        if not prior:
            self._handler.warn(
                f'Nomad has a run of job "{address.id}" already',
                "This resource takes that run as its own, as it must after an apply that did not "
                "finish. To run the job once more, apply with -replace.",
            )
        return True

    def _is_same_run(self, address: Address, wanted: Wanted, live: Json) -> bool:
        def differing(other: Json) -> set[str]:
            found = self._record.differences(address.nomad, wanted, other, self._plan)
            return {difference.path for difference in found}

        if not (paths := differing(live)) or not impure_functions(wanted.source):
            return not paths
        # Another result of uuidv4() is no other job. A second parse shows where those are.
        again = JobCache(address.nomad).parse(wanted.source, wanted.namespace)
        stored = stored_source(address.nomad, live, address.region)
        return paths <= differing(again.canonical) and is_stored_for(stored, wanted.source)

    def await_volumes(self, wanted: Wanted, live: Json | None) -> None:
        """Nomad does not look at a job again when a CSI volume that it lacked appears."""
        address = wanted.address(self._handler.nomad)
        job = wanted.over(live, self._record.counts, self._plan)
        missing = sorted(job_fields.csi_volumes(job) - job_fields.csi_volumes(live or {}))
        for _ in address.nomad.poll(Deadline(_SECONDS_FOR_A_VOLUME)):
            if not (missing := missing_volumes(address, missing)):
                return
        raise refusals.without_volume(wanted, missing[0])

    def restart(self, address: Address, tag: Json | None = None) -> Job:
        """Run the job as it last ran, for a resource that ignores changes to its jobspec."""

        def job_to_send(live: Json | None) -> Json:
            self._require_planned_job(address, live)
            if live and self._is_edited(live):
                raise refusals.edited_since_plan(live)
            # Stopping a job also switches off its scaling policies.
            versions = address.versions()
            last = next((job for job in versions if not job["Stop"]), versions[0])
            job = {**last, "Stop": False, "VersionTag": tag}
            return job if versions[0]["Stop"] else as_new_version(job, versions[0])

        index = _register(address, address.find(), job_to_send, lambda live: not live["Stop"])
        self._state = _named(self._state, address, index)
        return self._after_write(address, index)

    def run_again(self, address: Address) -> None:
        """Finish the replacement of a batch job under create_before_destroy.

        Its create came first, looked just like the create after a kill, and took the old run.
        """
        try:
            run_once.remove_tags(address)
            self.restart(address, run_once.TAG if self._plan.run_once else None)
            self._handler.stop_if_interrupted()
        except ProviderError as error:
            error.detail += (
                "\n\nThis run was the last step of a replacement. Run `terraform state rm "
                "'ADDRESS'`, and apply. That waits for the run, and repeats it if it has failed."
            )
            raise
        self._handler.warn(
            f'Job "{address.id}" was run again, as the last step of its replacement',
            "Under create_before_destroy, what depends on this resource does not wait for that "
            "run. To run it first, change the jobspec or a variable instead.",
        )

    def stop(self, address: Address, prior: Job) -> Job:
        live = address.find()
        if live and not live["Stop"]:
            if self._is_edited(live):
                raise refusals.edited_since_plan(live)
            address.deregister(purge=False)
            self._record.after_stop(live := address.find(), self._state)
        if live is None:
            return replace(prior, stop=True, status="dead")
        self._save(outputs.read(address, live, self._state, self._record))
        return self._await_stop(address, live)

    def follow(self, address: Address, stored: Json) -> Job:
        self._save(outputs.read(address, stored, self._state, self._record))
        if not (waits(self._state) and self._record.unconfirmed):
            names = ("deployment_id", "deployment_status")
            return replace_named(self._state, {n: getattr(self._prior, n, None) for n in names})
        wait = JobWait(address, stored, self._state)
        has_timeout = getattr(self._state.timeouts, self._operation, None)
        try:
            notices = wait.follow(self._until if has_timeout else None)
        finally:
            last = wait.deployment or {"ID": "", "Status": ""}
            self._save(
                replace(self._state, deployment_id=last["ID"], deployment_status=last["Status"])
            )
        self._record.after_success(self._state)
        self._handler.report.warn_all(notices)
        return self._read_again(address, stored)

    def _require_planned_job(self, address: Address, live: Json | None) -> None:
        """A plan promises `create_index` wherever only a purge can change it."""
        promised = self._plan.create_index
        if promised and known(promised) and not (live and live["CreateIndex"] == int(promised)):
            raise refusals.purged_since_plan(address.id)

    def _is_edited(self, live: Json | None) -> bool:
        return bool(live and self._prior and self._record.edited_since_refresh(live, self._prior))

    def _after_write(self, address: Address, index: int, wanted: Wanted | None = None) -> Job:
        if waits(self._state):
            self._record.before_wait()
        self._save(self._state)
        try:
            stored = _stored_at(address, index)
            if wanted:
                self._check_stored(address, wanted, stored)
            self._state = self.follow(address, stored)
            return self._await_stop(address, stored) if stored["Stop"] else self._state
        except CancelledError as error:
            if self._operation == "create" and self._takes_over and not self._state.run_once:
                # The instance that had the job is still in the state, and two must not share it.
                self._handler.checkpoint = None
                raise
            return self._leave_to_next_plan(address, error)
        except ProviderError as error:
            if isinstance(error, RequestError) and not waits(self._state):
                return self._leave_to_next_plan(address, error)
            # This status is all that the delete of a tainted resource will know.
            if self._state.run_once or self._state.deployment_status in ("successful", ""):
                self._save(replace(self._state, deployment_status=run_once.UNFINISHED))
            with suppress(ProviderError):
                if self._state.run_once and standing_of(address) is Standing.FAILED:
                    self._save(replace(self._state, deployment_status=run_once.FAILED))
            raise

    def _leave_to_next_plan(self, address: Address, error: ProviderError) -> Job:
        self._handler.warn(
            f'Job "{address.id}" was registered, but not followed to the end',
            f"{error}\n\nIt is in the state. The next plan looks at how it went.",
        )
        state: Job = outputs.without_unknowns(self._state)
        return state

    def _check_stored(self, address: Address, wanted: Wanted, stored: Json) -> None:
        preserves = self._state.preserve_resources
        dropped = dropped_paths(wanted.canonical, stored, ignore_resources=preserves)
        self._record.after_storing(wanted, stored, dropped)
        if dropped:
            self._handler.warn(*explain.of_dropped(wanted.id, dropped))
        has_secrets = wanted.source.secret_variables
        if has_secrets and not stored_source(address.nomad, stored, address.region):
            self._handler.warn(
                "Nomad cannot tell that a job has write-only variables",
                f'Nomad did not keep the source of job "{wanted.id}", which says so. An import or '
                "an export of the job would write its secrets to a file. Raise job_max_source_size "
                "on the servers, or keep the secrets in a nomad_variable.",
            )

    def _await_stop(self, address: Address, stopped: Json) -> Job:
        if not waits(self._state):
            return self._state
        stopping.await_end(address, self._until)
        return self._read_again(address, stopped)

    def _read_again(self, address: Address, stored: Json) -> Job:
        """Take in the status that a wait has brought about."""
        live = address.find()
        if live is None or live["JobModifyIndex"] != stored["JobModifyIndex"]:
            return self._state
        return outputs.read(address, live, self._state, self._record)

    def _save(self, state: Job) -> None:
        self._state = self._handler.checkpoint = state
        self._handler.private.remember(self._record)


def _register(
    address: Address,
    just_read: Json | None,
    job_to_send: Callable[[Json | None], Json],
    is_ours: Callable[[Json], bool],
    **request: object,
) -> int:
    """Register what `job_to_send` makes of the live job, and return Nomad's index of the write.

    Should `just_read` be stale, Nomad refuses, and the job is read again.
    `is_ours` recognises the result, should the reply be lost.
    """
    first = [just_read]

    def attempt() -> int:
        live = first.pop() if first else address.find()
        job, index = job_to_send(live), live["JobModifyIndex"] if live else 0

        def landed() -> Json | None:
            now: Json | None = address.find()
            return now if now and now["JobModifyIndex"] != index and is_ours(now) else None

        body = {"Job": job, "EnforceIndex": True, "JobModifyIndex": index, **request}
        reply = address.nomad.put("/v1/jobs", body=body, landed=landed, **address.scope)
        return int(reply["JobModifyIndex"])

    until = Deadline(refusals.SECONDS_TO_APPEAR)
    return address.nomad.retry(attempt, on=(_OVERTAKEN, *refusals.NOT_THERE_YET), until=until)


def _stored_at(address: Address, index: int) -> Json:
    """Return the version that a write made, even if somebody has written another since."""
    live: Json = address.get()
    if live["JobModifyIndex"] <= index:  # for an identical job, Nomad 1.11 reports a later index
        return live
    return next((v for v in address.versions() if v["JobModifyIndex"] <= index), live)


def _named(state: Job, address: Address, index: int) -> Job:
    return replace(
        state, id=address.id, name=address.id, namespace=address.namespace, modify_index=str(index)
    )
