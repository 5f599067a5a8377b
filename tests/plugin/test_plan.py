"""The rules of each type's plan that need no cluster."""

import base64
import hashlib
import json

import pytest

from nomad_provider.lifecycle import write_only
from nomad_provider.lifecycle.private import Private
from nomad_schemas.core import blank
from nomad_schemas.volumes.csi import CsiVolume
from tests.plugin.calls import UNKNOWN, Provider, state_of
from tests.plugin.configurations import LEAST

PREEMPTION = {"batch_scheduler_enabled": False, "system_scheduler_enabled": True}
EXPIRING = {"expiration_ttl": "1h0m0s", "expiration_time": "2030-01-02T03:04:05Z"}


def state(kind, stored=()):
    return state_of(f"nomad_{kind}", {"id": "data", **LEAST[kind], **dict(stored)})


def plan(kind, stored, edits, *private, **options):
    """Plan an edit of the least configuration. With None for what is stored, it is a create."""
    prior = None if stored is None else state(kind, stored)
    return Provider().plan(f"nomad_{kind}", prior, LEAST[kind] | edits, *private, **options)


@pytest.mark.parametrize("kind", LEAST)
def test_a_create_can_be_planned_before_the_cluster_exists(kind):
    answer = plan(kind, None, {})
    assert not answer.errors
    assert answer.value["id"] == UNKNOWN
    assert answer.value.items() >= LEAST[kind].items()


@pytest.mark.parametrize(
    ("kind", "stored", "edits"),
    [
        *((kind, {}, {}) for kind in LEAST),
        ("acl_policy", {}, {"rules_hcl": "\ufeffnode {}\r\n"}),
        ("acl_token", EXPIRING, {"expiration_ttl": "60m"}),
        ("acl_token", {"policies": ["a", "b"]}, {"policies": ["b", "a"]}),
        ("csi_volume", {"capacity_min": "20 GiB"}, {"capacity_min": "20480MiB"}),
        ("namespace", {"meta": {}}, {"meta": {"unset": None}}),
        ("node_pool", {"node_identity_ttl": "24h0m0s"}, {}),
        ("scheduler_config", {"preemption_config": PREEMPTION}, {}),
        (
            "scheduler_config",
            {"preemption_config": PREEMPTION},
            {"preemption_config": {"system_scheduler_enabled": True}},
        ),
        ("variable", {}, {"path": "/app/db/", "namespace": ""}),
        ("variable", {}, {"items": None}),
    ],
)
def test_what_means_the_same_plans_nothing(kind, stored, edits):
    answer = plan(kind, stored, edits)
    assert (answer.value, answer.replaced_by, answer.errors) == (state(kind, stored), [], "")


@pytest.mark.parametrize(
    ("kind", "stored", "edits", "replaced_by"),
    [
        ("acl_binding_rule", {}, {"bind_type": "policy"}, []),
        ("acl_binding_rule", {}, {"bind_type": "management", "bind_name": None}, []),
        ("acl_policy", {}, {"job_acl": [{}]}, []),
        ("acl_token", {}, {"name": "ci"}, []),
        ("acl_token", {}, {"global": True}, ["global"]),
        ("csi_snapshot", {}, {"name": "weekly"}, ["name"]),
        ("csi_snapshot", {}, {"volume_id": UNKNOWN}, []),
        ("csi_snapshot", {"name": None, "volume_id": None}, {"name": "nightly"}, []),  # imported
        ("csi_volume", {}, {"capacity_min": "20GiB"}, []),
        ("namespace", {}, {"name": "other"}, ["name"]),
        ("node_pool", {}, {"description": "fast"}, []),
        (
            "scheduler_config",
            {"preemption_config": PREEMPTION},
            {"preemption_config": {"batch_scheduler_enabled": True}},
            [],
        ),
        ("variable", {}, {"path": "app/cache"}, []),
        ("variable", {}, {"path": UNKNOWN}, []),
    ],
)
def test_which_edits_replace(kind, stored, edits, replaced_by):
    answer = plan(kind, stored, edits)
    assert (answer.errors, answer.replaced_by) == ("", replaced_by)
    assert answer.value != state(kind, stored)


def test_a_variable_whose_new_path_is_seen_only_at_apply_is_not_deleted_first():
    answer = plan("variable", {}, {"path": "app/cache"}, refresh=False)
    assert (answer.replaced_by, answer.value["id"]) == ([], UNKNOWN)


@pytest.mark.parametrize(
    ("kind", "stored", "edits", "words"),
    [
        ("node_pool", None, {"name": "all"}, "A built-in node pool cannot be changed"),
        ("variable", None, {"items": None}, "Missing items"),
        ("variable", {}, {"items": None, "path": "app/cache"}, "Missing items"),
        ("csi_snapshot", {}, {"volume_id": "other"}, "volume_id cannot change"),
        ("csi_volume", {}, {"name": "other"}, "allow_replacement"),
    ],
)
def test_what_a_plan_without_a_refresh_refuses(kind, stored, edits, words):
    assert words in plan(kind, stored, edits, refresh=False).errors


