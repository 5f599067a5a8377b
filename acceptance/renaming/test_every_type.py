"""Renaming and replacing a resource of every type, with the delete before and after the create."""

from pathlib import Path

import pytest

from acceptance.reference.objects.conftest import enterprise, scheduler  # noqa: F401
from acceptance.renaming.ordering import CREATE_FIRST, delete_last, move
from acceptance.renaming.samples import (
    ENTERPRISE,
    OWNING_DATA,
    ROLE,
    SAMPLES,
    SNAPSHOT,
    Cluster,
    exists,
)
from acceptance.support import REPLACE
from acceptance.volume_safety.support import CSI_PATH, HOST, plant, plant_in

ORDINARY = tuple(t for t in SAMPLES if t not in (*OWNING_DATA, *ENTERPRISE, SNAPSHOT))
NEVER_DELETED = ("nomad_acl_bootstrap", "nomad_scheduler_config")
#: These can never exist twice, and are never taken over.
EXCLUSIVE = (ROLE, *OWNING_DATA)
DELETE_FIRST, DELETE_LAST = "delete first", "delete last"


def case(aspect, label, types, *more):
    marks = [pytest.mark.covers(type_name, aspect) for type_name in types]
    return pytest.param(types, *more, marks=marks, id=", ".join([label, *more]))


class Resources:
    """One resource of each of several types, all under one label."""

    def __init__(self, terraform, cluster, types, name):
        self.terraform, self.cluster, self.label = terraform, cluster, None
        self.arguments = {t: SAMPLES[t](f"{name}-{i}", cluster) for i, t in enumerate(types)}

    @property
    def addresses(self):
        return [f"{type_name}.{self.label}" for type_name in self.arguments]

    def declare(self, label, order=None, **more):
        for type_name, arguments in self.arguments.items():
            if self.label:
                self.terraform.remove("resource", type_name, self.label)
            self.terraform.declare("resource", type_name, label, **arguments, **more)
        self.label = label
        if order == DELETE_LAST:
            delete_last(self.terraform, self.addresses)

    def create(self, order=None, **more):
        self.declare("old", order, **more)
        self.terraform.try_apply().succeeded()

    def states(self, label=None):
        return {t: self.terraform.state(f"{t}.{label or self.label}") for t in self.arguments}

    def rename_with_moved(self):
        """Without a `moved` block, the plan must fail for each type that has something to lose."""
        before, types = self.states(), [t for t in self.arguments if t not in NEVER_DELETED]
        self.declare("new")
        run = self.terraform.try_apply().failed("moved {")
        assert run.errors.count("would be destroyed and created again") == len(types), run.errors
        assert (self.states("old"), self.missing(before)) == (before, [])

        move(self.terraform, {f"{t}.old": f"{t}.new" for t in self.arguments})
        self.terraform.apply({})
        assert self.missing(before) == []
        self.terraform.witnessed.update((t, "rename") for t in self.arguments)

    def try_replace(self):
        run = self.terraform.try_apply(*(f"-replace={address}" for address in self.addresses))
        for t in self.arguments:
            if run.actions.get(f"{t}.{self.label}") == REPLACE:
                self.terraform.witnessed.add((t, "replacement"))
        return run

    def missing(self, states):
        return [t for t, state in states.items() if not exists(self.cluster, t, state)]

    def assert_in_place_of(self, before):
        """Each object is there as configured, and none was left behind under its old ID."""
        now = self.states()
        assert self.missing(now) == []
        superseded = {t: state for t, state in before.items() if state["id"] != now[t]["id"]}
        assert self.missing(superseded) == list(superseded)
        self.terraform.assert_settled()

    def plant_files(self):
        nomad, csi_root = self.cluster.nomad, self.cluster.csi_root
        return [
            plant(Path(state["host_path"]))
            if type_name == HOST
            else plant_in(csi_root, nomad.get(CSI_PATH, state["id"]))
            for type_name, state in self.states().items()
            if type_name in OWNING_DATA
        ]


@pytest.fixture
def resources(request, terraform, nomad, csi_root, tmp_path, name, types):
    if types == ENTERPRISE:
        nomad = request.getfixturevalue("enterprise")
    if "nomad_scheduler_config" in types:
        request.getfixturevalue("scheduler")
    return Resources(terraform, Cluster(nomad, csi_root, tmp_path), types, name)


@pytest.mark.parametrize(
    "types",
    [
        case("rename", "community", (*ORDINARY, *OWNING_DATA, SNAPSHOT)),
        case("rename", "enterprise", ENTERPRISE),
    ],
)
def test_a_rename_needs_a_moved_block(resources):
    resources.create()
    resources.rename_with_moved()


@pytest.mark.parametrize(
    ("types", "order"),
    [
        case("replacement", "community", (*ORDINARY, *OWNING_DATA, SNAPSHOT), DELETE_FIRST),
        case(
            "replacement", "community", (*(t for t in ORDINARY if t != ROLE), SNAPSHOT), DELETE_LAST
        ),
        case("replacement", "enterprise", ENTERPRISE, DELETE_FIRST),
        case("replacement", "enterprise", ENTERPRISE, DELETE_LAST),
    ],
)
def test_replacement(resources, order):
    resources.create(lifecycle={"create_before_destroy": order == DELETE_LAST})
    before = resources.states()
    resources.try_replace().succeeded()
    resources.assert_in_place_of(before)


@pytest.mark.both_clis
@pytest.mark.parametrize("types", [EXCLUSIVE])
def test_a_replacement_with_no_room_leaves_nothing_deposed(resources, terraform, types):
    for type_name in OWNING_DATA:  # test_volumes.py has the case without it
        resources.arguments[type_name]["allow_replacement"] = True
    resources.create(lifecycle=CREATE_FIRST)
    before, files = resources.states(), resources.plant_files()
    resources.try_replace().failed("create_before_destroy")
    assert '"deposed"' not in terraform.state_file.read_text()
    assert [file.exists() for file in files] == [True] * len(OWNING_DATA)
    assert {t: s["id"] for t, s in resources.states().items()} == {
        t: s["id"] for t, s in before.items()
    }
    terraform.assert_settled()

    resources.declare("old")
    resources.try_replace().succeeded()
    resources.assert_in_place_of(before)
    assert not any(file.exists() for file in files)


@pytest.mark.parametrize(
    "types", [("nomad_acl_policy", "nomad_job", "nomad_namespace", "nomad_variable")]
)
def test_another_blocks_delete_leaves_what_was_taken_over(resources, terraform):
    terraform.declare("provider", "nomad", alias="same_cluster")
    resources.create(DELETE_LAST)
    before = resources.states()
    resources.declare("new", DELETE_LAST, provider="nomad.same_cluster")
    run = terraform.try_apply().failed("changed after the plan", "terraform state rm")
    assert run.warnings.count("exists already") >= len(before)
    assert resources.missing(before) == []
    terraform.run("state", "rm", *(f"{t}.old" for t in before)).succeeded()
    terraform.try_apply().succeeded()
    resources.assert_in_place_of(before)
