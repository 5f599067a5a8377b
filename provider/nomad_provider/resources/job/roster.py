"""Telling from one list of jobs which of them a refresh need not read."""

from collections import Counter
from contextlib import suppress
from threading import Lock

from nomad_provider.client import Json, NomadError
from nomad_provider.resources.job import marker
from nomad_provider.resources.job.address import Address
from nomad_provider.resources.job.record import JobRecord
from nomad_schemas.job import Job

# A namespace may hold far more jobs than the state does, so a few are cheaper to read one by one.
_READS_BEFORE_LISTING = 10


def is_at_rest(state: Job, record: JobRecord, *, renders: bool) -> bool:
    """Tell whether a refresh of the very same document would leave the state as it is."""
    in_doubt = record.seen or record.unconfirmed or record.unverified or record.collected
    return bool(
        record.modify_index
        and not (in_doubt or state.read_allocation_ids or state.stop)
        and renders == bool(state.rendered)
        and marker.unmarked(state.jobspec) == state.jobspec
    )


def is_as_listed(state: Job, record: JobRecord, entry: Json | None) -> bool:
    """Every write to a job, even of its status, raises its `ModifyIndex`."""
    return (
        entry is not None
        and entry["ModifyIndex"] == record.modify_index
        and str(entry["SubmitTime"]) == state.submit_time  # indexes start anew in a rebuilt cluster
    )


class Roster:
    """Only a plan refreshes, and each list is fetched during that plan."""

    def __init__(self) -> None:
        self._guard = Lock()
        self._asked: Counter[tuple[str, str]] = Counter()
        self._lists: dict[tuple[str, str], dict[str, Json]] = {}

    def entry(self, address: Address) -> Json | None:
        """Return the job's entry, if its list is at hand. No call waits for another's request."""
        scope = (address.region, address.namespace)
        with self._guard:
            self._asked[scope] += 1
            is_due = self._asked[scope] == _READS_BEFORE_LISTING
        if is_due:
            with suppress(NomadError):  # a token may have read-job without list-jobs
                jobs = address.nomad.get_all("/v1/jobs", filter='ParentID == ""', **address.scope)
                self._lists[scope] = {
                    job["ID"]: {key: job[key] for key in ("ModifyIndex", "SubmitTime")}
                    for job in jobs
                }
        return self._lists.get(scope, {}).get(address.id)
