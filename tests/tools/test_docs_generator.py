from typing import Literal

import pytest

from nomad_provider.framework.base import DataSource, Ephemeral, Resource
from nomad_schemas.core import Duration, Model, SetOf, attr, block, output
from tools.docs import stale, update
from tools.docs.page import MissingSourceError, index_page, path_of, type_page
from tools.docs.reference import reference


class Hinge(Model):
    side: Literal["left", "right"] = attr("Where it is.", replace=True)
    wear: int = output("Turns so far.")


class Door(Model):
    width: int = attr("In centimetres.", default=80)
    hinge: SetOf[Hinge] = block("A hinge.", min_items=2, max_items=3)


class Shed(Model):
    """A place for tools: "dry",
    and locked.

    Destroying it keeps the tools.
    """

    id: str = output("Same as `name`.", mirrors="name")
    lit: bool | None = attr("Whether it has a lamp.", default=False, deprecated="Use a torch.")
    name: str = attr("Its name.", replace=True)
    lease: Duration | None = attr("How long it stands.", default=None, computed=True)
    code: str | None = attr("Opens it.", default=None, sensitive=True, conflicts=("code_wo",))
    code_wo: str | None = attr("Opens it too.", default=None, write_only=True)
    global_: dict[str, str] | None = attr("Labels.", default=None)
    door: Door | None = block("The way in.")


class ShedLookup(Shed, lookup=("name",), deprecated="Use nomad_barn."):
    """Reads a shed."""


def handler(kind, model, **members):
    """Make a handler that the catalog does not learn of."""
    return type("Sheds", (kind,), {"type_name": "nomad_shed", "model": model, **members})


@pytest.fixture
def examples(tmp_path):
    for folder in ("resources/nomad_shed", "data-sources/nomad_shed", "provider"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "main.tf").write_text(f"# {folder}\n")
    return tmp_path


def test_reference_says_all_that_a_resource_declares():
    assert "\n".join(reference(Shed, managed=True)).splitlines() == [
        "## Arguments",
        "- `name` (string, required) Its name. **Changing it replaces the object.**",
        "- `lit` (bool, optional) Whether it has a lamp. Defaults to `false`. "
        "**Deprecated.** Use a torch.",
        "- `lease` (duration, optional, computed) How long it stands.",
        "- `code` (string, optional, sensitive) Opens it. Conflicts with `code_wo`.",
        "- `code_wo` (string, optional, write-only) Opens it too. Conflicts with `code`.",
        "- `global` (map of string, optional) Labels.",
        "- `door` (block, optional) The way in.",
        "  - `hinge` (set of blocks, at least 2, at most 3, required) A hinge.",
        '    - `side` (string, required) Where it is. Allowed values: `"left"`, `"right"`. '
        "**Changing it replaces the object.**",
        "    - `wear` (number, read-only) Turns so far.",
        "  - `width` (number, optional) In centimetres. Defaults to `80`.",
        "## Outputs",
        "- `id` (string, read-only) Same as `name`.",
    ]


def test_resource_page(examples):
    folder = examples / "resources/nomad_shed"
    (folder / "main.tf").write_text('plan = file("${path.module}/plan.hcl")\n')
    (folder / "plan.hcl").write_text("walls = 4\n")
    (folder / "terraform.tfstate").write_text("left by a run")
    sheds = handler(Resource, Shed, import_id="NAME@YARD, or NAME", moves_from=("nomad_hut",))
    page = type_page(sheds, examples)
    assert path_of(sheds) == "resources/shed.md"
    assert 'description: "A place for tools: \\"dry\\", and locked."\n---\n' in page
    assert (
        "and locked.\n\nDestroying it keeps the tools.\n\n## Example Usage\n\n```terraform" in page
    )
    assert "`plan.hcl`:\n\n```hcl\nwalls = 4\n```" in page
    assert "left by a run" not in page
    assert "the form `NAME@YARD`, or NAME." in page
    assert "terraform import nomad_shed.example 'NAME@YARD'" in page
    assert "turn a `nomad_hut` into this type" in page
    assert "cannot be imported" in type_page(handler(Resource, Shed, import_id=""), examples)


def test_data_source_page_says_nothing_about_changes(examples):
    page = type_page(handler(DataSource, ShedLookup), examples)
    assert "# nomad_shed (Data Source)\n\n~> **Deprecated.** Use nomad_barn." in page
    assert "## Arguments\n\n- `name` (string, required) Its name.\n\n## Outputs" in page
    assert "- `door` (list of at most one object, read-only)" in page
    assert "  - `width` (number, read-only) In centimetres.\n" in page
    assert not [word for word in ("replaces", "Defaults", "Import", "code_wo") if word in page]


def test_index_links_to_guides_and_types(examples):
    guide = examples / "painting.md"
    guide.write_text('---\npage_title: "Painting a shed"\n---\n')
    page = index_page([handler(Ephemeral, ShedLookup)], examples, [guide])
    assert "```terraform\n# provider\n```" in page
    assert "- `address` (string, " in page
    assert "- [Painting a shed](guides/painting.md)" in page
    assert "- [`nomad_shed`](ephemeral-resources/shed.md): Reads a shed." in page


def test_a_page_needs_an_example_and_an_introduction(examples):
    with pytest.raises(MissingSourceError, match="ephemeral-resources/nomad_shed needs an example"):
        type_page(handler(Ephemeral, Shed), examples)
    with pytest.raises(MissingSourceError, match="Door needs a docstring"):
        type_page(handler(Resource, Door), examples)


def test_update_mends_what_is_stale_and_leaves_guides(tmp_path):
    before = {"index.md": "old", "resources/kept.md": "same", "resources/gone.md": "x"}
    update(tmp_path, {**before, "guides/own.md": "mine"})
    wanted = {"index.md": "new", "resources/kept.md": "same", "data-sources/added.md": "y"}
    assert stale(tmp_path, wanted) == ["data-sources/added.md", "index.md", "resources/gone.md"]
    update(tmp_path, wanted)
    found = {str(f.relative_to(tmp_path)): f.read_text() for f in tmp_path.rglob("*.md")}
    assert found == {**wanted, "guides/own.md": "mine"}
    assert stale(tmp_path, wanted) == []
