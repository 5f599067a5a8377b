"""Rebuilding a job's record from its state.

If the provider is killed during an update, Terraform stores the state from before that update,
without its private state. The update may or may not have reached Nomad.
"""

from nomad_provider.client import Json
from nomad_provider.lifecycle.private import Private
from nomad_provider.resources.job import marker
from nomad_provider.resources.job.facts import differences, parse_stored
from nomad_provider.resources.job.memo import Memo
from nomad_provider.resources.job.record import (
    JobRecord,
    has_secrets,
    is_as_refreshed,
    new_record,
    snapshot,
    take_as_applied,
)
from nomad_provider.resources.job.traits import waits
from nomad_schemas.job import Job


def is_lost(private: Private) -> bool:
    """The Go provider keeps no record either, but it always leaves private state of its own."""
    record = private.memory(JobRecord)
    return not (private.foreign or record.applied or record.inputs)


def recall(state: Job, record: JobRecord) -> None:
    """Restore what the state itself shows. The last refresh has marked any trouble in it."""
    note = marker.note_in(state.jobspec)
    record.salt = record.salt or new_record(state).salt
    record.drifted |= note == marker.DRIFTED
    record.unverified |= note == marker.UNVERIFIED
    record.unconfirmed |= note == marker.UNCONFIRMED or (state.run_once and state.status != "dead")
    record.completed = state.run_once and not (note or record.unconfirmed)


def recover(memo: Memo, live: Json | None, state: Job, record: JobRecord) -> None:
    """Restore the rest, by comparing Nomad's job with the stored jobspec."""
    written_since = live is not None and not is_as_refreshed(live, state, record)
    # The state lacks the write-only variables, so its jobspec would give another job.
    stored = None if has_secrets(state) else parse_stored(memo, state)
    if state.file_digests and not (stored and stored.file_digests() == state.file_digests):
        record.drifted = True
    elif live and (written_since or (stored and stored.files)):
        record.drifted |= not stored or bool(differences(memo.nomad, stored, live, record, state))
    if stored and not (record.drifted or record.unverified):
        stored.describe_in(record)
    elif stored:
        record.region = stored.region
    record.unconfirmed |= written_since and waits(state)
    record.completed &= not (written_since or record.drifted)
    if live:
        take_as_applied(record, snapshot(record, live))
