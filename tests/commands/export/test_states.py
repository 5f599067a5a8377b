"""Reading what Terraform's states manage."""

import json
from pathlib import Path

import pytest

from nomad_provider.commands.export.states import States, instances_in
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.listing import Entry

COMPAT = Path(__file__).parents[2] / "compat"


def resource(address, *instances, **more):
    type_name, name = address.split(".")
    instances = [each if "attributes" in each else {"attributes": each} for each in instances]
    return {"mode": "managed", "type": type_name, "name": name, "instances": instances, **more}


def state(*resources):
    return instances_in(json.dumps({"version": 4, "resources": resources}).encode(), "it")


def entry(kind, key, namespace=""):
    return Entry(f"nomad_{kind}", key, namespace, key, {})


@pytest.mark.parametrize("file", sorted(COMPAT.glob("states/*.json")), ids=lambda file: file.stem)
def test_every_state_of_the_go_provider_names_its_object(file):
    sample = json.loads(file.read_text())
    attributes, is_job = sample["attributes"], sample["type"] == "nomad_job"
    states = States([state(resource(f"{sample['type']}.a", attributes))])
    kind = "job" if is_job else "csi_volume_registration"
    assert states.manages(entry(kind, attributes["id"], attributes["namespace"]))
    assert not states.manages(entry(kind, attributes["id"], "elsewhere"))


@pytest.mark.parametrize("file", sorted(COMPAT.glob("own/*/state.json")), ids=str)
def test_our_own_states_give_whole_identities(file):
    instances = instances_in(file.read_bytes(), "it")
    assert instances
    assert [each.address for each in instances if not all(each.identity.values)] == []


def test_modules_count_and_data_sources_do_not():
    states = States(
        [
            state(
                resource("nomad_job.a", {"id": "deep"}, module='module.a["x"].module.b'),
                resource("nomad_job.b", {"id": "read", "namespace": "default"}, mode="data"),
                resource("nomad_job.c", {"deposed": "1", "attributes": {"id": "old"}}),
                resource("nomad_of_the_future.d", {"id": "x"}),
            ),
            state(resource("nomad_variable.e", {"path": "a/b", "namespace": "team"})),
        ]
    )
    jobs = ("deep", "read", "old", "x")
    assert [key for key in jobs if states.manages(entry("job", key, "default"))] == ["deep", "old"]
    assert states.manages(entry("variable", "a/b", "team"))
    assert states.instances_of({"nomad_job.a", "nomad_job.c"}) == []


def test_only_what_is_surely_the_folders_own_can_be_referred_to():
    def indexed(key, name):
        return {"index_key": key, "attributes": {"name": name}}

    ours = state(
        resource("nomad_namespace.each", indexed('${"a', "a")),
        resource("nomad_namespace.counted", indexed(0, "b")),
        resource("nomad_namespace.this", {"name": "c"}),
    )
    theirs = state(
        resource("nomad_namespace.this", {"name": "d"}),
        resource("nomad_namespace.theirs", {"name": "e"}),
    )
    blocks = {f"nomad_namespace.{name}" for name in ("each", "counted", "this")}
    assert {each.address for each in States([ours, theirs, ours]).instances_of(blocks)} == {
        'nomad_namespace.each["$${\\"a"]',
        "nomad_namespace.counted[0]",
    }


def test_a_nodes_metadata_is_managed_key_by_key():
    states = States([state(resource("nomad_node_meta.a", {"node_id": "n", "meta": {"k": "v"}}))])
    assert states.metadata_keys() == {("n", "k")}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_state_as_powershell_saves_it(encoding):
    text = json.dumps({"version": 4, "resources": [resource("nomad_job.a", {"id": "é"})]}, indent=2)
    (instance,) = instances_in(text.replace("\n", "\r\n").encode(encoding), "it")
    assert instance.identity.values == ("é", "default")
    assert instance.identity.kind == catalog.find(Resource, "nomad_job").kind


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\n", "It is empty"),
        (b'{"version": 4, "resources": [{"hunter2', "not a whole Terraform state"),
        ('{\n"a": "é hunter2"}'.encode("cp1252"), "line 2 is not UTF-8.*Windows-1252"),
        (b'["hunter2"]', "not a whole Terraform state"),
        (b'{"format_version": "1.0", "values": "hunter2"}', "not a whole Terraform state"),
        (b'{"version": 4, "resources": ["hunter2"]}', "not a whole Terraform state"),
        (b'{"version": "hunter2"}', "not version 4"),
        (b'{"encrypted_data": "hunter2"}', "It is encrypted"),
    ],
)
def test_what_is_no_state_is_refused_and_not_quoted(content, words):
    with pytest.raises(ProviderError, match=f"state in a.json: .*{words}") as raised:
        instances_in(content, "a.json")
    assert "hunter2" not in str(raised.value)
