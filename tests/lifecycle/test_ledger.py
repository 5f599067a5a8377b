"""The four rules, for a type that has nothing of its own to keep them."""

from itertools import permutations
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.errors import ProviderError
from nomad_provider.lifecycle import ledger
from nomad_provider.lifecycle.destroy import Verdict, judge
from nomad_provider.lifecycle.identity import named_by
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


def test_a_delete_gives_way_to_a_create_that_has_set_out(store):
    old = made(store)
    private, process = Process(store).plan_destroy(old).private, Process(store)
    revision, outcomes = store.revisions["a"], []
    process.plan(None, Shelf(name="a"))
    deleting = Thread(target=lambda: outcomes.append(process.delete(old, private)))
    deleting.start()
    process.write(None, Shelf(name="a"))
    deleting.join()
    assert store.revisions["a"].created == revision.created
    assert "taken over by another resource" in outcomes[0].text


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
    ("written", "replaced", "may_be_taken_over", "verdict"),
    [
        (False, False, False, Verdict.DELETE),
        (False, True, True, Verdict.DELETE),
        (True, False, True, Verdict.LEAVE),
        (True, False, False, Verdict.REFUSE),
        (True, True, True, Verdict.REFUSE),
    ],
)
def test_verdicts(written, replaced, may_be_taken_over, verdict):
    facts = {"replaced": replaced, "may_be_taken_over": may_be_taken_over}
    assert judge(written_since_plan=written, **facts) is verdict


@pytest.mark.parametrize(
    ("planned", "loaded", "failed"),
    [
        ("destroy", False, False),
        ("destroy", True, True),
        ("replace", False, True),
        ("taint", False, True),
    ],
)
def test_a_delete_removes_only_what_its_plan_saw(store, planned, loaded, failed):
    old, planning = made(store, loaded=loaded), Process(store)
    private = {
        "destroy": lambda: planning.plan_destroy(old),
        "replace": lambda: planning.plan_replacement(old, Shelf(name="b")),
        "taint": lambda: planning.plan(None, Shelf(name="b")),
    }[planned]().private
    store.write(replace(old, colour="theirs"))
    outcome = Process(store).delete(old, private)
    assert (outcome.failed, outcome.value) == (failed, old if failed else None)
    assert store.shelves["a"].colour == "theirs"


@pytest.fixture
def loaded_shelves_are_obstacles(store, monkeypatch):
    def obstacle(handler, config):
        found = store.shelves.get(config.name)
        return handler.identity(found) if found and found.loaded else None

    monkeypatch.setattr(Shelves, "obstacle", obstacle)
    monkeypatch.setattr(Shelves, "place_is_taken", lambda *_: ProviderError("It is taken"))
    monkeypatch.setattr(ledger, "_SECONDS_TO_PLAN", 0)


@pytest.mark.usefixtures("loaded_shelves_are_obstacles")
@pytest.mark.parametrize(
    ("name", "leaving", "spared"), [("a", False, False), ("b", False, True), ("b", True, False)]
)
def test_a_replacement_with_an_object_in_its_way(store, name, leaving, spared):
    old, other = made(store, "a", loaded=True), made(store, "b", loaded=True)
    planning, applying = Process(store), Process(store)
    if leaving:
        applying.delete(other, planning.plan_destroy(other).private)
        store.write(other)  # as the plans saw it
    assert planning.plan_replacement(old, Shelf(name=name)).failed == spared

    tainted = Process(store).plan(None, Shelf(name=name))
    assert (tainted.failed, "It is taken" in tainted.text) == (False, True)
    assert applying.delete(old, tainted.private).failed == spared
    assert ("a" in store.shelves) == spared


@pytest.mark.parametrize("taken_over", [True, False])
def test_a_failed_delete_is_repeated_only_if_nobody_has_written_since(store, taken_over):
    old = made(store)
    store.failing = {"delete"}
    failure = Process(store).delete(old, Process(store).plan_destroy(old).private)
    store.failing, planning = set(), Process(store)
    if taken_over:
        planning.plan(made(store), Shelf(name="a"))
    again = planning.plan_destroy(old, failure.private)
    assert not again.failed
    assert Process(store).delete(old, again.private).value is None
    assert ("a" in store.shelves) == taken_over
