import json

import pytest

from tools import ROOT, snapshot

CONTRACT = json.loads((ROOT / "tests/compat/interface.json").read_text())
RELEASED = {"resource.a version 0", 'resource.a.size argument "number" default=1'}


def test_nothing_released_is_broken():
    assert snapshot.breaking_changes(snapshot.released(), snapshot.current()) == []


def test_the_snapshot_is_complete():
    assert snapshot.current() <= snapshot.released(), "run `make snapshot`"


@pytest.mark.parametrize(
    ("after", "broken"),
    [
        ({"resource.a version 0"}, 1),
        ({"resource.a version 0", 'resource.a.size argument "number" default=2'}, 1),
        ({*RELEASED, 'resource.a.name argument "string" required=true'}, 1),
        ({*RELEASED, "resource.a.rule block list min_items=1"}, 1),
        ({*RELEASED, 'resource.a.name argument "string"'}, 0),
        ({*RELEASED, "resource.b version 0", 'resource.b.name argument "string" required=true'}, 0),
    ],
)
def test_what_counts_as_breaking(after, broken):
    assert len(snapshot.breaking_changes(RELEASED, after)) == broken


def test_a_required_argument_may_become_optional_but_not_the_reverse():
    optional = {"resource.a version 0", 'resource.a.name argument "string"'}
    required = {"resource.a version 0", 'resource.a.name argument "string" required=true'}
    assert snapshot.breaking_changes(required, optional) == []
    assert snapshot.breaking_changes(optional, required) != []


def defaults_in(path, block):
    for name, attribute in block.get("attributes", {}).items():
        if "default" in attribute:
            yield f"{path}.{name}", attribute["default"]
    for name, nested in block.get("block_types", {}).items():
        yield from defaults_in(f"{path}.{name}", nested["block"])


def test_defaults_are_the_go_providers():
    ours = {
        name: field
        for path, model in snapshot.models().items()
        for name, field in snapshot.members(path, model)
    }
    kinds = {"resource": "resource", "data": "data_source", "ephemeral": "ephemeral_resource"}
    theirs = dict(defaults_in("provider", CONTRACT["provider"]["block"]))
    for word, kind in kinds.items():
        for name, schema in CONTRACT[f"{kind}_schemas"].items():
            theirs.update(defaults_in(f"{word}.{name}", schema["block"]))
    assert theirs
    # The old SDK cannot tell null from "", 0 or false.
    assert {path: ours[path].default or None for path in theirs} == {
        path: default or None for path, default in theirs.items()
    }
