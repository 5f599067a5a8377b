"""`nomad_job_plan`: the dry run behind a `nomad_job`'s warning, as data."""

from nomad_provider.client import Json
from nomad_provider.diagnostics.masking import Mask
from nomad_provider.framework.base import DataSource
from nomad_provider.jobspec.stored.submission import stored_source
from nomad_provider.resources.job import job_fields, refusals
from nomad_provider.resources.job.dry_run import Effects, dry_run
from nomad_provider.resources.job.facts import objections
from nomad_provider.resources.job.record import JobRecord
from nomad_provider.resources.job.wanted import JobCache, Wanted, source_of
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
        cache, arguments = self.session.kept(JobCache), _as_resource(config)
        wanted = cache.parse(source_of(arguments), config.namespace)
        reasons = objections(self.nomad, wanted)
        refusals.check_job(wanted, arguments, reasons)
        if reasons:
            raise refusals.by_nomad(wanted, [*reasons, _READ_LATER])

        address = wanted.address(self.nomad)
        live, record, paths = address.find(), JobRecord(), []
        if live:
            # An autoscaler's count stands unless the jobspec's own count changes.
            if job_fields.autoscaled(live) and (last := _last_registered(cache, wanted, live)):
                record.after_parsing(last)
            paths = [path for path, _ in record.differences(self.nomad, wanted, live, arguments)]
            paths += ["Stop"] * (live["Stop"] != wanted.is_stopped(arguments))
        changes = bool(paths or not live)
        run = dry_run(address, wanted.over(live, record.counts, arguments), live, differs=changes)
        mask = Mask(wanted.source.secret_variables.values()).apply

        def group(name: str, effects: Effects) -> GroupPlan:
            # An unchanged job is not registered, whatever Nomad would do if it were.
            counts = (effects if changes else Effects(unplaced=effects.unplaced))._asdict()
            del counts["preempt"]
            reason = run.obstacles[name] if effects.unplaced else ""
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


def _last_registered(cache: JobCache, wanted: Wanted, live: Json) -> Wanted | None:
    stored = stored_source(cache.nomad, live, wanted.region)
    if not stored or stored.lacks_secrets:
        return None
    # Only the user's own text may read this machine's files.
    allow_fs = wanted.source.allow_fs and stored.source.text == wanted.source.text
    return cache.parse_stored(stored.source._replace(allow_fs=allow_fs), wanted.namespace)
