"""What a plan hands to its apply, and what it must not."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.lifecycle.ledger import new_ticket
from nomad_schemas.core import UNKNOWN, replace
from tests.lifecycle.shelves import Process, Shelf, Store

ORDERS = pytest.mark.parametrize("destroy_first", [True, False])


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def run(tmp_path):
    """Return a function that names the folder of another run of the CLI."""
    return lambda: tmp_path / new_ticket()


def made(store, name="a", **arguments):
    return Process(store).write(None, Shelf(name=name, **arguments)).value


def plan_rename(old, destroying, creating, destroy_first=True, private=b"", **arguments):
    """Return the outcomes of the destroy's plan and of the create's."""
    if not destroy_first:
        create = creating.plan(None, Shelf(name=old.name, **arguments))
    destroy = destroying.plan_destroy(old, private)
    if destroy_first:
        create = creating.plan(None, Shelf(name=old.name, **arguments))
    return destroy, create


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(st.data(), st.booleans(), st.booleans())
def test_a_shift_deletes_only_the_names_that_go(tmp_path_factory, data, is_saved, has_two_blocks):
    """Each index of a `count` is kept, replaced, created or destroyed, in any order."""
    names, store = st.lists(st.sampled_from("abcd"), unique=True), Store()
    before, after = [made(store, name, fixed=True) for name in data.draw(names)], data.draw(names)
    run = tmp_path_factory.mktemp("runs") / "plan"
    blocks = [Process(store, run) for _ in range(1 + has_two_blocks)]
    later = [Process(store, run.with_name("apply") if is_saved else run) for _ in blocks]
    steps = []
    for index in data.draw(st.permutations(range(max(len(before), len(after))))):
        planning, applying = blocks[index % len(blocks)], later[index % len(blocks)]
        old = before[index] if index < len(before) else None
        new = Shelf(name=after[index], fixed=True) if index < len(after) else None
        if old and new and old.name == new.name:
            assert not planning.plan(old, new).failed
            continue
        if old:
            planned = planning.plan_replacement(old, new) if new else planning.plan_destroy(old)
            steps.append((applying.delete, old, planned.private))
        else:
            planned = planning.plan(None, new)
        assert not planned.failed
        if new:
            steps.append((applying.write, None, new))
    for step, *arguments in data.draw(st.permutations(steps)):
        assert "It is taken" not in step(*arguments).text.replace("It is taken: Unless", "")
    assert sorted(store.shelves) == sorted(after)
    assert sorted(store.deleted) == sorted({old.name for old in before} - set(after))


@ORDERS
@pytest.mark.parametrize("fixed", [True, False])
def test_a_takeover_gives_one_warning(store, run, destroy_first, fixed):
    old, folder = made(store, fixed=fixed), run()
    planning, applying = Process(store, folder), Process(store, folder)
    destroy, create = plan_rename(old, planning, planning, destroy_first)
    applied = [applying.write(None, Shelf(name="a")), applying.delete(old, destroy.private)]
    assert [outcome.failed for outcome in applied] == [False, False]
    assert sum(bool(outcome.text) for outcome in (destroy, create, *applied)) == 1


@ORDERS
def test_a_plan_that_was_given_up_spares_nothing(store, run, destroy_first):
    old, folder = made(store), run()
    for _ in range(2):  # as another run, and as an earlier step of a test
        planning = Process(store, folder)
        plan_rename(old, planning, planning, destroy_first)
    private = Process(store, folder).plan_destroy(old).private
    assert Process(store, folder).delete(old, private).value is None
    assert store.deleted == ["a"]


#: The private state of two instances. An earlier release has given them no names.
TWO_INSTANCES = pytest.mark.parametrize("named", [True, False])


def two_instances(store, named):
    first, second = (Process(store).write(None, Shelf(name="a")) for _ in range(2))
    return first.value, [made.private if named else b"" for made in (first, second)]


@ORDERS
@TWO_INSTANCES
def test_one_create_takes_over_from_two_resources(store, run, destroy_first, named):
    (old, (one, other)), folder = two_instances(store, named), run()
    planning, applying = Process(store, folder), Process(store, folder)
    first, _ = plan_rename(old, planning, planning, destroy_first, one)
    for destroy in (first, planning.plan_destroy(old, other)):
        assert applying.delete(old, destroy.private).value is None
    assert not applying.write(None, Shelf(name="a")).failed
    assert store.deleted == []


@ORDERS
def test_two_blocks_hand_over_what_an_earlier_release_made(store, run, destroy_first):
    old, folder = made(store), run()
    one, other, applying = (Process(store, folder) for _ in range(3))
    first, _ = plan_rename(old, one, one, destroy_first, one.refresh(old).private)
    for destroy in (first, other.plan_destroy(old, other.refresh(old).private)):
        assert applying.delete(old, destroy.private).value is None
    assert store.deleted == []


@TWO_INSTANCES
def test_a_merger_that_was_given_up_spares_nothing(store, run, named):
    (old, privates), folder = two_instances(store, named), run()
    planning, later = Process(store, folder), Process(store, folder)
    plan_rename(old, planning, planning, private=privates[0])
    planning.plan_destroy(old, privates[1])
    for destroy in [later.plan_destroy(old, private) for private in privates]:
        later.delete(old, destroy.private)
    assert store.shelves == {}


def test_a_create_does_not_overwrite_for_a_plan_that_was_given_up(store, run):
    old, planning = made(store, fixed=True), Process(store, run())
    plan_rename(old, planning, planning)
    Process(store, run()).plan(None, Shelf(name="a"))
    assert Process(store, run()).write(None, Shelf(name="a")).failed
    assert store.shelves["a"].fixed


def test_a_create_that_comes_an_apply_late_still_takes_over(store, run):
    old, planning = made(store, fixed=True), Process(store, run())
    destroy, _ = plan_rename(old, planning, planning)
    assert Process(store, run()).delete(old, destroy.private).value is None
    Process(store, run()).plan(None, Shelf(name="a"))
    assert not Process(store, run()).write(None, Shelf(name="a")).failed
    assert store.deleted == []


def test_the_refresh_before_a_destroy_spares_nothing(store, run):
    """That refresh is a whole plan, in which a tainted instance is only a create."""
    old, folder = made(store), run()
    refreshing = Process(store, folder)
    refreshing.refresh(old)
    refreshing.plan(None, Shelf(name="a"))
    private = Process(store, folder).plan_destroy(old, refresh=False).private
    Process(store, folder).delete(old, private)
    assert store.deleted == ["a"]


@ORDERS
def test_an_object_in_another_cluster_spares_nothing(store, run, destroy_first):
    old, folder, other = made(store), run(), Store()
    destroy, _ = plan_rename(old, Process(store, folder), Process(other, folder), destroy_first)
    Process(other, folder).write(None, Shelf(name="a"))
    Process(store, folder).delete(old, destroy.private)
    assert (store.deleted, list(other.shelves)) == (["a"], ["a"])


@ORDERS
def test_another_block_cannot_rename_data(store, run, destroy_first):
    old, folder = made(store, loaded=True), run()
    blocks = Process(store, folder), Process(store, folder)
    texts = [outcome.text for outcome in plan_rename(old, *blocks, destroy_first, loaded=True)]
    assert "would be deleted and created again" in texts[destroy_first]


@pytest.mark.parametrize("create_first", [True, False])
def test_a_plan_that_travels_alone(store, run, tmp_path_factory, create_first):
    old, planning = made(store), Process(store, run())
    destroy, _ = plan_rename(old, planning, planning)
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "run"
    steps = [
        lambda: Process(store, elsewhere).delete(old, destroy.private),
        lambda: Process(store, elsewhere).write(None, Shelf(name="a")),
    ]
    assert [step().failed for step in (steps[::-1] if create_first else steps)] == [False, False]
    assert (list(store.shelves), store.deleted) == (["a"], [] if create_first else ["a"])


def test_one_process_serves_every_step_of_a_test(store, run):
    process = Process(store, run())
    first = process.write(None, Shelf(name="a"))
    process.refresh(first.value)
    assert process.plan(first.value, Shelf(name="a"), first.private).value.shown
    assert not process.plan(first.value, Shelf(name="a"), first.private).value.shown

    destroy, _ = plan_rename(first.value, process, process, private=first.private)
    assert not process.delete(first.value, destroy.private).failed
    second = process.write(None, Shelf(name="a"))
    assert store.deleted == []

    store.write(replace(second.value, colour="changed by the test"))
    teardown = process.plan_destroy(second.value, second.private, refresh=False)
    assert process.delete(second.value, teardown.private).text == ""
    assert store.deleted == ["a"]


def test_a_deposed_object_is_left_to_its_successor(store, run):
    old, applying = Process(store).write(None, Shelf(name="a")), Process(store, run())
    applying.write(None, Shelf(name="a"))
    again = applying.plan_destroy(old.value, old.private, refresh=False)
    assert "taken over" in applying.delete(old.value, again.private).text
    assert store.deleted == []


@pytest.mark.parametrize(("prefix", "refused"), [("app-a", True), ("", True), ("app-b", False)])
@ORDERS
def test_the_known_beginning_of_a_name(store, run, prefix, refused, destroy_first):
    old, folder = made(store, "app-a-1", loaded=True), run()
    calls = [
        lambda: Process(store, folder).plan_destroy(old),
        lambda: Process(store, folder).plan(None, Shelf(name=UNKNOWN, loaded=True), name=prefix),
    ]
    outcomes = [call() for call in (calls if destroy_first else calls[::-1])]
    assert [outcome.failed for outcome in outcomes] == [False, refused]


def test_a_data_folder_that_cannot_be_written(store, tmp_path):
    (tmp_path / "file").touch()
    old, folder = made(store), tmp_path / "file" / "run"
    planning = Process(store, folder)
    destroy, create = plan_rename(old, planning, planning)
    assert "moves to another address" in create.text
    assert not Process(store, folder).delete(old, destroy.private).failed
    assert store.deleted == ["a"]


def test_the_folders_of_old_runs_go(store, run):
    old, recent = run(), run()
    for folder in (old, recent):
        Process(store, folder).plan(None, Shelf(name="a"))
    os.utime(old, (0, 0))
    Process(store, run()).plan(None, Shelf(name="a"))
    assert (old.exists(), recent.exists()) == (False, True)
