"""Refreshing and importing: finding out whether Nomad's job is still the jobspec's."""

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import NotFoundError
from nomad_provider.jobspec.comparing.compare import same_job
from nomad_provider.jobspec.files.calls import may_call
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.stored.submission import stored_source
from nomad_provider.operations.address import Address
from nomad_provider.operations.waits.job import JobWait
from nomad_provider.resources.job import job_fields, marker, outputs, their_release
from nomad_provider.resources.job.decide import may_have_run
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import JobCache, Wanted, source_of
from nomad_schemas.core import replace
from nomad_schemas.job import Hcl2, Job


def is_as_listed(state: Job, record: JobRecord, entry: Json, *, renders: bool) -> bool:
    """Tell whether a refresh would leave the state as it is.

    Every write to a job, even of its status, raises its `ModifyIndex`.
    """
    in_doubt = record.seen or record.unconfirmed or record.unverified or record.collected
    return (
        not (in_doubt or state.read_allocation_ids or state.stop or marker.mark_in(state.jobspec))
        and renders == bool(state.rendered)
        and entry["ModifyIndex"] == record.modify_index
        and str(entry["SubmitTime"]) == state.submit_time  # indexes start anew in a rebuilt cluster
    )


def refresh(
    cache: JobCache, address: Address, live: Json | None, state: Job, record: JobRecord
) -> Job:
    if live is None:
        return _without_job(address, state, record)
    is_new_version = record.applied is None or not record.is_as_refreshed(live, state)
    if is_new_version and _is_revert_to_secrets(address, live, state, record):
        record.after_revert_to_secrets()
    if state.rendered and record.edited_since_refresh(live, state):
        state = replace(state, rendered=None)
    if record.applied is None:
        _adopt(cache, live, state, record)
        state = replace(state, submit_time=str(live["SubmitTime"]))
    record.after_refresh(live, state)
    has_drifted = record.has_drifted(state)
    if record.unconfirmed and not has_drifted and JobWait(address, live, state).has_succeeded():
        record.after_success(state)
    text = marker.unmarked(state.jobspec)
    if mark := record.mark(state, stopped=live["Stop"]):
        text = marker.marked(text, mark, is_json=bool(state.json))
    if not has_drifted:
        state = _with_variables(state, record.own_vars, record)
    elif mark and is_new_version:
        shown = their_release.variables_to_show(
            cache, address, live, state, _own_vars(state, record)
        )
        state = _with_variables(state, shown, record)
    fresh = replace(outputs.read(address, live, state, record), jobspec=text)
    cache.refreshed.put((address, fresh.modify_index), live)
    return fresh


def _without_job(address: Address, state: Job, record: JobRecord) -> Job:
    """Keep the resource of a collected job wherever a create would run it by mistake."""
    if not (state.stopped or (state.run_once and record.completed) or may_have_run(state, record)):
        raise NotFoundError(f'Nomad has no job "{address.id}"')
    record.after_refresh(None, state)
    rendered = state.rendered if outputs.renders(address.nomad, state) else None
    return replace(state, rendered=rendered, stop=state.stop or record.collected, status="dead")


def _own_vars(state: Job, record: JobRecord) -> dict[str, str]:
    return job_fields.variables_of(state) if record.own_vars is None else record.own_vars


def _with_variables(state: Job, shown: dict[str, str] | None, record: JobRecord) -> Job:
    if shown is None:
        return state
    own = _own_vars(state, record)
    record.after_their_release(None if shown == own else own)
    if shown == job_fields.variables_of(state):
        return state
    return replace(state, hcl2=replace(state.hcl2 or Hcl2(), vars=shown or None))


def _is_revert_to_secrets(address: Address, live: Json, state: Job, record: JobRecord) -> bool:
    """Only a revert's source is read, since each read alters the variables that Nomad stores."""
    if record.had_secrets or record.is_as_refreshed(live, state):
        return False
    if not outputs.would_show_new_values(address.nomad, live, state):
        return False
    earlier = (job for job in address.versions() if job["Version"] < live["Version"])
    is_revert = any(same_job(job, live) for job in earlier)
    stored = stored_source(address.nomad, live, address.region) if is_revert else None
    return bool(stored and stored.lacks_secrets)


def _parse(cache: JobCache, state: Job) -> Wanted | None:
    return cache.parse_stored(source_of(state), state.namespace)


def _adopt(cache: JobCache, live: Json, state: Job, record: JobRecord) -> None:
    """Start the record of a job that the Go provider registered.

    A jobspec in HCL1, which nothing can parse, is taken to be the job's.
    """
    stored = _parse(cache, state)
    can_compare = stored and not (live["Stop"] or impure_functions(stored.source))
    differs = stored and can_compare and record.differences(cache.nomad, stored, live, state)
    record.after_adoption(live, state, stored, drifted=bool(differs))


def recover(cache: JobCache, live: Json | None, state: Job, record: JobRecord) -> None:
    """Complete a record that was lost, by comparing Nomad's job with the stored jobspec."""
    # The state lacks the write-only variables, so its jobspec would give another job.
    stored = None if job_fields.has_secrets(state) else _parse(cache, state)
    drifted = bool(state.file_digests) and not (
        stored and stored.file_digests() == state.file_digests
    )
    if live and not drifted and (state.file_digests or not record.is_as_refreshed(live, state)):
        drifted = not stored or bool(record.differences(cache.nomad, stored, live, state))
    record.after_recovery(live, state, stored, drifted=drifted)


def import_job(cache: JobCache, address: Address, stub: Job, record: JobRecord) -> Job:
    """Nomad may keep no source, or one that the job has outgrown."""
    from nomad_provider.jobspec.stored.readable import readable_json  # no plan needs it

    live = address.get()
    if not (recovered := stored_source(address.nomad, live, address.region)):
        state = replace(stub, jobspec=readable_json(cache.parser, live), json=True)
        record.after_adoption(live, state, None)
        return refresh(cache, address, live, state, record)
    source = recovered.source
    hcl2 = Hcl2(
        vars=dict(source.variables) or None,
        var_files=list(source.var_files) or None,
        vars_wo_version=0 if recovered.lacks_secrets else None,
    )
    state = replace(
        stub, jobspec=source.text, json=source.is_json, hcl2=None if hcl2 == Hcl2() else hcl2
    )
    stored = _parse(cache, state)
    same = stored is not None and not record.differences(cache.nomad, stored, live, state)
    record.after_adoption(live, state, stored, unverified=not same)
    # Only now, and never to be parsed: a text from Nomad must not read this machine's files.
    if not stored and may_call(state.jobspec):
        state = replace(state, hcl2=replace(hcl2, allow_fs=True))
    return refresh(cache, address, live, state, record)
