"""What some types need beyond their declaration: files, dependencies and advice."""

import re

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.commands.export.draft import Draft, Offer
from nomad_provider.commands.export.existing import JOBSPECS
from nomad_provider.commands.export.hcl import Verbatim
from nomad_provider.diagnostics.errors import Path, ProviderError
from nomad_provider.generation.configuration import configuration_of
from nomad_provider.jobspec.walk import blocks
from nomad_provider.resources.job import generating
from nomad_schemas.acl.auth_method import AclAuthMethod
from nomad_schemas.core import Model, from_api, replace
from nomad_schemas.core.walk import arguments, spell
from nomad_schemas.job import Job
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

_PLUGIN = "CSI plugin"


def add_special_cases(nomad: Nomad, draft: Draft, state: Model) -> None:
    if isinstance(state, Job):
        state = _job(nomad, draft, state)
    elif isinstance(state, Volume):
        _volume(nomad, draft, state)
    elif isinstance(state, AclAuthMethod):
        _auth_method(nomad, draft, state)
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
    try:
        live = _live(nomad, job)
    except NomadError as error:
        if error.status not in (403, 404):  # a state may hold a job that is gone, or hidden
            raise
        return []
    return [block["ID"] for name, block in blocks(live) if name == "CSIPluginConfig"]


def _live(nomad: Nomad, job: Job) -> Json:
    document: Json = nomad.get("/v1/job/{}", job.id, namespace=job.namespace or "default")
    return document


def _job(nomad: Nomad, draft: Draft, job: Job) -> Job:
    """Return the job with the jobspec that is written."""
    if job.hcl2 and job.hcl2.vars_wo_version is not None:
        raise ProviderError("run with write-only variables, whose values are secret")
    if _has_fragile_variable(job) or not generating.matches_source(job):
        job = _with_jobspec_that_runs(nomad, draft, job)
        draft.config = configuration_of(job)
    _move_texts_to_files(draft)
    draft.needs.add(("nomad_node_pool", draft.entry.stub.get("NodePool", "")))
    for group in job.task_groups:
        draft.needs.update(
            (v.type or "host", draft.entry.namespace, v.source) for v in group.volumes
        )
    return job


def _with_jobspec_that_runs(nomad: Nomad, draft: Draft, job: Job) -> Job:
    live = _live(nomad, job)
    if not _has_fragile_variable(job) and (scaled := generating.with_live_counts(nomad, job, live)):
        draft.was_scaled = True
        draft.comment(
            "The job was scaled in Nomad, so its jobspec was given the counts that run now.",
            "To go on scaling it by hand, add this after the first apply:",
            "preserve_counts = true",
        )
        return scaled
    draft.outgrew_source = True
    draft.comment("Nomad's source no longer gives this job, so this is the job itself.")
    if job.hcl2:
        draft.ignored.append("hcl2")
        draft.comment("The import recovers its hcl2 block. Remove `lifecycle` after that.")
    return replace(generating.as_json(nomad, job, live), hcl2=None)


def _has_fragile_variable(job: Job) -> bool:
    """A server URL-decodes the stored `-var` values at every read, so the next gives others."""
    variables = (job.hcl2 and job.hcl2.vars) or {}
    return any("%" in value or "+" in value for value in variables.values())


def _move_texts_to_files(draft: Draft) -> None:
    def file(suffix: str, text: str) -> Verbatim:
        syntax = "json" if text.lstrip("\ufeff \t\r\n").startswith("{") else "hcl"
        path = f"{JOBSPECS}/{draft.name}.{suffix}.{syntax}"
        draft.files[path] = text
        return Verbatim(f'file("${{path.module}}/{path}")')

    for field, holder, path in arguments(draft.config):
        value = getattr(holder, field.name)
        if spell(path) == "jobspec":
            draft.expressions[path] = file("nomad", value)
        elif spell(path) == "hcl2.var_files" and value:
            draft.expressions[path] = [
                file(f"{number}.vars" if len(value) > 1 else "vars", text)
                for number, text in enumerate(value, 1)
            ]


def _volume(nomad: Nomad, draft: Draft, volume: Volume) -> None:
    if isinstance(volume, CsiBase):
        draft.needs.add((_PLUGIN, volume.plugin_id))
        live = nomad.get("/v1/volume/csi/{}", volume.id, namespace=volume.home)
        if (live.get("MountOptions") or {}).get("MountFlags"):
            draft.missing_secrets.append("mount flags")
            flags = "mount_flags_wo = [...]"
            draft.comment(
                "The volume has mount flags, which Nomad does not return. Fill them in:",
                flags if volume.mount_options else f"mount_options {{ {flags} }}",
                within=("mount_options", 0) if volume.mount_options else (),
            )
        draft.comment(
            "Nomad does not return secrets, and an update erases them. If it has any, fill in:",
            "secrets_wo = { ... }",
            "",
        )
    draft.comment(
        "Uncomment this after the first apply. Before, the plan would show an update.",
        "deletion_protection = true",
    )


def _auth_method(nomad: Nomad, draft: Draft, method: AclAuthMethod) -> None:
    held = from_api(AclAuthMethod, nomad.get("/v1/acl/auth-method/{}", method.name))
    for field, holder, path in arguments(held):
        if field.sensitive and getattr(holder, field.name):  # Nomad shows a placeholder
            block: Path = path[:-1]
            draft.missing_secrets.append(field.name)
            draft.comment(
                "Nomad does not return this secret, and an update erases it. Fill it in:",
                f'{field.name}_wo = "..."',
                within=block,
            )
