"""What some types need beyond their declaration: files and dependencies."""

import re

from nomad_provider.client import Nomad
from nomad_provider.commands.export.draft import Draft, Offer
from nomad_provider.commands.export.existing import JOBSPECS
from nomad_provider.commands.export.hcl import Verbatim, as_json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.generation.configuration import configuration_of
from nomad_provider.jobspec.source import VAR_FILES, VARS
from nomad_provider.jobspec.walk import blocks
from nomad_provider.operations.address import Address
from nomad_provider.resources.job import generating
from nomad_schemas.core import Model, replace
from nomad_schemas.job import Hcl2, Job
from nomad_schemas.variable import Variable
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

_PLUGIN = "CSI plugin"


def add_special_cases(nomad: Nomad, draft: Draft, state: Model, private: str) -> None:
    """`private` is the folder for the values that may be secret."""
    if isinstance(state, Job):
        state = _add_job(nomad, draft, state, private)
    elif isinstance(state, Variable):
        items = draft.add_file(private, "items.json", as_json(state.items))
        draft.expressions["items",] = Verbatim(f"jsondecode({items})")
    elif isinstance(state, CsiBase):
        draft.needs.add((_PLUGIN, state.plugin_id))
    draft.offers = offers_of(nomad, draft.entry.type_name, state)


def offers_of(nomad: Nomad, type_name: str, state: Model) -> set[Offer]:
    """Return what other resources may need this one for. It reads only text attributes."""
    if isinstance(state, Job):
        return {(_PLUGIN, plugin_id) for plugin_id in _plugins_run_by(nomad, state)}
    if isinstance(state, Volume):
        kind, name = (
            ("csi", state.volume_id) if isinstance(state, CsiBase) else ("host", state.name)
        )
        # With `per_alloc`, a job asks for `data` and gets `data[0]`, `data[1]` and so on.
        names = (name, re.sub(r"\[[0-9]+]$", "", name or ""))
        return {(kind, state.home, each) for each in names}
    return {(type_name, name)} if (name := getattr(state, "name", "")) else set()


def _plugins_run_by(nomad: Nomad, job: Job) -> list[str]:
    if not re.search("(?i)csi_?plugin", job.jobspec or ""):
        return []
    # A state may hold a job that is gone, or hidden.
    live = Address(nomad, job.id, job.namespace or "default").peek() or {}
    return [block["ID"] for name, block in blocks(live) if name == "CSIPluginConfig"]


def _add_job(nomad: Nomad, draft: Draft, job: Job, private: str) -> Job:
    """Add a job's files, and return it with the jobspec that is written.

    Git gets what its author wrote as the jobspec, and no value from elsewhere.
    """
    hcl2 = job.hcl2 or Hcl2()
    if hcl2.vars_wo_version is not None:
        raise ProviderError("run with write-only variables, whose values are secret")
    # A server URL-decodes the stored `-var` values at every read, so the next gives others.
    is_fragile = any("%" in value or "+" in value for value in (hcl2.vars or {}).values())
    if is_rewritten := is_fragile or not generating.matches_source(job):
        job = _with_jobspec_that_runs(nomad, draft, job, may_keep_text=not is_fragile)
    holds_values = generating.text_holds_values(nomad, job)
    if is_rewritten:
        job = replace(job, hcl2=job.hcl2 and replace(hcl2, allow_fs=False))
        draft.config = configuration_of(job)
    jobspec = _add_text(draft, private if holds_values else JOBSPECS, "nomad", job.jobspec)
    draft.expressions["jobspec",] = Verbatim(f"sensitive({jobspec})" if holds_values else jobspec)
    # A JSON job needs no variables. Empty ones keep the plan from showing those of the import.
    if hcl2.vars:
        flags = "{}"
        if not job.json:
            flags = f"jsondecode({draft.add_file(private, 'flags.json', as_json(hcl2.vars))})"
        draft.expressions[VARS] = Verbatim(f"sensitive({flags})")
    if hcl2.var_files:
        texts = enumerate([] if job.json else hcl2.var_files, 1)
        files = (_add_text(draft, private, f"{number}.vars", text) for number, text in texts)
        draft.expressions[VAR_FILES] = Verbatim(f"sensitive([{', '.join(files)}])")

    draft.needs.add(("nomad_node_pool", draft.entry.stub.get("NodePool", "")))
    volumes = (volume for group in job.task_groups for volume in group.volumes)
    draft.needs.update((v.type or "host", draft.entry.namespace, v.source) for v in volumes)
    return job


def _with_jobspec_that_runs(nomad: Nomad, draft: Draft, job: Job, *, may_keep_text: bool) -> Job:
    live = nomad.get("/v1/job/{}", job.id, namespace=job.namespace or "default")
    if may_keep_text and (scaled := generating.with_live_counts(nomad, job, live)):
        draft.advice.append("Scaled in Nomad, so the jobspec has the counts that run now")
        return scaled
    draft.advice.append("Written as JSON, since Nomad's source does not give the job")
    return generating.as_json(nomad, job, live)


def _add_text(draft: Draft, folder: str, kind: str, text: str) -> str:
    syntax = "json" if text.lstrip("\ufeff \t\r\n").startswith("{") else "hcl"
    return draft.add_file(folder, f"{kind}.{syntax}", text)
