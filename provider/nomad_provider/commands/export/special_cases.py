"""What some types need beyond their declaration: files and dependencies."""

import re

from nomad_provider.client import Nomad, NomadError
from nomad_provider.commands.export.draft import Draft, Offer
from nomad_provider.commands.export.hcl import Verbatim, as_json
from nomad_provider.commands.export.jobs import add_job
from nomad_provider.jobspec.walk import blocks
from nomad_schemas.core import Model
from nomad_schemas.job import Job
from nomad_schemas.variable import Variable
from nomad_schemas.volumes.base import Volume
from nomad_schemas.volumes.csi import CsiBase

_PLUGIN = "CSI plugin"


def add_special_cases(nomad: Nomad, draft: Draft, state: Model, private: str) -> None:
    """`private` is the folder for the values that may be secret."""
    if isinstance(state, Job):
        state = add_job(nomad, draft, state, private)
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
    try:
        live = nomad.get("/v1/job/{}", job.id, namespace=job.namespace or "default")
    except NomadError as error:
        if error.status not in (403, 404):  # a state may hold a job that is gone, or hidden
            raise
        return []
    return [block["ID"] for name, block in blocks(live) if name == "CSIPluginConfig"]
