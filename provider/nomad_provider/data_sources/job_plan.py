"""`nomad_job_plan`: the dry run behind a `nomad_job`'s warning, as data."""

from contextlib import suppress

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import NotConfiguredError, ProviderError
from nomad_provider.diagnostics.masking import Mask
from nomad_provider.framework.base import DataSource
from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.jobspec.hcl.impure import impure_functions
from nomad_provider.jobspec.source import Source
from nomad_provider.jobspec.stored.submission import recover, submission
from nomad_provider.jobspec.walk import blocks
from nomad_provider.resources.job import refusals, traits
from nomad_provider.resources.job.address import Address, address_for
from nomad_provider.resources.job.dry_run import dry_run
from nomad_provider.resources.job.effects import Effects
from nomad_provider.resources.job.facts import differences, objections, parse_wanted
from nomad_provider.resources.job.memo import Memo
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.secret_versions import stored_submission
from nomad_provider.resources.job.wanted import Wanted
from nomad_schemas.core import replace
from nomad_schemas.core.model import blank
from nomad_schemas.job import Hcl2, Job
from nomad_schemas.job_plan import GroupPlan, JobPlan

_READ_LATER = (
    "If this run makes or changes what the job needs, give the data source a depends_on for that "
    "resource. Terraform then reads it during the apply."
)


class JobPlanReader(DataSource[JobPlan], name="nomad_job_plan"):
    def read(self, config: JobPlan) -> JobPlan:
        if (memo := self.session.kept(Memo)) is None:
            raise NotConfiguredError
        flags = _as_resource(config)
        wanted = parse_wanted(memo, flags, config.namespace)
        reasons = objections(self.nomad, wanted)
        if refusal := refusals.of_job(wanted, flags, reasons):
            raise refusal
        if reasons:
            raise refusals.by_nomad(wanted, [*reasons, _READ_LATER])

        address = address_for(self.nomad, wanted)
        live, record, paths = address.find(), JobRecord(), []
        if live:
            record.counts = _counts_last_given(memo, address, wanted, live)
            paths = _changed_paths(memo, address, wanted, live, record, flags)
        changes = bool(paths or not live)
        run = dry_run(address, wanted.over(live, record, flags), live, differs=changes)
        mask = Mask(wanted.source.secret_variables.values()).apply

        def group(name: str, effects: Effects) -> GroupPlan:
            # An unchanged job is not registered, whatever Nomad would do if it were.
            counts = (effects if changes else Effects(unplaced=effects.unplaced))._asdict()
            del counts["preempt"]
            reason = _without_values(run.obstacles[name], wanted) if effects.unplaced else ""
            return GroupPlan(**counts, unplaced_reason=mask(reason))

        return replace(
            config,
            id=wanted.id,
            namespace=wanted.namespace,
            change="create" if not live else "update" if paths else "none",
            fields=[mask(path) for path in paths],
            groups={name: group(name, effects) for name, effects in run.groups.items()},
            warnings=[mask(warning) for warning in run.warnings],
        )


def _as_resource(config: JobPlan) -> Job:
    return blank(
        Job,
        jobspec=config.jobspec,
        json=config.json,
        hcl2=Hcl2(**vars(config.hcl2)) if config.hcl2 else None,
        preserve_counts=config.preserve_counts,
        preserve_resources=config.preserve_resources,
    )


def _changed_paths(
    memo: Memo, address: Address, wanted: Wanted, live: Json, record: JobRecord, flags: Job
) -> list[str]:
    paths = [path for path, _ in differences(memo.nomad, wanted, live, record, flags)]
    if paths and impure_functions(wanted.source) and _has_same_inputs(address, wanted, live):
        # To the resource, a new result of uuidv4() is no change. A second parse shows where it is.
        again = parse_wanted(Memo(memo.nomad), flags, wanted.namespace)
        random = differences(memo.nomad, wanted, again.canonical, record, flags)
        if set(paths) <= {path for path, _ in random}:
            paths = []
    return paths + ["Stop"] * (live["Stop"] != wanted.is_stopped(flags))


def _last_source(address: Address, live: Json) -> Source | None:
    recovered = recover(stored_submission(address, live))
    return recovered.source if recovered and not recovered.lacks_secrets else None


def _has_same_inputs(address: Address, wanted: Wanted, live: Json) -> bool:
    """Nomad keeps neither files nor secrets, so with those the answer has to be no."""
    ours, last = recover(submission(wanted.source)), _last_source(address, live)
    if not (ours and last) or ours.lacks_secrets or wanted.files:
        return False
    return same_text(ours.source.text, last.text) and ours.source._replace(text=last.text) == last


def _counts_last_given(
    memo: Memo, address: Address, wanted: Wanted, live: Json
) -> dict[str, int | None] | None:
    """An autoscaler's count stands unless the jobspec's own count changes."""
    if traits.autoscaled(wanted.canonical) and (last := _last_source(address, live)):
        # Only the user's own text may read this machine's files.
        source = last._replace(allow_fs=wanted.source.allow_fs and last.text == wanted.source.text)
        with suppress(ProviderError):
            return traits.counts(memo.parser.parse(source).job)
    return None


def _without_values(reason: str, wanted: Wanted) -> str:
    """Nomad quotes a constraint in full, and its value may be sensitive."""
    for name, block in blocks(wanted.canonical):
        if name == "Constraints" and (value := block.get("RTarget")):
            test = f"{block.get('LTarget') or ''} {block.get('Operand') or ''}"
            reason = reason.replace(f'"{test} {value}"', f'"{test} ..."')
    return reason
