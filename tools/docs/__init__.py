"""The manual's reference pages, generated from the declarations and the examples."""

from collections.abc import Mapping
from pathlib import Path

from nomad_provider.framework import catalog
from nomad_provider.listing import LISTS
from tools import ROOT
from tools.docs import lists
from tools.docs.page import KINDS, index_page, path_of, type_page

DOCS = ROOT / "docs"
EXAMPLES = ROOT / "examples"


def pages() -> dict[str, str]:
    """Return the text of every generated page, by its path in docs/."""
    handlers = [handler for kind in KINDS for handler in catalog.everything(kind).values()]
    guides, list_links = sorted(DOCS.glob("guides/*.md")), map(lists.list_link, sorted(LISTS))
    return {
        "index.md": index_page(handlers, EXAMPLES, guides, list(list_links)),
        **{lists.list_path(name): lists.list_page(name) for name in LISTS},
        **{path_of(handler): type_page(handler, EXAMPLES) for handler in handlers},
    }


def stale(docs: Path, wanted: Mapping[str, str]) -> list[str]:
    """Return the paths of the pages that are missing, out of date, or of a type that is gone."""
    folders = [lists.FOLDER, *(kind.folder for kind in KINDS.values())]
    patterns = ["index.md", *(f"{folder}/*.md" for folder in folders)]
    present = {
        file.relative_to(docs).as_posix(): file.read_text(encoding="utf-8")
        for pattern in patterns
        for file in docs.glob(pattern)
    }
    return sorted(path for path in {*present, *wanted} if present.get(path) != wanted.get(path))


def update(docs: Path, wanted: Mapping[str, str]) -> None:
    for path in stale(docs, wanted):
        file = docs / path
        if path in wanted:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(wanted[path], encoding="utf-8")
        else:
            file.unlink()
