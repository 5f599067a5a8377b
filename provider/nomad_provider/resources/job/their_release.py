"""Living beside a pipeline that deploys the same job with `nomad job run`.

A refresh shows the variables of that release in the state, so that Terraform's own
`ignore_changes` can hold on to them. Text and values that only the pipeline gave may be secrets.
The state has a mark in their place, and they are fetched when the job is registered.
"""

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.comparing import compare
from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.hcl.syntax import MalformedError
from nomad_provider.jobspec.parsing import variables
from nomad_provider.jobspec.source import Source, clean
from nomad_provider.jobspec.stored.submission import stored_source
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import job_fields, marker
from nomad_provider.resources.job.marker import THEIR_VALUE
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import JobCache, Wanted, source_of
from nomad_schemas.job import Job


def variables_to_show(
    cache: JobCache, address: Address, live: Json, state: Job, own: dict[str, str]
) -> dict[str, str] | None:
    """Return `own` as the live version's source changes it. None if that source tells nothing."""
    ours = source_of(state)
    try:
        declared = {} if ours.is_json else variables.declared(clean(ours.text))
        if not (declared and (theirs := _their_source(address, live, ours))):
            return None
        shown = with_their_values(own, ours, theirs, set(declared))
    except (MalformedError, ProviderError) as error:
        if isinstance(error, ProviderError) and not error.path:  # it is not about a text
            raise
        return None
    if shown == job_fields.variables_of(state):
        return shown
    # Where the configuration has no `vars`, even a plan that ignores the jobspec would drop these.
    if not own and not same_text(ours.text, theirs.text):
        return None
    # For a version that came without a source, Nomad shows an older one.
    their_gaps, our_gaps = (
        _gaps(cache, cache.parse_stored(s, state.namespace), live) for s in (theirs, ours)
    )
    is_nearer = their_gaps is not None and (not their_gaps or their_gaps < (our_gaps or set()))
    return shown if is_nearer else None


def with_their_values(
    own: dict[str, str], ours: Source, theirs: Source, declared: set[str]
) -> dict[str, str]:
    our_files, their_files = (_values_in_files(source) for source in (ours, theirs))
    in_files = (n for n, value in their_files.items() if n in own or our_files.get(n) != value)
    given = dict.fromkeys(in_files, THEIR_VALUE) | {
        name: THEIR_VALUE if own.get(name, THEIR_VALUE) == THEIR_VALUE else value
        for name, value in theirs.variables.items()
    }
    return own | {name: value for name, value in given.items() if name in declared}


def keeps_their_text(prior: Job, arguments: Job, record: JobRecord) -> bool:
    """Only `ignore_changes` gives the arguments the marked text."""
    is_ignored = arguments.jobspec == prior.jobspec and bool(marker.mark_in(prior.jobspec))
    return is_ignored and record.has_drifted(arguments)


def wanted_over(
    cache: JobCache, prior: Job, arguments: Job, namespace: str | None, record: JobRecord
) -> Wanted:
    """Parse an update's job, with whatever its `ignore_changes` keeps of the live version."""
    ours, address = source_of(arguments), record.address(cache.nomad, prior)
    borrowed = job_fields.variables_of(arguments).keys() - ours.variables.keys()
    keeps_text = keeps_their_text(prior, arguments, record)
    if not (borrowed or keeps_text) or not (live := address.find()):
        return cache.parse(ours, namespace, record.region)
    if not (theirs := _their_source(address, live, ours)):
        raise _no_source(prior.id)
    if keeps_text:
        secrets = {n: v for n, v in ours.secret_variables.items() if n not in theirs.variables}
        whole = theirs._replace(secret_variables=secrets, strict=False)
        released = cache.parse_stored(whole, prior.namespace)
        is_sure = record.is_applied(live) or impure_functions(theirs)
        if not released or (_gaps(cache, released, live) and not is_sure):
            raise _no_source(prior.id)
        record.after_parsing(released)
        given = {*ours.variables, *ours.secret_variables, *_values_in_files(ours)}
        borrowed |= {*theirs.variables, *_values_in_files(theirs)} - given
        ours = ours._replace(text=theirs.text, allow_fs=theirs.allow_fs)
        namespace = namespace or prior.namespace  # theirs may have come from a flag
    return cache.parse(with_borrowed(ours, theirs, borrowed), namespace, record.region)


def with_borrowed(ours: Source, theirs: Source, names: set[str]) -> Source:
    flags = {name: value for name, value in theirs.variables.items() if name in names}
    in_files = {n: a for n, a in variables.from_files(theirs.var_files).items() if n in names}
    var_files = (*ours.var_files, variables.as_file(in_files)) if in_files else ours.var_files
    return ours._replace(variables={**flags, **ours.variables}, var_files=var_files)


def _their_source(address: Address, live: Json, ours: Source) -> Source | None:
    stored = stored_source(address.nomad, live, address.region)
    if not stored or stored.source.is_json != ours.is_json:
        return None
    # Only the user's own text may read this machine's files.
    return stored.source._replace(
        allow_fs=ours.allow_fs and same_text(ours.text, stored.source.text)
    )


def _values_in_files(source: Source) -> dict[str, str]:
    return {name: found.value for name, found in variables.from_files(source.var_files).items()}


def _gaps(cache: JobCache, parsed: Wanted | None, live: Json) -> set[str] | None:
    """Return where a source does not give the live job. Scaling and stopping keep the source."""
    if parsed is None:
        return None
    found = compare.changes(
        cache.nomad, parsed.canonical, live, ignore_counts=job_fields.groups(live)
    )
    return {path for path, _ in found if not (live["Stop"] and path.endswith("Scaling > Enabled"))}


def _no_source(job_id: str) -> ProviderError:
    return ProviderError(
        f'The version of job "{job_id}" that runs now cannot be kept',
        "ignore_changes keeps a part of the version that was deployed outside Terraform. But "
        "Nomad has no source that gives that version without reading files, so this edit would "
        "undo it. Make the edit where that version comes from. Or remove the ignore_changes "
        "entry, to deploy this configuration's job.",
        ("jobspec",),
    )
