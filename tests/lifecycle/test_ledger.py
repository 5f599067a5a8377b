"""The four rules, for a type that has nothing of its own to keep them."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.lifecycle.destroy import has_changed
from nomad_provider.lifecycle.identity import Revision, named_by
from nomad_schemas.core import UNKNOWN, replace
from tests.lifecycle.shelves import Process, Shelf, Shelves, Store


@pytest.fixture
def store():
    return Store()


def made(store, name="a", **arguments):
    return Process(store).write(None, Shelf(name=name, **arguments)).value


MANAGED, RENAMED = "another resource manages it", "would be deleted and created again"


@pytest.mark.parametrize("destroy_first", [True, False])
@pytest.mark.parametrize(
    ("loaded", "kept", "arguments", "failed", "said"),
    [
        (False, True, {"name": "a"}, True, MANAGED),
        (True, True, {"name": "a"}, True, MANAGED),
        (False, False, {"name": "a"}, False, "moves to another address"),
        (True, False, {"name": "a"}, True, RENAMED),
        (True, False, {"name": UNKNOWN}, True, "might be deleted and created again"),
        (True, False, {"name": UNKNOWN, "allow_replacement": True}, False, ""),
        (True, False, {"name": "a", "allow_replacement": True}, False, ""),
        (False, False, {"name": UNKNOWN}, False, ""),
        (True, False, {"name": "b"}, False, ""),
    ],
)
def test_a_destroy_beside_another_resource(
    store, destroy_first, loaded, kept, arguments, failed, said
):
    old, process = made(store, loaded=loaded), Process(store)
    calls = [
        lambda: process.plan_destroy(old),
        lambda: process.plan(old if kept else None, Shelf(loaded=loaded, **arguments)),
    ]
    first, second = (call() for call in (calls if destroy_first else calls[::-1]))
    assert (first.text, second.failed, bool(second.text)) == ("", failed, bool(said))
    assert said in second.text


@pytest.mark.parametrize("name", ["a", "b", UNKNOWN])
def test_a_replacement_is_not_at_odds_with_itself(store, name):
    old = made(store, loaded=True)
    assert Process(store).plan_replacement(old, Shelf(name=name, loaded=True)).text == ""


@pytest.mark.parametrize(("loaded", "refused"), [(False, False), (True, True)])
def test_one_of_two_resources_is_replaced_under_the_same_name(store, loaded, refused):
    old, process = made(store, loaded=loaded), Process(store)
    process.plan(old, Shelf(name="a", loaded=loaded))
    assert process.plan_replacement(old, Shelf(name="a", loaded=loaded)).failed == refused


def test_a_replacement_spares_what_another_resource_keeps(store):
    old, process = made(store), Process(store)
    process.plan(old, Shelf(name="a"))
    assert MANAGED in process.plan_replacement(old, Shelf(name="b")).text


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("creates", "colour", "said"),
    [
        (False, "red", ""),
        (False, "blue", "would give one shelf different names"),
        (False, UNKNOWN, "might give one shelf different names"),
        (True, UNKNOWN, ""),
    ],
)
def test_an_update_renames_what_another_resource_has(
    store, monkeypatch, order, creates, colour, said
):
    monkeypatch.setattr(Shelves, "place", lambda _, shelf: named_by("shelf", shelf, "colour"))
    old, process = made(store, colour="red"), Process(store)
    calls = [(None if creates else old, "red"), (old, colour)][::order]
    first, second = (process.plan(prior, Shelf(name="a", colour=c)) for prior, c in calls)
    assert (first.text, second.failed) == ("", bool(said))
    assert said in second.text


def test_a_plan_is_shown_only_after_its_own_refresh(store):
    a, b, process = made(store, "a"), made(store, "b"), Process(store)
    process.refresh(a)
    assert process.plan(a, Shelf(name="a")).value.shown
    assert not process.plan(b, Shelf(name="b")).value.shown


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.data())
def test_every_name_exists_after_any_shift_in_any_order(data):
    """Each index of a `count` is kept, replaced, created or destroyed."""
    names, store = st.lists(st.sampled_from("abcd"), unique=True), Store()
    before, after = [made(store, name) for name in data.draw(names)], data.draw(names)
    planning, applying, steps = Process(store), Process(store), []
    for index in range(max(len(before), len(after))):
        old = before[index] if index < len(before) else None
        new = Shelf(name=after[index]) if index < len(after) else None
        if old and new and old.name == new.name:
            assert not planning.plan(old, new).failed
            continue
        if old:
            planned = planning.plan_replacement(old, new) if new else planning.plan_destroy(old)
            assert not planned.failed
            steps.append((applying.delete, old, planned.private))
        if new:
            steps.append((applying.write, None, new))
    for step, *arguments in data.draw(st.permutations(steps)):
        assert not step(*arguments).failed
    assert sorted(store.shelves) == sorted(after)


@pytest.mark.parametrize("order", list(permutations([("a", "b"), ("b", "c"), ("c", "a")])))
def test_updates_that_exchange_their_objects(store, order):
    old, process = {name: made(store, name) for name in "abc"}, Process(store)
    for before, after in order:
        assert not process.write(old[before], Shelf(name=after)).failed
    assert sorted(store.shelves) == ["a", "b", "c"]


def test_a_swap_that_fails_leaves_the_old_object(store):
    old = made(store)
    store.failing = {"write"}
    outcome = Process(store).write(old, Shelf(name="b"))
    assert (outcome.failed, outcome.value, list(store.shelves)) == (True, old, ["a"])


@pytest.mark.parametrize("then", ["the same", "back", "destroy"])
def test_a_swap_whose_delete_fails_keeps_both_objects_in_the_state(store, then):
    old = made(store)
    store.failing = {"delete"}
    failure = Process(store).write(old, Shelf(name="b"))
    assert (failure.failed, failure.value.name, sorted(store.shelves)) == (True, "b", ["a", "b"])

    store.failing, name = set(), {"the same": "b", "back": "a"}.get(then)
    if name:
        step = (failure.value, Shelf(name=name), failure.private)
        assert Process(store).plan(*step).value.planned != failure.value
        outcome = Process(store).write(*step)
    else:
        private = Process(store).plan_destroy(failure.value, failure.private).private
        outcome = Process(store).delete(failure.value, private)
    assert not outcome.failed
    assert (outcome.value and outcome.value.id, b"deposed" in outcome.private) == (name, False)
    assert sorted(store.deleted) == sorted({"a", "b"} - {name})


def test_the_old_object_stays_if_its_successor_fails(store):
    old = made(store)
    private, process = Process(store).plan_destroy(old).private, Process(store)
    store.failing = {"write"}
    process.write(None, Shelf(name="a"))
    outcome = process.delete(old, private)
    assert (outcome.failed, outcome.value, list(store.shelves)) == (True, old, ["a"])


def test_the_old_object_stays_if_an_update_onto_its_name_fails(store, monkeypatch):
    """Here the colour is to a shelf what the name is to a role, which can change in place."""
    monkeypatch.setattr(Shelves, "place", lambda _, shelf: named_by("shelf", shelf, "colour"))
    old, other = made(store, "a", colour="red"), made(store, "b", colour="blue")
    private, process = Process(store).plan_destroy(old).private, Process(store)
    store.failing = {"write"}
    process.write(other, Shelf(name="b", colour="red"))
    outcome = process.delete(old, private)
    assert "was not destroyed" in outcome.text
    assert (outcome.value, list(store.shelves)) == (old, ["a", "b"])


@pytest.mark.parametrize(
    ("seen", "now", "changed"),
    [
        (Revision(1, 1), Revision(1, 9), False),  # a lock, a claim or an evaluation
        (Revision(1, 1), Revision(1, 9, "edit"), True),
        (Revision(1, 1), Revision(9, 9), True),  # another object of that name
        (Revision(0), Revision(9, 9), True),
        (Revision(1, 1), Revision(0), False),
        (Revision(1, 5, "edit"), Revision(1, 9, "edit"), False),  # a plan without a refresh
        (Revision(1, 5, "edit"), Revision(1, 9, "another"), True),
        (None, Revision(1, 9), False),
        (None, Revision(1, 9, "edit"), True),
    ],
)
def test_what_counts_as_a_change(seen, now, changed):
    assert has_changed(seen, now) == changed


@pytest.mark.parametrize("planned", ["destroy", "replace", "taint"])
def test_a_delete_removes_only_what_its_plan_saw(store, planned):
    old, planning = made(store), Process(store)
    private = {
        "destroy": lambda: planning.plan_destroy(old),
        "replace": lambda: planning.plan_replacement(old, Shelf(name="b")),
        "taint": lambda: planning.plan(None, Shelf(name="b")),
    }[planned]().private
    store.write(replace(old, colour="theirs"))
    outcome = Process(store).delete(old, private)
    assert (outcome.failed, outcome.value) == (True, old)
    assert "terraform state rm" in outcome.text
    assert store.shelves["a"].colour == "theirs"


def test_a_destroy_that_was_planned_without_the_cluster_goes_ahead(store):
    old = made(store)
    store.write(replace(old, colour="deployed by CI"))
    store.failing = {"read"}
    private = Process(store).plan_destroy(old, refresh=False).private
    store.failing = set()
    assert not Process(store).delete(old, private).failed
    assert store.deleted == ["a"]


@pytest.mark.parametrize("tainted", [True, False])
@pytest.mark.parametrize(
    ("name", "leaving", "spared"), [("a", False, False), ("b", False, True), ("b", True, False)]
)
def test_a_replacement_with_an_object_in_its_way(store, tmp_path, tainted, name, leaving, spared):
    old, other = made(store, "a", fixed=True), made(store, "b", fixed=True)
    planning, new = Process(store, tmp_path / "run"), Shelf(name=name)
    planned = planning.plan(None, new) if tainted else planning.plan_replacement(old, new)
    assert (planned.failed, "It is taken" in planned.text) == (False, tainted or name == "b")
    if leaving:
        planning.plan_destroy(other)
    assert Process(store, tmp_path / "apply").delete(old, planned.private).failed == spared
    assert ("a" in store.shelves) == spared
