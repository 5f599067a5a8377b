"""A stored job as the JSON that a person would have written: no defaults, nothing server-made.

It starts from the job's ID, and adds whatever Nomad would otherwise store differently. Each round
reaches one level deeper, so that what a block inherits is not repeated in it.
"""

import json
import unicodedata
from typing import Any

from nomad_provider.client import Json, Nomad, SuppressForbidden
from nomad_provider.jobspec.comparing.compare import changes
from nomad_provider.jobspec.comparing.prune import SERVER_MADE, pruned
from nomad_provider.jobspec.comparing.registration import comparable
from nomad_provider.jobspec.fields import FREE_FORM, KEYED_BLOCKS
from nomad_provider.jobspec.parsing import json_job
from nomad_provider.jobspec.parsing.defaults import Defaults, with_defaults
from nomad_provider.jobspec.parsing.parse import Parser
from nomad_provider.jobspec.walk import pairs_by_name, pairs_by_position
from nomad_provider.support.go_json import with_whole_numbers

_USUAL_PRIORITY = 50
#: Nomad adds to these. What it added can be told only when the rest of the job is there.
_EXTENDED_BY_NOMAD = ("Constraints", "DynamicPorts", "Paths", "PortLabel")
#: What a new member of a list starts with. Only HCL has a default for an operand.
_FIRST_KEYS = ("Name", "Label", "Operand", "DestPath", "EmbeddedTmpl")
_ENVOY_KINDS = ("connect-proxy:", "connect-ingress:", "connect-terminating:", "connect-mesh:")


def readable_json(parser: Parser, stored: Json) -> str:
    """Return a JSON jobspec that gives this job. If need be, it spells everything out."""
    with SuppressForbidden():  # only the parser knows the defaults
        return without_defaults(parser.nomad, stored, parser.defaults(stored["Type"]))
    return _text(_spelt_out(stored, "Job"))


def without_defaults(nomad: Nomad, stored: Json, defaults: Defaults) -> str:
    text = _text(_least(nomad, stored, defaults))
    if changes(nomad, with_defaults(json_job.decode(text), defaults), stored):
        return _text(_spelt_out(stored, "Job"))
    return text


def _least(nomad: Nomad, stored: Json, defaults: Defaults) -> Json:
    job = {"ID": stored["ID"]} | ({} if stored["Type"] == "service" else {"Type": stored["Type"]})
    while True:
        given, needed = map(pruned, comparable(nomad, with_defaults(job, defaults), stored))
        if not any(_add(job, given, needed, postponing) for postponing in (True, False)):
            break
    _add_what_may_be_the_authors(job, stored)
    return job


def _add(block: Json, given: Json, needed: Json, postponing: bool) -> bool:
    """Add to a block where what it gives is not what is needed. Tell whether that changed it."""
    grew = False
    for key in given.keys() | needed.keys():
        have, need = given.get(key), needed.get(key)
        if have == need or (postponing and key in _EXTENDED_BY_NOMAD):
            continue
        if isinstance(need, list) and isinstance(need[0], dict):
            if postponing:
                need = [m for m in need if not m.get("Kind", "").startswith(_ENVOY_KINDS)]
            if key not in block:
                block[key] = [{k: member[k] for k in _FIRST_KEYS if k in member} for member in need]
                grew = True
                continue
            for members in zip(block[key], have or (), need, strict=False):
                grew |= _add(*members, postponing)
        elif key not in FREE_FORM | KEYED_BLOCKS and dict in (type(have), type(need)):
            if have is None and key not in block:
                block[key], grew = {}, True
            elif _add(inner := block.get(key, {}), have or {}, need or {}, postponing):
                block[key], grew = inner, True
        elif key not in block:
            block[key], grew = type(have)() if need is None else need, True
    return grew


def _add_what_may_be_the_authors(job: Json, stored: Json) -> None:
    """A comparison accepts any stored value for these, as it may come from the server's settings.

    Left out, an author's own value would be lost at the next registration.
    """

    def keep(block: Json, source: Json, *keys: str) -> None:
        block.update({key: _spelt_out(source[key], key) for key in keys if source.get(key)})

    def keep_services(owner: Json, source: Json) -> None:
        for service, stored_service in pairs_by_position(owner, source, "Services"):
            keep(service, stored_service, "Identity")
            if "Gateway" in service.get("Connect", {}):
                keep(service["Connect"], stored_service["Connect"], "Gateway")

    stored = _spelt_out(stored, "Job")
    keep(job, stored, "ConsulNamespace", *["Priority"] * (stored["Priority"] != _USUAL_PRIORITY))
    for group, stored_group in pairs_by_name(job, stored, "TaskGroups"):
        if "Scaling" in group:  # Nomad demands it, even if it is zero
            group["Scaling"]["Max"] = stored_group["Scaling"]["Max"]
        keep_services(group, stored_group)
        for task, stored_task in pairs_by_name(group, stored_group, "Tasks"):
            keep(task, stored_task, "Identities", "ScalingPolicies")
            keep_services(task, stored_task)


def _spelt_out(value: Any, name: str) -> Any:
    """Drop only nulls and bookkeeping. A zero stays, as leaving it out may ask for a default."""
    if isinstance(value, list):
        return [_spelt_out(item, name) for item in value]
    if not isinstance(value, dict) or name in FREE_FORM:
        return value
    dropped = SERVER_MADE.get(name, ())
    return {k: _spelt_out(v, k) for k, v in value.items() if v is not None and k not in dropped}


def _text(job: Json) -> str:
    document = {"ID": job["ID"], **with_whole_numbers(json.loads(json_job.encode(job)))}
    text = json.dumps(document, indent=2, ensure_ascii=False)
    # Terraform composes accents in every string that it handles, but leaves escapes alone.
    return (
        text if unicodedata.is_normalized("NFC", text) else json.dumps(document, indent=2)
    ) + "\n"
