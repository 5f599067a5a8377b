"""What some types need beyond their declaration: files, dependencies and advice."""

import re

from nomad_provider.client import Json, Nomad
from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.hcl import Expression
from nomad_provider.errors import Path, ProviderError
from nomad_provider.jobspec.parse import Parser
from nomad_provider.jobspec.readable import readable_json
from nomad_provider.jobspec.walk import blocks
from nomad_provider.lifecycle.configuration import configuration_of
from nomad_provider.lifecycle.walk import arguments, spell
from nomad_provider.resources.job import marker
from nomad_schemas.acl.auth_method import AclAuthMethod
from nomad_schemas.core import Model, from_api, replace
from nomad_schemas.job import Job
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

JOBSPECS = "jobs"
_PLUGIN = "CSI plugin"


def add_particulars(nomad: Nomad, draft: Draft, state: Model) -> None:
    if isinstance(state, Job):
        _job(nomad, draft, state)
    elif isinstance(state, Volume):
        _volume(nomad, draft, state)
    elif isinstance(state, AclAuthMethod):
        _auth_method(nomad, draft, state)


def _job(nomad: Nomad, draft: Draft, job: Job) -> None:
    def live() -> Json:
        document: Json = nomad.get("/v1/job/{}", job.id, namespace=job.namespace)
        return document

    if job.hcl2 and job.hcl2.vars_wo_version is not None:
        raise ProviderError("run with write-only variables, whose values are secret")
    if marker.unmarked(job.jobspec) != job.jobspec or _has_fragile_variable(job):
        text = readable_json(Parser(nomad), live())
        draft.config = configuration_of(replace(job, jobspec=text, json=True, hcl2=None))
        draft.outgrew_source = True
        draft.comment("Nomad's source no longer gives this job, so this is the job itself.")
        if job.hcl2:
            draft.ignored.append("hcl2")
            draft.comment("The import recovers its hcl2 block. Remove `lifecycle` after that.")
    _move_texts_to_files(draft)
    draft.needs.add(("nomad_node_pool", draft.entry.stub.get("NodePool", "")))
    for group in job.task_groups:
        draft.needs.update(
            (v.type or "host", draft.entry.namespace, v.source) for v in group.volumes
        )
    if draft.outgrew_source or re.search("(?i)csi_?plugin", job.jobspec):
        plugins = (block for name, block in blocks(live()) if name == "CSIPluginConfig")
        draft.offers.update((_PLUGIN, plugin["ID"]) for plugin in plugins)


def _has_fragile_variable(job: Job) -> bool:
    """A server URL-decodes the stored `-var` values at every read, so the next gives others."""
    variables = (job.hcl2 and job.hcl2.vars) or {}
    return any("%" in value or "+" in value for value in variables.values())


def _move_texts_to_files(draft: Draft) -> None:
    def file(suffix: str, text: str) -> Expression:
        syntax = "json" if text.lstrip("\ufeff \t\r\n").startswith("{") else "hcl"
        path = f"{JOBSPECS}/{draft.name}.{suffix}.{syntax}"
        draft.files[path] = text
        return Expression(f'file("${{path.module}}/{path}")')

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
        kind = "csi"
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
    else:
        kind = "host"
    # With `per_alloc`, a job asks for `data` and gets `data[0]`, `data[1]` and so on.
    names = (draft.entry.name, re.sub(r"\[[0-9]+]$", "", draft.entry.name))
    draft.offers.update((kind, volume.home, name) for name in names)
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
