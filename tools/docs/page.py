"""Whole pages, in the layout that the registries read."""

import json
import re
from collections.abc import Iterator, Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any, NamedTuple

from nomad_provider.framework.base import Action, DataSource, Ephemeral, NomadHandler, Resource
from nomad_provider.lifecycle.resource_identity import parts_of
from nomad_schemas.core import Model
from nomad_schemas.provider import ProviderConfig
from tools.docs.reference import LEGEND, reference

HandlerClass = type[NomadHandler[Any]]


class Kind(NamedTuple):
    folder: str
    label: str


KINDS: dict[HandlerClass, Kind] = {
    Resource: Kind("resources", "Resource"),
    DataSource: Kind("data-sources", "Data Source"),
    Ephemeral: Kind("ephemeral-resources", "Ephemeral Resource"),
    Action: Kind("actions", "Action"),
}
_LANGUAGES = {".tf": "terraform", ".hcl": "hcl", ".json": "json", ".py": "python", ".sh": "shell"}


class MissingSourceError(Exception):
    """Something that a page is made from has not been written."""


def path_of(handler: HandlerClass) -> str:
    return f"{_kind(handler).folder}/{handler.type_name.removeprefix('nomad_')}.md"


def type_page(handler: HandlerClass, examples: Path) -> str:
    kind, managed = _kind(handler), issubclass(handler, Resource)
    return page(
        f"{handler.type_name} ({kind.label})",
        handler.model,
        *_example(examples / kind.folder / handler.type_name),
        *reference(handler.model, managed=managed),
        *(_adoption(handler) if managed else ()),
    )


def index_page(
    handlers: Sequence[HandlerClass],
    examples: Path,
    guides: Sequence[Path],
    list_links: Sequence[str] = (),
) -> str:
    links = {"Guides": [f"- [{_title(guide)}](guides/{guide.name})" for guide in guides]}
    for handler in handlers:
        link = f"- [`{handler.type_name}`]({path_of(handler)}): {summary(handler.model)}"
        links.setdefault(f"{_kind(handler).label}s", []).append(link)
    links["List Resources"] = list(list_links)
    return page(
        "Nomad Provider",
        ProviderConfig,
        *_example(examples / "provider"),
        *reference(ProviderConfig, managed=False),
        *(f"## {heading}\n\n" + "\n".join(items) for heading, items in links.items() if items),
        LEGEND,
    )


def _kind(handler: HandlerClass) -> Kind:
    return next(kind for base, kind in KINDS.items() if issubclass(handler, base))


def page(title: str, model: type[Model], *sections: str) -> str:
    front_matter = f"""\
---
# `make docs` writes this page from schemas/ and examples/.
page_title: {json.dumps(title)}
description: {json.dumps(summary(model))}
---"""
    warning = [f"~> **Deprecated.** {model.deprecation}"] if model.deprecation else []
    introduction, heading, rules = _introduction(model).partition("\n\n## ")
    # The first section is the example, which comes before the docstring's own sections.
    first = next((i for i, part in enumerate(sections) if i and part.startswith("## ")), 0)
    own = [f"## {rules}"] if heading else []
    parts = [front_matter, f"# {title}", *warning, introduction, *sections[:first], *own]
    parts += sections[first:]
    return "\n\n".join(parts) + "\n"


def _introduction(model: type[Model]) -> str:
    if not model.__doc__:
        raise MissingSourceError(f"{model.__name__} needs a docstring to introduce its page.")
    return cleandoc(model.__doc__)


def summary(model: type[Model]) -> str:
    return " ".join(_introduction(model).partition("\n\n")[0].split())


def _title(guide: Path) -> str:
    found = re.search(r"^page_title: *(.+)$", guide.read_text(encoding="utf-8"), re.MULTILINE)
    if not found:
        raise MissingSourceError(f"{guide} needs a page_title in its front matter.")
    return found[1].strip("\"' ")


def _example(folder: Path) -> Iterator[str]:
    """Show the configuration, then the files that it names, and nothing that a run left there."""
    texts = {file: file.read_text(encoding="utf-8") for file in sorted(folder.glob("*.tf"))}
    if not texts:
        raise MissingSourceError(f"{folder} needs an example: a .tf file.")
    yield "## Example Usage"
    yield from (fenced("terraform", text) for text in texts.values())
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and any(f'{name}"' in text for text in texts.values()):
            yield f"`{name}`:"
            yield fenced(_LANGUAGES.get(file.suffix, "text"), file.read_text(encoding="utf-8"))


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```"


def _adoption(handler: Any) -> Iterator[str]:
    yield "## Import"
    form, comma, remark = handler.import_id.partition(", ")
    if form:
        yield f"The import ID has the form `{form}`{comma}{remark}."
        yield fenced("shell", f"terraform import {handler.type_name}.example '{form}'")
        yield from _identity(handler)
    else:
        yield "This resource cannot be imported."
    if sources := " or ".join(f"`{name}`" for name in getattr(handler, "moves_from", ())):
        yield f"A `moved` block can turn a {sources} into this type, without replacing it."


def _identity(handler: Any) -> Iterator[str]:
    if not (parts := parts_of(handler.model)):
        return
    width = max(len(part.name) for part in parts)
    values = "".join(f'    {part.name:{width}} = "{part.name.upper()}"\n' for part in parts)
    yield "With Terraform 1.12 or later, an `import` block can give its identity instead:"
    block = f"import {{\n  to = {handler.type_name}.example\n  identity = {{\n{values}  }}\n}}"
    yield fenced("terraform", block)
    yield "\n".join(
        f"- `{part.name}` (string, {'required' if part.required else 'optional'}) {part.doc}"
        for part in parts
    )
