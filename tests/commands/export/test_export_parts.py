"""The parts of `export` that need no cluster."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.commands.export.draft import Draft
from nomad_provider.commands.export.links import link
from nomad_provider.commands.export.names import resource_names
from nomad_provider.commands.export.scope import NEVER_EXPORTED, NOUNS, matches, scope_of
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.listing import LISTS, Entry
from nomad_schemas.core import blank
from nomad_schemas.job import Job


def job(key, namespace="default", **stub):
    return Entry("nomad_job", key, namespace, key, stub, bool(stub.get("ParentID")))


def test_every_listed_type_can_be_imported():
    assert all(catalog.find(Resource, type_name).import_id for type_name in LISTS)


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        (job("web"), "web"),
        (job("web", "team-a"), "team-a_web"),
        (job("API.v2/Café"), "api_v2_cafe"),
        (job("9lives"), "job_9lives"),
        (job("../../etc/passwd"), "etc_passwd"),
        (job("日本語"), "job"),
        (job("NUL"), "job_nul"),
        (job("com¹"), "job_com1"),
        (job("console"), "console"),
    ],
)
def test_names_stay_recognisable(entry, name):
    assert resource_names([entry]) == [name]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(
        st.text("aA._/-1é") | st.text(st.characters(max_codepoint=0x400)), unique=True, min_size=1
    )
)
def test_names_are_valid_and_unique_and_a_new_object_changes_none(keys):
    entries = [job(key, CreateIndex=index) for index, key in enumerate(keys)]
    names = resource_names(entries)
    assert all(re.fullmatch("[a-z][a-z0-9_-]{0,200}", name) for name in names)
    assert len(set(names)) == len(names)
    assert resource_names(entries[::-1]) == names[::-1]
    assert resource_names(entries[:-1]) == names[:-1]


@pytest.mark.parametrize(
    ("stub", "reason"),
    [
        ({}, ""),
        ({"Status": "dead"}, ""),  # scaled to zero
        ({"Status": "dead", "Stop": True}, "stopped"),
        ({"Status": "dead", "Type": "sysbatch"}, "finished"),
        ({"Type": "batch"}, ""),
        ({"ParentID": "nightly"}, "launched by periodic or parameterized jobs"),
    ],
)
def test_which_jobs_are_left_out(stub, reason):
    usual = {"Status": "running", "Stop": False, "Type": "service", "ParentID": ""}
    assert scope_of([], [], with_variables=False).reason_to_skip(job("a", **usual | stub)) == reason


def test_a_lock_is_left_out_even_with_the_variables():
    scope = scope_of([], [], with_variables=True)
    plain = Entry("nomad_variable", "a", "default", "a", {})
    assert not scope.reason_to_skip(plain)
    assert "lock" in scope.reason_to_skip(plain._replace(stub={"Lock": {"ID": "x"}}))


def test_a_namespace_leaves_out_what_belongs_to_the_cluster_unless_it_is_named():
    def types(*kinds):
        return scope_of(kinds, ["team"], with_variables=False).types

    assert {"nomad_job", "nomad_namespace"} <= set(types())
    assert "nomad_acl_policy" not in types()
    assert types("acl_policy", "csi_volume") == [
        "nomad_csi_volume_registration",
        "nomad_acl_policy",
    ]


def test_dependencies_never_form_a_cycle():
    a, b, c = (
        Draft(job(name), name, blank(Job), offers={(name,)}, needs={(needed,)})
        for name, needed in ("ab", "bc", "ca")
    )
    link([a, b, c], {})
    assert [a.depends_on, b.depends_on, c.depends_on] == [["nomad_job.b"], ["nomad_job.c"], []]


def test_every_importable_type_is_written_or_listed_as_left_out():
    handlers = catalog.everything(Resource)
    found = {handlers[type_name].kind for type_name in NOUNS}
    others = {name for name, each in handlers.items() if each.import_id and each.kind not in found}
    assert others == NEVER_EXPORTED.keys()


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("web*", ["web@default", "web-2@team"]),
        ("*t", []),  # not the namespace "default"
        ("*@team", ["web-2@team", "data[0]@team"]),
        ("data[0]", ["data[0]@team"]),
        ("WEB", []),
    ],
)
def test_what_a_pattern_matches(pattern, matched):
    entries = [job("web"), job("web-2", "team"), job("data[0]", "team")]
    assert [entry.import_id for entry in entries if matches(pattern, entry)] == matched


def test_exclude_beats_include():
    scope = scope_of([], [], with_variables=False)._replace(include=["a*"], exclude=["ab"])
    pools = [Entry("nomad_node_pool", name, "", name, {}) for name in ("aa", "ab", "b")]
    reasons = ["", "matched by --exclude", "not matched by --include"]
    assert list(map(scope.reason_to_skip, pools)) == reasons


def test_names_avoid_those_in_use_and_differ_in_more_than_case():
    names = resource_names([job("web"), job("Web"), job("api")], in_use={"web"})
    assert [re.sub("_[0-9a-f]{6}$", "_*", name) for name in names] == ["web_*", "web_*", "api"]
    assert len({name.casefold() for name in names}) == 3
