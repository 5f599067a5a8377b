"""What `terraform validate` refuses. The limits are those of Nomad's own `Validate` methods."""

import pytest

from tests.plugin.calls import UNKNOWN, Provider
from tests.plugin.configurations import CAPABILITY, LEAST

WRITE_ONLY = {"items": None, "items_wo_version": 1}
MODES = {"capability": [], **CAPABILITY[0]}


def validate(kind, edits, **options):
    return Provider().validate(f"nomad_{kind}", LEAST[kind] | edits, **options)


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        *((kind, {}) for kind in LEAST),
        ("acl_binding_rule", {"bind_type": "management", "bind_name": ""}),
        ("acl_binding_rule", {"bind_type": "management", "bind_name": UNKNOWN}),
        ("acl_policy", {"description": "x" * 256, "job_acl": [{"job_id": UNKNOWN, "group": "g"}]}),
        ("acl_token", {"policies": None, "role": [{"id": "4f1c"}], "expiration_ttl": ""}),
        ("acl_token", {"type": "management", "policies": []}),
        ("csi_snapshot", {"secrets": {"key": "a=b"}}),
        ("csi_volume", {"capacity_min": "1GiB", "capacity_max": "1024 mib"}),
        ("csi_volume", {"mount_options": [{"mount_flags_wo": ["noatime", UNKNOWN]}]}),
        ("csi_volume", {"mount_options": [{"mount_flags_wo": ["noatime"]}]}),
        ("dynamic_host_volume", {"capacity_min": "1GB", "capacity_max": UNKNOWN}),
        ("namespace", {"description": "x" * 256}),
        ("node_pool", {"node_identity_ttl": "1h"}),
        ("node_pool", {"scheduler_config": [{"memory_oversubscription": ""}]}),
        ("scheduler_config", {"preemption_config": {"batch_scheduler_enabled": True}}),
        ("variable", {"path": "/nomad/jobs/web/"}),
        ("variable", {"path": "nomad/job-templates/web"}),
        ("variable", {"items": {"k": "x" * 65535}}),
        ("variable", WRITE_ONLY | {"items_wo": '\ufeff{"a": null}'}),
        ("volume", MODES),
    ],
)
def test_what_is_accepted(kind, edits):
    assert validate(kind, edits).errors == ""


@pytest.mark.parametrize(
    ("kind", "edits", "words"),
    [
        ("acl_binding_rule", {"bind_type": "management"}, "bind_name cannot be set"),
        ("acl_binding_rule", {"bind_name": ""}, "bind_name must be set"),
        ("acl_binding_rule", {"bind_type": "Role"}, 'bind_type must be one of "role"'),
        ("acl_policy", {"name": "a_b"}, "name must be 1 to 128 letters"),
        ("acl_policy", {"description": "\u00e9" * 129}, "at most 256 bytes"),
        ("acl_policy", {"job_acl": [{"group": "g"}]}, "job_acl.group needs job_id"),
        ("acl_policy", {"job_acl": [{"job_id": "j", "task": "t"}]}, "job_acl.task needs group"),
        ("acl_policy", {"job_acl": [{}, {}]}, "Too many job_acl blocks"),
        ("acl_token", {"policies": []}, "must be set for a client token"),
        ("acl_token", {"type": "management"}, "policies cannot be set for a management token"),
        ("acl_token", {"role": [{"id": ""}]}, "role.id must not be empty"),
        ("acl_token", {"expiration_ttl": "-1h"}, "expiration_ttl must not be negative"),
        ("csi_snapshot", {"name": ""}, "name must be 1 to 128 characters"),
        ("csi_snapshot", {"secrets": {"key": "hunter2,b"}}, "without commas"),
        ("csi_volume", {"capability": []}, "capability needs at least 1 block"),
        ("csi_volume", {"capacity_min": "1GiB", "capacity_max": "1GB"}, "Invalid capacity_max"),
        ("csi_volume", {"snapshot_id": "a", "clone_id": "b"}, "together with clone_id"),
        ("csi_volume", {"secrets_wo_version": 1}, "secrets_wo_version needs secrets_wo"),
        ("csi_volume", {"mount_options": [{"mount_flags": ["[REDACTED]"]}]}, "real flags"),
        (
            "csi_volume",
            {"topology_request": [{"required": [{"topology": [{"segments": {}}]}]}]},
            "segments must have at least one entry",
        ),
        ("dynamic_host_volume", {"capacity_min": "1GB"}, "Missing capacity_max"),
        ("namespace", {"description": "x" * 257}, "at most 256 bytes"),
        ("node_meta", {"meta": {"rack..row": "1"}}, 'cannot have the key "rack..row"'),
        ("node_meta", {"node_id": "0a1b2c3d"}, "a node's full ID"),
        ("node_pool", {"node_identity_ttl": "-1h"}, "cannot be negative"),
        ("node_pool", {"scheduler_config": [{"memory_oversubscription": "on"}]}, '"enabled"'),
        ("scheduler_config", {"preemption_config": {"batch": True}}, "and not batch"),
        ("variable", {"path": "a.b"}, "path must be 1 to 128"),
        ("variable", {"path": "nomad/other"}, "path is reserved"),
        ("variable", {"path": "nomad/job-templates/a/b"}, "path is reserved"),
        ("variable", {"namespace": "*"}, "namespace must be"),
        ("variable", {"items": {"a": None}}, "at least one item"),
        ("variable", {"items": {"k": "x" * 65536}}, "at most 64 KiB"),
        ("variable", WRITE_ONLY | {"items_wo": "hunter2"}, "a JSON object of strings"),
        ("variable", WRITE_ONLY | {"items_wo": '{"a": 1}'}, "a JSON object of strings"),
        ("variable", {"items": None, "items_wo": '{"a": "b"}'}, "needs items_wo_version"),
        ("variable", WRITE_ONLY | {"items_wo_version": 0}, "must be at least 1"),
        ("variable", WRITE_ONLY | {"items_wo_version": 1.5}, "must be a whole number"),
        ("volume", MODES | {"attachment_mode": None}, "Missing capability"),
    ],
)
def test_what_is_refused(kind, edits, words):
    errors = validate(kind, edits).errors
    assert words in errors
    assert "hunter2" not in errors


@pytest.mark.parametrize("kind", LEAST)
def test_no_unknown_argument_is_refused(kind):
    for name in LEAST[kind]:
        assert validate(kind, {name: UNKNOWN}).errors == "", name


def test_a_write_only_argument_needs_a_cli_that_has_them():
    answer = validate("csi_volume", {"secrets_wo": {"a": "b"}}, write_only=False)
    assert "secrets_wo is write-only, which needs Terraform or OpenTofu 1.11" in answer.errors


@pytest.mark.parametrize(
    ("kind", "edits", "words"),
    [
        ("volume", {}, "Use nomad_csi_volume_registration"),
        ("csi_volume", {"secrets": {"a": "b"}}, "Use secrets_wo"),
        ("variable", {"items": None}, "Missing items"),
    ],
)
def test_what_only_warns(kind, edits, words):
    answer = validate(kind, edits)
    assert words in answer.warnings
    assert not answer.errors


@pytest.mark.parametrize(
    ("type_name", "config", "name"),
    [
        ("nomad_job", {}, "jobspec"),
        ("nomad_acl_policy", {"name": "a"}, "rules_hcl"),
        ("nomad_acl_role", {"name": "a", "policy": [{"name": None}]}, "policy.name"),
    ],
)
def test_a_required_argument_is_null(type_name, config, name):
    """Terraform itself only demands that it is written down."""
    assert f"Missing {name}: " in Provider().validate(type_name, config).errors
