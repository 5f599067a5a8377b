import re

import pytest

from tools import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def test_links_between_pages_lead_somewhere():
    broken = [(str(page.relative_to(ROOT)), link) for page in PAGES for link in broken_links(page)]
    assert broken == []


@pytest.mark.parametrize("link", ["missing.md", "#missing", "page.md#missing"])
def test_a_broken_link_is_found(tmp_path, link):
    page = tmp_path / "page.md"
    page.write_text(f"# A `title`\n[good](page.md#a-title) [bad]({link})")
    assert list(broken_links(page)) == [link]
