"""Each provider creates, reads, edits and destroys one estate, and they have to agree."""

import json
import re

import pytest

from acceptance.switching.peer import comparing
from acceptance.switching.peer.estates import new_estate
from acceptance.switching.peer.intended import INTENDED


class Life:
    """All that was seen of one estate, from its first plan to its destroy."""

    def __init__(self, estate):
        self.plans, self.states, self.objects = {}, {}, {}
        for revision, step in enumerate(("create", "update"), 1):
            estate.set_revision(revision)
            self.plans[step] = estate.terraform.planned()
            estate.terraform.run("apply", "-json", "saved").succeeded()
            # The Go provider's SDK turns some nulls into empty values only at a refresh.
            assert estate.apply().actions == {}
            self.states[step] = estate.stored()
            self.objects[step] = estate.objects(estate.stored())

    def end(self, estate):
        estate.apply("-destroy")
        self.objects["destroy"] = estate.objects(self.states["update"])


def schemas_of(estate):
    shown = estate.terraform.run("providers", "schema", "-json").succeeded().output
    (schemas,) = json.loads(shown)["provider_schemas"].values()
    return schemas


def common(schemas, stored):
    return {
        address: comparing.only_attributes_of(schemas[address.split(".")[0]]["block"], attributes)
        for address, attributes in stored.items()
    }


def compared(go, ours, path):
    return comparing.differences(*map(comparing.without_arbitrary, (go, ours)), path)


def compare_lives(go, ours, schemas):
    for step, plan in go.plans.items():
        for address, change in plan.items():
            path, our_change = f"plan.{step}.{address}", ours.plans[step][address]
            yield from compared(change["actions"], our_change["actions"], f"{path}.actions")
            planned = (
                comparing.with_unknowns(each["after"], each["after_unknown"])
                for each in (change, our_change)
            )
            yield from comparing.known_only_to_go(*planned, go.states[step][address], path)
        yield from compared(go.states[step], common(schemas, ours.states[step]), f"state.{step}")
    objects = (comparing.in_order(comparing.content_of(each.objects)) for each in (go, ours))
    yield from compared(*objects, "nomad")


def compare_data_sources(estate, schemas):
    """Both read one cluster, so even IDs and times have to be the same."""
    read = {}
    for provider in ("ours", "go"):
        estate.run_with(provider)
        read[provider] = comparing.in_order(common(schemas, estate.data_sources()))
    assert {address.split(".")[0] for address in read["go"]} == set(schemas) - {"nomad_variable"}
    return list(comparing.differences(read["go"], read["ours"], "data"))


@pytest.fixture(scope="module")
def differences(tmp_path_factory, providers):
    folder = tmp_path_factory.mktemp("estates")
    with new_estate(folder / "go", providers) as estate:
        estate.run_with("go")
        schemas, go = schemas_of(estate), Life(estate)
        read = compare_data_sources(estate, schemas["data_source_schemas"])
        go.end(estate)
    assert {address.split(".")[0] for address in go.states["create"]} == set(
        schemas["resource_schemas"]
    )
    with new_estate(folder / "ours", providers) as estate:
        estate.run_with("ours")
        ours = Life(estate)
        ours.end(estate)
    return [*compare_lives(go, ours, schemas["resource_schemas"]), *read]


def test_every_difference_is_intended(differences):
    unintended = [
        f"{path}: Go {json.dumps(go)}, ours {json.dumps(ours)}"
        for path, go, ours in differences
        if not any(re.fullmatch(pattern, path) for pattern in INTENDED)
    ]
    if unintended:
        pytest.fail("\n".join(unintended), pytrace=False)


def test_every_intended_difference_is_still_there(differences):
    paths = [path for path, _, _ in differences]
    assert [p for p in INTENDED if not any(re.fullmatch(p, path) for path in paths)] == []
