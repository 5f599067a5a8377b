"""Binding a plan to the files that a job reads, except those that its own apply writes.

Terraform plans each job again during apply, and fails if `file_digests` differs from the first
plan. That stops an edit that nobody has reviewed. To let a file through that another resource has
just written, the second plan has to repeat what the first one promised.
"""

import json
from hashlib import sha256

from nomad_provider.jobspec import files
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.ledger import Ledger
from nomad_provider.lifecycle.private import Private, Record
from nomad_provider.resources.job import command, promise, refusals
from nomad_provider.resources.job.memo import Memo
from nomad_provider.resources.job.promise import Promise
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import Wanted, source_of
from nomad_schemas.core import known, replace
from nomad_schemas.job import Job


class _Notes(Record):
    #: A packed `Promise`, with the files as this plan call read them.
    promise: str | None = None
    #: What `file_digests` would be, if the plan did not have to repeat the first one.
    true_digests: dict[str, str] | None = None


class Binding:
    """Serves one call of a job."""

    def __init__(self, private: Private, ledger: Ledger, memo: Memo | None) -> None:
        self._ledger = ledger
        self._notes, self._record = private.notes_as(_Notes), private.memory(JobRecord)
        self._stopped = memo.stopped_for if memo else {}

    def to_repeat(self, change: Change[Job]) -> Promise | None:
        """Return the first plan's promise, if this apply has written one of the files since.

        If somebody else has, fail. If this call may belong to a new plan, leave that to Terraform.
        """
        if change.predecessor or (change.prior and change.shown) or not _may_read(change.config):
            return None
        # Once the old job is stopped, a refusal would leave it so.
        was_stopped = (subject := _subject(change)) in self._stopped
        first = self._stopped.pop(subject, None) or promise.find(subject, self._ledger)
        if not first or not (changed := files.names_changed(first.files)):
            return None
        if not was_stopped and (edited := self._edited_by_others(first)):
            error = refusals.files_changed_since_plan(edited)
        elif first.renders and first.rendered is None:
            error = refusals.files_written_after_rendering(changed)
        else:
            return first
        if command.saved_plan() or (command.is_apply() and first.run == self._ledger.run):
            raise error
        return None

    def bind(self, change: Change[Job], wanted: Wanted | None, first: Promise | None) -> None:
        """Finish a plan. `wanted` is the job that it registers, and `first` is `to_repeat`."""
        planned, self._notes.promise = change.planned, None
        read = wanted.files if wanted else change.prior and self._record.files
        changes = change.writes or planned != change.prior
        if read and changes and _may_read(change.config) and known(planned.file_digests):
            # Terraform compares only what a plan knows, and an update leaves the rest unknown.
            rendered = planned.rendered if wanted and "rendered" in change.predicted else None
            made = Promise(
                _subject(change),
                self._ledger.run,
                read,
                planned.file_digests,
                registers=wanted is not None,
                renders=rendered is not None,
                rendered=rendered,
            )
            self._notes.promise = made.packed()
            change.note = (first or made).for_handover()
        if first and first.registers:
            self._notes.true_digests = planned.file_digests or {}
            if not wanted and change.prior:  # the apply has put back the text that Nomad has
                self._record.true_digests = self._notes.true_digests
            change.set(file_digests=first.file_digests)
            if first.renders:
                change.set(rendered=first.rendered)

    def check_before_registering(self, wanted: Wanted) -> None:
        if (made := self._made) and (names := files.names_changed(made.files)):
            raise refusals.files_changed_since_plan(names)
        wanted.true_digests = self._notes.true_digests

    def check_before_replacing(self) -> None:
        """Terraform compares a replacement's two plans only after it has destroyed the old job."""
        if made := self._made:
            if names := self._edited_by_others(made):
                raise refusals.files_changed_since_plan(names)
            self._stopped[made.subject] = made

    @property
    def _made(self) -> Promise | None:
        return promise.from_text(self._notes.promise or "")

    def _edited_by_others(self, first: Promise) -> list[str]:
        """Name the files that have changed since the plan, and not while it was being applied."""
        began = command.apply_began(made_the_plan=first.run == self._ledger.run)
        changed = files.changed_reads(first.files)
        return [files.name_of(c) for c in changed if not began or files.written_at(c) < began]


def corrected(state: Job, record: JobRecord) -> Job:
    """Replace what an apply had to store because its plan had promised it."""
    if record.true_digests is None:
        return state
    digests, record.true_digests = record.true_digests, None
    return replace(state, file_digests=digests or None, rendered=None)


def _may_read(config: Job) -> bool:
    return bool(known(config) and config.hcl2 and config.hcl2.allow_fs)


def _subject(change: Change[Job]) -> str:
    """Terraform does not tell a provider the resource's address."""
    source, prior = source_of(change.config)._replace(secret_variables={}), change.prior
    version = prior and (prior.id, prior.namespace, prior.submit_time)
    named = json.dumps([source, change.config.namespace, version], sort_keys=True)
    return sha256(named.encode()).hexdigest()
