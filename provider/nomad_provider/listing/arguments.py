"""The `config` block of each list resource, which follows from what Nomad's list takes."""

from functools import cache
from typing import Any

from nomad_provider.listing.lists import LISTS
from nomad_schemas.core import Model, attr
from nomad_schemas.core.meanings import namespace_name


def _one_or_all(namespace: str) -> None:
    if namespace not in ("", "*"):
        namespace_name(namespace)


@cache
def config_model(type_name: str) -> type[Model]:
    listed = LISTS[type_name]
    arguments: dict[str, Any] = {}
    if listed.namespaced:
        doc = "Only this namespace. If it is left out, all that the token may see."
        arguments["namespace"] = attr(doc, default=None, check=_one_or_all)
    if listed.prefix:
        arguments["prefix"] = attr(
            f"Only those whose {listed.prefix} starts with this.", default=None
        )
    if listed.filter_example:
        arguments["filter"] = attr(
            f"A Nomad filter expression that they must match, such as `{listed.filter_example}`. "
            "It uses the names of the fields as Nomad stores them, which can differ from the "
            "names in Nomad's lists.",
            default=None,
        )
    members = {
        "__doc__": f"Lists {listed.noun} for `terraform query`.\n\n{listed.remark}".strip(),
        "__annotations__": dict.fromkeys(arguments, str | None),
    }
    return type(f"{type_name} list", (Model,), members | arguments)
