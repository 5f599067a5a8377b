"""Every row of the permissions guide is enough, and none of its capabilities is to spare."""

import json
import re
from functools import cache
from typing import NamedTuple

import pytest

from acceptance.permissions import guide
from acceptance.permissions.samples import Samples, import_id
from acceptance.support import CREATE, UPDATE
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource

ROWS = list(guide.rows())
# The guide to operations has their rules, and acceptance/operations tests them.
OPERATIONS = {"nomad_job_dispatch", "nomad_node_drain"}
UNTESTED = {"nomad_acl_bootstrap", "nomad_quota_specification", "nomad_sentinel_policy"}
# An error names the part of this capability that the refused request needs.
NARROWEST = {"host-volume-write": "host-volume-create"}


class Subject(NamedTuple):
    row: guide.Row
    name: str

    @property
    def address(self):
        return f"{self.row.type_name}.{self.name}"


@pytest.fixture
def samples(nomad, csi_root, name):
    samples = Samples(nomad, csi_root, name)
    yield samples
    samples.remove()


@pytest.fixture
def declare(samples, terraform, nomad, name):
    """Return a function that declares a resource whose provider block has exactly these rules."""

    @cache
    def token_with(rules):
        if guide.MANAGEMENT in rules:
            return nomad.token
        policies = [f"{name}-{abs(hash(rule))}" for rule in rules]
        for policy, rule in zip(policies, rules, strict=True):
            nomad.put("/v1/acl/policy/{}", policy, body={"Name": policy, "Rules": rule})
        body = {"Type": "client", "Policies": policies or ["none"]}
        return nomad.put("/v1/acl/token", body=body)["SecretID"]

    def declare(subject, rules, second=False):
        row = subject.row
        space = subject.name if row.type_name == "nomad_namespace" else name
        own = tuple(r.replace("apps", space).replace("batch", subject.name) for r in rules)
        block = {"provider": {"nomad": {"alias": subject.name, "secret_id": token_with(own)}}}
        terraform.write(json.dumps(block), f"{subject.name}.tf.json")
        arguments = samples.arguments(row, subject.name, second)
        terraform.declare(
            "resource", row.type_name, subject.name, provider=f"nomad.{subject.name}", **arguments
        )

    yield declare
    for file in terraform.folder.glob(f"{name}-*.tf.json"):
        alias = file.name.removesuffix(".tf.json")
        file.write_text(json.dumps({"provider": {"nomad": {"alias": alias}}}))
    if terraform.stored()["resources"]:
        terraform.destroy()


def declare_import(workspace, subject, state):
    block = {"import": [{"to": subject.address, "id": import_id(subject.row.type_name, state)}]}
    workspace.write(json.dumps(block), f"import-{subject.name}.tf.json")


def test_the_table_has_every_resource():
    assert {row.type_name for row in ROWS} | UNTESTED | OPERATIONS == set(
        catalog.everything(Resource)
    )


@pytest.mark.slow
def test_each_row_is_enough_to_apply_plan_and_import(terraform, declare, name):
    subjects = [Subject(row, f"{name}-{index}") for index, row in enumerate(ROWS)]
    updated = {s.address: UPDATE for s in subjects if s.row.type_name != "nomad_csi_snapshot"}

    for subject in subjects:
        declare(subject, subject.row.to_apply)
    run = terraform.try_apply().succeeded()
    assert run.actions == {subject.address: CREATE for subject in subjects}
    assert not re.search(r"\b403\b", run.warnings)  # a random name may have those digits

    for subject in subjects:
        declare(subject, subject.row.to_plan, second=True)
    assert terraform.plan().actions == updated

    other = terraform.sibling()
    for subject in subjects:
        if subject.row.type_name != "nomad_csi_snapshot":  # this plugin lists no snapshots
            declare_import(other, subject, terraform.state(subject.address))
    assert updated.items() <= other.plan().actions.items()

    for subject in subjects:
        declare(subject, subject.row.to_apply, second=True)
    assert terraform.try_apply().succeeded().actions == updated
    terraform.destroy()


@pytest.mark.slow
def test_a_run_without_any_one_capability_fails_with_its_name(terraform, declare, name):
    rows = {(row.to_plan, row.to_apply): row for row in reversed(ROWS)}.values()
    planning, applying = {}, {}
    for row in rows:
        for rules, lacking in guide.narrowings(row.to_plan):
            if not row.situation:
                planning[Subject(row, f"{name}-plan{len(planning)}")] = rules, lacking
        for rules, lacking in guide.narrowings(row.to_apply, keeping=row.to_plan):
            applying[Subject(row, f"{name}-apply{len(applying)}")] = rules, lacking

    for subject, (rules, _) in applying.items():
        declare(subject, rules)
    for subject in planning:
        declare(subject, (guide.MANAGEMENT,))
    refusals = errors_by_address(terraform.try_apply())

    for subject, (rules, _) in planning.items():
        declare(subject, rules, second=True)
    refusals |= errors_by_address(terraform.try_plan())
    for subject in planning:
        declare(subject, (guide.MANAGEMENT,))
    details = [error["detail"] for error in errors_of(terraform.try_apply("-destroy"))]
    for subject in applying:  # the errors of a destroy have no address
        if left := terraform.instance(subject.address):
            its_name = re.compile(rf"({subject.name}|{left['attributes']['id']})\b")
            refusals.setdefault(subject.address, "".join(filter(its_name.search, details)))

    unnamed = [
        (subject.address, lacking, refusals.get(subject.address))
        for subject, (_, lacking) in (planning | applying).items()
        if NARROWEST.get(lacking, lacking) not in refusals.get(subject.address, "")
    ]
    assert unnamed == []


def errors_of(run):
    found = (event["diagnostic"] for event in run.events if event["type"] == "diagnostic")
    return [diagnostic for diagnostic in found if diagnostic["severity"] == "error"]


def errors_by_address(run):
    return {error.get("address"): error["detail"] for error in errors_of(run)}