@pytest.mark.parametrize(
    ("kind", "stored", "edits", "words"),
    [
        ("acl_token", {"expiration_ttl": "1h"}, {"expiration_ttl": "1h"}, "never expires"),
        ("csi_snapshot", {}, {"name": "weekly"}, "The snapshot's data will be deleted"),
        (
            "namespace",
            {"create_index": 7, "vault_config": [{"default": "own"}]},
            {},
            "vault_config only leaves the state",
        ),
    ],
)
def test_what_a_plan_warns_of(kind, stored, edits, words):
    assert words in plan(kind, stored, edits).warnings


def test_a_protected_volume_is_neither_destroyed_nor_replaced():
    provider, volume = Provider(), state("csi_volume", {"deletion_protection": True})
    assert "deletion_protection" in provider.plan("nomad_csi_volume", volume, None).errors
    edits = {"volume_id": "other", "allow_replacement": True}
    assert "deletion_protection" in plan("csi_volume", {"deletion_protection": True}, edits).errors


def recorded_by_go(secrets):
    digest = hashlib.sha256(secrets.encode()).hexdigest()
    entry = base64.b64encode(json.dumps({"hash": digest}).encode()).decode()
    return json.dumps({"secrets_wo_hash": entry}).encode()


def version_planned(secrets, private, before=3):
    stored, edits = {"secrets_wo_version": before}, {"secrets_wo": secrets}
    planned = plan("csi_volume", stored, edits, private, refresh=False).value
    assert planned["secrets_wo"] is None
    return planned["secrets_wo_version"]


@pytest.mark.parametrize(
    ("secrets", "private", "before", "after"),
    [
        ({"a": "1"}, b"", None, 1),
        ({"a": "1"}, b"", 3, 4),
        ({"b": "2", "a": "<"}, recorded_by_go(r'{"a":"\u003c","b":"2"}'), 3, 3),
        ({"a": "2"}, recorded_by_go('{"a":"1"}'), 3, 4),
        ({"a": UNKNOWN}, b"", 3, UNKNOWN),
        (None, b"", 3, None),
    ],
)
def test_an_unset_version_counts_the_changes_of_its_secret(secrets, private, before, after):
    assert version_planned(secrets, private, before) == after


def test_a_write_replaces_the_go_providers_hash_with_a_salted_one():
    private = Private(recorded_by_go('{"a":"1"}'))
    write_only.remember(blank(CsiVolume, secrets_wo={"a": "hunter2"}), private)
    assert not any(word in private.dump() for word in (b"_hash", b"hunter2"))
    assert version_planned({"a": "hunter2"}, private.dump()) == 3
    assert version_planned({"a": "1"}, private.dump()) == 4


def test_a_setting_of_the_provider_is_applied_without_the_cluster():
    config = LEAST["csi_volume"] | {"deletion_protection": True}
    answer = Provider().apply("nomad_csi_volume", state("csi_volume"), config)
    assert (answer.errors, answer.value["deletion_protection"]) == ("", True)


@pytest.mark.parametrize("exists", [True, False])
def test_a_write_that_fails_leaves_the_state_as_it_was(exists):
    prior, config = state("node_pool") if exists else None, {"name": "gpu", "description": "new"}
    answer = Provider().apply("nomad_node_pool", prior, config)
    assert "settings are not known yet" in answer.errors
    assert answer.value == prior


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        ("node_pool", {"name": "default"}),
        ("scheduler_config", {}),
        ("volume", {"deregister_on_destroy": False}),
    ],
)
def test_some_destroys_only_leave_the_state(kind, stored):
    answer = Provider().apply(f"nomad_{kind}", state(kind, stored), None)
    assert (answer.errors, answer.value) == ("", None)


@pytest.mark.parametrize(
    ("type_name", "stored", "empty"),
    [
        ("nomad_namespace", {"name": "team", "description": "", "quota": ""}, {"meta": {}}),
        ("nomad_namespace", {"name": "team", "meta": {}}, {"quota": ""}),
        ("nomad_acl_token", {"type": "management"}, {"policies": []}),
    ],
)
def test_a_stored_null_stays_for_an_empty_collection(type_name, stored, empty):
    prior = state_of(type_name, {"id": "team", **stored})
    unset = {name: None if value in ("", {}) else value for name, value in prior.items()}
    unset["id"] = None
    for config, is_legacy in ((unset, False), (unset | empty, True)):
        answer = Provider().plan(type_name, prior, config)
        assert (answer.value, answer.reply.legacy_type_system) == (prior, is_legacy)
