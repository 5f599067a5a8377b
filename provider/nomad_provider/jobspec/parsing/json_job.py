"""A job's JSON, read and written as Nomad's Go client does."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from nomad_provider.client import Json
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.fields import is_block, kinds
from nomad_provider.jobspec.source import check_size, clean, invalid
from nomad_provider.support import go_json
from nomad_provider.support.encodings import odd_character

_TYPES: dict[str, tuple[Any, str]] = {
    "str": (str, "a string"),
    "int": (int, "a whole number (of nanoseconds, if it is a duration)"),
    "bool": (bool, "true or false"),
    "[": (list, "a list"),
    "{": (dict, "an object"),
}


def decode(text: str) -> Json:
    """Return the job with each known key in Nomad's own spelling, and its value checked."""
    check_size(text)
    text = clean(text)
    try:
        document = json.loads(text, parse_constant=_refuse_constant)
        if not isinstance(document, dict):
            raise invalid("A JSON jobspec must be an object.")
        wrapped = [value for key, value in document.items() if key.lower() == "job"]
        job: Json = _checked((wrapped[-1] if wrapped else document) or {}, "Job", "Job")
    except json.JSONDecodeError as error:
        raise invalid(
            f"It is not valid JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, "
            f"column {error.colno}. {odd_character(text, error.pos) or _advice(text)}"
        ) from None
    except (RecursionError, ValueError):
        raise invalid("Its JSON is nested too deeply, or holds too long a number.") from None
    if not any(job.values()):
        raise invalid("The JSON holds no job, so it is not a valid Nomad jobspec.")
    if not job.get("ID"):
        raise invalid('The job has no "ID", so it is not a valid Nomad jobspec.')
    return job


def is_job(text: str) -> bool:
    try:
        return bool(decode(text))
    except ProviderError:
        return False


def encode(job: Json) -> str:
    return go_json.dumps(_in_order(job, "Job"), sort_keys=False)


def _advice(text: str) -> str:
    if not text.strip():
        return "It is empty."
    if re.search(r"(?m)^[ \t]*job[ \t]", text):
        return "If it is HCL, remove json = true."
    return "JSON allows no comments, trailing commas or text around the object."


def _refuse_constant(name: str) -> NoReturn:
    raise invalid(f"It is not valid JSON: {name} is not a number that JSON allows.")


def _checked(value: Any, kind: str, path: str) -> Any:
    expected, words = _TYPES.get(kind) or _TYPES["[" if kind[0] == "[" else "{"]
    if kind == "any" or (value is None and kind == "[str]"):
        return value
    if value is None and kind == "str":
        return ""
    if kind == "int" and type(value) is float and value.is_integer():
        return int(value)  # generators write 2.0 and 1e10, which Nomad would refuse
    if type(value) is not expected:
        raise invalid(f"{path} must be {words}.")
    if is_block(kind):
        return dict(_fields(value, kind, path))
    if expected is list:
        return [_checked(item, kind[1:-1], f"{path}[{n}]") for n, item in enumerate(value)]
    if expected is dict:
        return {key: _checked(item, kind[1:-1], f"{path}.{key}") for key, item in value.items()}
    return value


def _fields(block: Json, kind: str, path: str) -> Iterator[tuple[str, Any]]:
    known = kinds(kind)
    spellings = {name.lower(): name for name in known}  # Go matches keys in any letter case
    for key, value in block.items():
        name = spellings.get(key.lower(), key)
        as_is = value is None or name not in known
        yield name, value if as_is else _checked(value, known[name], f"{path}.{name}")


def _in_order(value: Any, kind: str) -> Any:
    inner = kind[1:-1] if kind[0] in "[{" else "any"
    if isinstance(value, list):
        return [_in_order(item, inner) for item in value]
    if not isinstance(value, dict):
        return value
    known = kinds(kind) if is_block(kind) else {}
    keys = [*(key for key in known if key in value), *sorted(value.keys() - known.keys())]
    return {key: _in_order(value[key], known.get(key, inner)) for key in keys}
