"""Which values of a canonical job are Nomad's defaults, where that matters to the provider.

Nomad makes a job canonical as it registers it, so for every other field it is all the same.
"""

from collections.abc import Callable

from nomad_provider.client import Json
from nomad_provider.jobspec.hcl.syntax import Body, plain_string
from nomad_provider.jobspec.walk import copied

_DEFAULTS = {"Namespace": "default", "Priority": 50}


def with_left_out_unset(
    canonical: Json, body: Body | None, parse_plain: Callable[[], Json]
) -> Json:
    """Return a copy in which a namespace, priority, count or minimum that was left out is null."""
    job = copied(canonical)
    written = (_as_scanned(job, body) if body else None) or parse_plain()
    for key in _DEFAULTS:
        if written.get(key) is None:
            job[key] = None
    for group, own in zip(job["TaskGroups"] or (), written["TaskGroups"] or (), strict=False):
        if own["Count"] is None:
            group["Count"] = None
        if group["Scaling"] and (own["Scaling"] or {}).get("Min") is None:
            group["Scaling"]["Min"] = None
    return job


class _UnclearError(Exception):
    """A value equals its default, and comes from an expression that may have given null."""


def _as_scanned(job: Json, body: Body) -> Json | None:
    """Return those fields as a plain parse would, if the text alone can tell."""
    own = body.blocks_of("job")[0].body
    try:
        written = {
            key: _given(job[key], usual, own, key.lower()) for key, usual in _DEFAULTS.items()
        }
        return written | {"TaskGroups": [_group(group, own) for group in job["TaskGroups"] or ()]}
    except _UnclearError:
        return None


def _group(group: Json, job: Body) -> Json:
    count, scaling = group["Count"], group["Scaling"] or {}
    body = _only_block(job, "group", group["Name"])
    # Each of these two defaults to the other.
    minimum = scaling.get("Min")
    if scaling:
        minimum = _given(minimum, count, body and _only_block(body, "scaling"), "min")
    usual = 1 if minimum is None else minimum
    return {"Count": _given(count, usual, body, "count"), "Scaling": {"Min": minimum}}


def _only_block(body: Body, type: str, *labels: str) -> Body | None:
    """Return an empty body if there is no such block, and None if the text does not show."""
    if any(type in block.labels for block in body.blocks_of("dynamic")):
        return None
    blocks = body.blocks_of(type)
    if not all(label.isascii() and "\\" not in label for b in blocks for label in b.labels):
        return None
    found = [block.body for block in blocks if tuple(block.labels) == labels] or [Body((), ())]
    return found[0] if len(found) == 1 else None


def _given(value: object, default: object, body: Body | None, name: str) -> object:
    if value != default:
        return value
    if body is None:
        raise _UnclearError
    match [tokens for attribute, tokens in body.attributes if attribute.text == name]:
        case []:
            return None
        case [[token]] if token.kind == "number" or plain_string(token) is not None:
            return value
    raise _UnclearError
