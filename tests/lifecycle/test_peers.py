"""The rules about objects that two instances mean, for a type with no guards of its own."""

import re
from itertools import permutations, zip_longest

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


MANAGED, RENAMED = "another resource manages it", "would be destroyed and created again"


@pytest.mark.parametrize("destroy_first", [True, False])
@pytest.mark.parametrize(
    ("loaded", "kept", "arguments", "failed", "said"),
    [
        (False, True, {"name": "a"}, True, MANAGED),
        (True, True, {"name": "a"}, True, MANAGED),
        (False, False, {"name": "a"}, True, RENAMED),
        (True, False, {"name": "a"}, True, RENAMED),
        (True, False, {"name": UNKNOWN}, True, "might be deleted and created again"),
        (True, False, {"name": UNKNOWN, "allow_replacement": True}, False, ""),
        (True, False, {"name": "a", "allow_replacement": True}, True, RENAMED),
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
    assert (first.failed, second.failed) == (False, failed)
    assert said in second.text


def test_a_plan_is_the_users_only_after_its_own_refresh(store):
    a, b, process = made(store, "a"), made(store, "b"), Process(store)
    process.refresh(a)
    assert process.plan(a, Shelf(name="a")).value.after_refresh
    assert not process.plan(b, Shelf(name="b")).value.after_refresh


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
    monkeypatch.setattr(Shelves, "place", lambda _, shelf: named_by("colour", shelf, "colour"))
    monkeypatch.setattr(Shelves, "names", lambda self, it: (self.identity(it), self.place(it)))
    old, other = made(store, "a", colour="red"), made(store, "b", colour="blue")
    private, process = Process(store).plan_destroy(old).private, Process(store)
    store.failing = {"write"}
    process.write(other, Shelf(name="b", colour="red"))
    outcome = process.delete(old, private)
    assert "was not destroyed" in outcome.text
    assert (outcome.value, list(store.shelves)) == (old, ["a", "b"])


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


@pytest.mark.parametrize("name", ["a", "b", UNKNOWN])
def test_a_replacement_is_not_at_odds_with_itself(store, name):
    old = made(store, loaded=True)
    assert not Process(store).plan_replacement(old, Shelf(name=name, loaded=True)).failed


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_replacement_spares_what_another_resource_keeps(store, name):
    old, process = made(store), Process(store)
    process.plan(old, Shelf(name="a"))
    assert MANAGED in process.plan_replacement(old, Shelf(name=name)).text


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("creates", [False, True])
@pytest.mark.parametrize(("colour", "refused"), [("red", False), (UNKNOWN, False), ("blue", True)])
def test_two_resources_for_one_object_have_to_agree(store, order, creates, colour, refused):
    old, process = made(store, colour="red"), Process(store)
    calls = [(old, "red"), (None if creates else old, colour)][::order]
    first, second = (process.plan(prior, Shelf(name="a", colour=c)) for prior, c in calls)
    assert (first.failed, second.failed, "differ in colour" in second.text) == (
        False,
        refused,
        refused,
    )


@pytest.mark.parametrize(("colour", "refused"), [("red", False), ("blue", True)])
def test_two_creates_of_one_object_have_to_agree(store, colour, refused):
    process = Process(store)
    process.write(None, Shelf(name="a", colour="red"))
    assert process.write(None, Shelf(name="a", colour=colour)).failed == refused
    assert store.shelves["a"].colour == "red"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("other", "colour", "said"),
    [
        ("keeps", "red", ""),
        ("keeps", "blue", "one shelf differently|another resource manages it"),
        ("keeps", UNKNOWN, MANAGED),
        ("takes the name", "blue", RENAMED),
        ("takes the name", UNKNOWN, ""),
        ("destroys", "blue", MANAGED),
    ],
)
def test_an_update_renames_what_another_resource_has(
    store, monkeypatch, order, other, colour, said
):
    """Here the colour is to a shelf what the name is to a role, which can change in place."""
    monkeypatch.setattr(Shelves, "place", lambda _, shelf: named_by("colour", shelf, "colour"))
    monkeypatch.setattr(Shelves, "names", lambda self, it: (self.identity(it), self.place(it)))
    old, process = made(store, colour="red"), Process(store)
    others = {
        "keeps": lambda: process.plan(old, Shelf(name="a", colour="red")),
        "takes the name": lambda: process.plan(None, Shelf(name="b", colour="red")),
        "destroys": lambda: process.plan_destroy(old),
    }
    calls = [others[other], lambda: process.plan(old, Shelf(name="a", colour=colour))][::order]
    first, second = (call() for call in calls)
    assert (first.failed, second.failed) == (False, bool(said))
    assert re.search(said, second.text)


@pytest.mark.parametrize(("refreshed", "refused"), [(True, True), (False, False)])
def test_an_object_in_the_way_fails_only_a_plan_that_is_surely_the_users(
    store, monkeypatch, refreshed, refused
):
    """The other may be that of a create_before_destroy, which an error would leave deposed."""
    monkeypatch.setattr(Shelves, "takes_over", False)
    other, _, process = made(store, "other"), made(store, "a"), Process(store)
    if refreshed:
        process.refresh(other)
    outcome = process.plan(None, Shelf(name="a"))
    assert (outcome.failed, "exists already" in outcome.text) == (refused, True)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.data())
def test_a_shifted_count_is_refused_exactly_if_a_name_changes_hands(data):
    names, store = st.lists(st.sampled_from("abcd"), unique=True), Store()
    before, after = data.draw(names), data.draw(names)
    pairs = list(zip_longest([made(store, name) for name in before], after))
    planning, refused = Process(store), False
    for old, name in data.draw(st.permutations(pairs)):
        if name is None:
            refused |= planning.plan_destroy(old).failed
        elif old and old.name != name:
            refused |= planning.plan_replacement(old, Shelf(name=name)).failed
        else:
            refused |= planning.plan(old, Shelf(name=name)).failed
    assert refused == any(before.index(n) != after.index(n) for n in {*before} & {*after})


@pytest.mark.parametrize(
    ("seen", "now", "changed"),
    [
        (Revision(1), Revision(1), False),
        (Revision(1), Revision(1, "edit"), True),
        (Revision(1), Revision(9), True),  # another object of that name
        (Revision(0), Revision(9), True),
        (Revision(1), Revision(0), False),
        (Revision(1, "edit"), Revision(1, "edit"), False),  # a plan without a refresh
        (Revision(1, "edit"), Revision(1, "another"), True),
        (Revision(1, mark=1), Revision(1, mark=2), True),  # another block has taken it over
        (Revision(1, mark=1), Revision(1, mark=0), False),
        (None, Revision(1), False),
        (None, Revision(1, "edit"), True),
    ],
)
def test_what_counts_as_a_change(seen, now, changed):
    assert has_changed(seen, now) == changed


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("colour", "refused"), [("red", False), ("blue", True)])
def test_a_replacement_has_to_agree_with_a_create(store, order, colour, refused):
    """At apply, the old object would be gone before the two were compared."""
    old, process = made(store), Process(store)
    calls = [
        lambda: process.plan_replacement(old, Shelf(name="a", colour="red")),
        lambda: process.plan(None, Shelf(name="a", colour=colour)),
    ]
    first, second = (call() for call in calls[::order])
    assert (first.failed, second.failed) == (False, refused)
