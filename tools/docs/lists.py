"""The pages of list resources, whose arguments and examples follow from their declarations."""

from nomad_provider.commands.export.hcl import (
    Item,
    Verbatim,
    WrittenAttribute,
    WrittenBlock,
    document,
)
from nomad_provider.listing import LISTS
from nomad_provider.listing.arguments import config_model
from tools.docs.page import fenced, page, summary
from tools.docs.reference import reference

FOLDER = "list-resources"


def list_path(type_name: str) -> str:
    return f"{FOLDER}/{type_name.removeprefix('nomad_')}.md"


def list_link(type_name: str) -> str:
    return f"- [`{type_name}`]({list_path(type_name)}): {summary(config_model(type_name))}"


def list_example(type_name: str) -> str:
    listed = LISTS[type_name]
    given = {"namespace": "team" if listed.namespaced else "", "filter": listed.filter_example}
    arguments: list[Item] = [
        WrittenAttribute(name, value) for name, value in given.items() if value
    ]
    body: list[Item] = [WrittenAttribute("provider", Verbatim("nomad"))]
    body += [WrittenBlock("config", arguments)] if arguments else []
    return document([WrittenBlock(f'list "{type_name}" "found"', body)])


def list_page(type_name: str) -> str:
    model = config_model(type_name)
    heading, arguments = reference(model, managed=False)
    resource = f"[`{type_name}`](../resources/{type_name.removeprefix('nomad_')}.md)"
    return page(
        f"{type_name} (List Resource)",
        model,
        "## Example Usage",
        "In a file whose name ends in `.tfquery.hcl`:",
        fenced("terraform", list_example(type_name)),
        f"`terraform query -generate-config-out=found.tf` then writes a {resource} and its import "
        "for each result. See [Adopting a cluster](../guides/adopting.md).",
        f"{heading} of `config`",
        arguments,
    )
