"""Every type has its acceptance tests. The fixtures check that a marker's claim is true."""

from importlib import import_module

import pytest

from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from tools import ROOT
from tools.docs import EXAMPLES
from tools.docs.page import KINDS

#: Why an aspect makes no sense for a type.
EXEMPT = {
    ("nomad_job_dispatch", "import"): "Nomad keeps no triggers, so an import would dispatch again",
}


@pytest.fixture(scope="module")
def markers():
    found = []
    for file in (ROOT / "acceptance").rglob("test_*.py"):
        module = import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for name, test in vars(module).items():
            for marker in getattr(test, "pytestmark", []) if name.startswith("test_") else []:
                cases = marker.args[1] if marker.name == "parametrize" else []
                found += [marker, *(m for case in cases for m in getattr(case, "marks", []))]
    return found


@pytest.mark.parametrize(
    "aspect", ["lifecycle", "import", "deleted_outside", "rename", "replacement"]
)
def test_every_resource_has_a_test_of(aspect, markers):
    covered = {m.args[0] for m in markers if m.name == "covers" and aspect in m.args[1:]}
    exempt = {type_name for type_name, of in EXEMPT if of == aspect}
    assert set(catalog.everything(Resource)) - covered == exempt


def test_every_type_has_an_example_and_every_example_is_run(markers):
    needed = {
        f"{k.folder}/{name}" for base, k in KINDS.items() for name in catalog.everything(base)
    }
    present = {file.parent.relative_to(EXAMPLES).as_posix() for file in EXAMPLES.rglob("*.tf")}
    assert sorted(needed - present) == []
    run = {m.args[0] for m in markers if m.name == "example"}
    assert sorted(present - run) == [
        "pipeline",
        "pipeline/modules/service",
    ]  # see acceptance/testing
