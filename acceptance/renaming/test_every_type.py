"""Renaming and replacing a resource of every type, with the delete before and after the create."""

from pathlib import Path

import pytest

from acceptance.reference.objects.conftest import enterprise, scheduler  # noqa: F401
from acceptance.renaming.ordering import CREATE_FIRST, delete_first, delete_last, move
from acceptance.renaming.samples import (
    ENTERPRISE,
    OWNING_DATA,
    SAMPLES,
    SNAPSHOT,
    Cluster,
    exists,
)
from acceptance.support import CREATE, DELETE, REPLACE
from acceptance.support.jobspecs import idle
from acceptance.volume_safety.support import CSI_PATH, HOST, plant, plant_in

ORDINARY = tuple(t for t in SAMPLES if t not in (*OWNING_DATA, *ENTERPRISE, SNAPSHOT))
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
        if order == DELETE_FIRST:
            more["depends_on"] = delete_first(self.terraform)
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

    def try_rename(self, order=None, **more):
        self.declare("new", order, **more)
        run = self.terraform.try_apply()
        for t in self.arguments:
            if (run.actions.get(f"{t}.old"), run.actions.get(f"{t}.new")) == (DELETE, CREATE):
                self.terraform.witnessed.add((t, "rename"))
        return run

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
        ]


@pytest.fixture
def resources(request, terraform, nomad, csi_root, tmp_path, name, types):
    if types == ENTERPRISE:
        nomad = request.getfixturevalue("enterprise")
    if "nomad_scheduler_config" in types:
        request.getfixturevalue("scheduler")
    return Resources(terraform, Cluster(nomad, csi_root, tmp_path), types, name)


def cases(aspect, *more_types):
    return [
        case(aspect, "community", (*ORDINARY, *more_types), DELETE_FIRST),
        case(aspect, "community", (*ORDINARY, *more_types), DELETE_LAST),
        case(aspect, "enterprise", ENTERPRISE, DELETE_FIRST),
        case(aspect, "enterprise", ENTERPRISE, DELETE_LAST),
    ]


@pytest.mark.parametrize(("types", "order"), cases("rename"))
def test_rename(resources, order):
    resources.create(order)
    before = resources.states()
    resources.try_rename(order).succeeded()
    resources.assert_in_place_of(before)


@pytest.mark.parametrize(("types", "order"), cases("replacement", SNAPSHOT))
def test_replacement(resources, order):
    resources.create(lifecycle={"create_before_destroy": order == DELETE_LAST})
    before = resources.states()
    resources.try_replace().succeeded()
    resources.assert_in_place_of(before)


@pytest.mark.parametrize("types", [ORDINARY])
def test_a_rename_onto_an_alias_whose_delete_arrives_last(resources, terraform, name):
    periodic = idle(name, type="batch", job='periodic {\ncron = "0 0 1 1 *"\n}')
    resources.arguments["nomad_job"] = {"jobspec": periodic}
    terraform.declare("provider", "nomad", alias="same_cluster")
    resources.create(DELETE_LAST)
    before = resources.states()
    resources.try_rename(DELETE_LAST, provider="nomad.same_cluster").succeeded()
    resources.assert_in_place_of(before)


@pytest.mark.parametrize("types", [case("rename", "volumes", OWNING_DATA)])
def test_a_rename_keeps_a_volumes_data(resources):
    resources.create()
    before, files = resources.states(), resources.plant_files()
    run = resources.try_rename()
    assert [file.exists() for file in files] == [True] * len(files)
    run.failed("`moved`", "allow_replacement")
    assert resources.states("old") == before

    resources.try_rename(allow_replacement=True).succeeded()
    resources.assert_in_place_of(before)
    assert not any(file.exists() for file in files)


@pytest.mark.parametrize("types", [case("replacement", "volumes", OWNING_DATA)])
def test_a_volume_is_replaced_only_where_there_is_room(resources, terraform):
    resources.create(lifecycle=CREATE_FIRST)
    before, files = resources.states(), resources.plant_files()
    run = resources.try_replace()
    assert [file.exists() for file in files] == [True] * len(files)
    run.failed("create_before_destroy", "terraform state rm")

    # The old volumes are left deposed.
    resources.declare("old")
    terraform.run("state", "rm", *resources.addresses).succeeded()
    for type_name, state in before.items():
        terraform.run("import", f"{type_name}.old", state["id"]).succeeded()
    resources.try_replace().succeeded()
    resources.assert_in_place_of(before)
    assert not any(file.exists() for file in files)


@pytest.mark.parametrize("types", [case("rename", "snapshot", (SNAPSHOT,))])
def test_a_rename_keeps_a_snapshots_data(resources, terraform, csi_root):
    """A snapshot that is deleted and taken again has the same name, and today's data."""
    resources.create(DELETE_FIRST)
    before = resources.states()
    file = plant(csi_root / "snapshots" / before[SNAPSHOT]["id"])
    run = resources.try_rename(DELETE_FIRST)
    assert file.exists(), "the snapshot was deleted"
    run.failed("would be deleted and created again", "`moved`")
    terraform.witnessed.add((SNAPSHOT, "rename"))
    move(terraform, {f"{SNAPSHOT}.old": f"{SNAPSHOT}.new"})
    terraform.try_apply().succeeded()
    resources.assert_in_place_of(before)
    assert file.exists()
