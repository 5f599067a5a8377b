"""Getting objects into the state: upgrades, moves, imports and refreshes."""

import pytest

from acceptance.switching.go_states import RECORDS
from nomad_provider.lifecycle.state import keep_spelling
from nomad_schemas.acl.policy import AclPolicy
from nomad_schemas.core import blank, from_api
from nomad_schemas.volumes.host import HostVolume
from tests.plugin.calls import Provider, packed, state_of
from tests.plugin.configurations import CAPABILITY, LEAST

SUCCESSORS = {
    "nomad_volume": "nomad_csi_volume_registration",
    "nomad_external_volume": "nomad_csi_volume",
}


@pytest.mark.parametrize("sample", RECORDS.values(), ids=RECORDS)
def test_a_volume_of_the_go_provider_keeps_its_data_through_a_move(sample):
    source, stored = sample["type"], sample["attributes"]
    moved = Provider().move(
        source, SUCCESSORS.get(source, source), stored, sample["schema_version"]
    )
    assert not moved.errors
    for name in ("id", "volume_id", "namespace", "name", "external_id", "secrets", "parameters"):
        assert moved.value[name] == stored.get(name), name
    modes = [{name: stored.get(name) for name in CAPABILITY[0]}]
    assert moved.value["capability"] == (stored["capability"] or modes)
    assert moved.value["allow_replacement"] is False


@pytest.mark.parametrize(
    ("kind", "name", "stored", "upgraded"),
    [
        ("volume", "mount_options", None, []),
        (
            "volume",
            "mount_options",
            {"fs_type": "ext4", "mount_flags": "ro,noatime"},
            [{"fs_type": "ext4", "mount_flags": ["ro", "noatime"]}],
        ),
        ("namespace", "vault_config", [{"default": "default", "allowed": [], "denied": []}], []),
        (
            "namespace",
            "vault_config",
            [{"default": "", "allowed": [], "denied": ["a"]}],
            [{"default": "", "allowed": [], "denied": ["a"]}],
        ),
    ],
)
def test_an_older_shape_is_upgraded(kind, name, stored, upgraded):
    state = state_of(f"nomad_{kind}", LEAST[kind] | {name: stored, "removed_since": 1})
    assert state[name] == upgraded
    assert "removed_since" not in state


def test_a_state_that_cannot_be_read_is_refused_with_the_reason():
    provider, pool = Provider(), ("nomad_node_pool", LEAST["node_pool"])
    assert "written by a newer provider" in provider.upgrade(*pool, version=1).errors
    assert "0.11's format" in provider.upgrade("nomad_node_pool", None).errors
    assert "must be a nomad_node_pool" in provider.move("nomad_namespace", *pool).errors
    newer = b'{"nomad_python": {"format": 2}}'
    assert "Upgrade the provider" in provider.plan(pool[0], None, pool[1], newer).errors


@pytest.mark.parametrize(
    ("kind", "import_id", "form"),
    [
        ("namespace", "", "NAME"),
        ("variable", "app/db@*", "PATH@NAMESPACE"),
        ("csi_volume", "@team", "ID@NAMESPACE"),
        ("csi_snapshot", "snap-1", "PLUGIN_ID:SNAPSHOT_ID"),
    ],
)
def test_a_bad_import_id_is_answered_with_the_right_form(kind, import_id, form):
    answer = Provider().call("ImportResourceState", type_name=f"nomad_{kind}", id=import_id)
    assert answer.errors == f"Invalid import ID: nomad_{kind} takes {form}."


def test_a_generated_configuration_has_no_defaults_and_no_outputs():
    state = state_of("nomad_acl_token", LEAST["acl_token"] | {"secret_id": "hunter2", "name": ""})
    answer = Provider().call(
        "GenerateResourceConfig", "config", type_name="nomad_acl_token", state=packed(state)
    )
    given = {name: value for name, value in answer.value.items() if value not in (None, [])}
    assert given == LEAST["acl_token"]


def test_a_refresh_keeps_the_users_spelling_and_takes_what_changed():
    def volume(size, *operands):
        constraints = [{"LTarget": "${meta.a}", "Operand": operand} for operand in operands]
        document = {"RequestedCapacityMinBytes": size, "Constraints": constraints}
        return from_api(HostVolume, document)

    prior = blank(HostVolume, **vars(volume(0, "=")) | {"capacity_min": "1024MiB"})
    fresh = keep_spelling(prior, volume(2**30, "=", "!="))
    assert (fresh.capacity_min, fresh.capacity_min_bytes) == ("1024MiB", 2**30)
    assert [constraint.operator for constraint in fresh.constraint] == ["=", "!="]
    assert keep_spelling(prior, volume(2**31)).capacity_min == "2.0 GiB"


def test_a_refresh_keeps_the_spelling_inside_a_block():
    def policy(job_id):
        return from_api(AclPolicy, {"JobACL": {"Namespace": "default", "JobID": job_id}})

    prior = blank(AclPolicy, job_acl=blank(type(policy("").job_acl), namespace="", job_id="a"))
    scope = keep_spelling(prior, policy("b")).job_acl
    assert (scope.namespace, scope.job_id, scope.group) == ("", "b", None)
