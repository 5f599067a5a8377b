import pytest

from acceptance.support import CREATE, NO_CHANGE, UPDATE, late
from tools.fault_proxy import ALWAYS, Answer

CLIENT = "/v1/client/metadata"
#: Every client's configuration has this key.
STATIC = "connect.log_level"


def set_meta(nomad, meta):
    nomad.request("POST", CLIENT, body={"Meta": meta})


@pytest.mark.covers("nomad_node_meta", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, proxy):
    def seen_by_servers():
        meta = proxy.get("/v1/node/{}", proxy.node_id)["Meta"]
        return [meta.get(key) for key in ("rack", "row", "theirs", STATIC)]

    set_meta(proxy, {"theirs": "kept"})
    node = terraform.resource("nomad_node_meta", node_id=proxy.node_id)
    node.apply(CREATE, meta={"rack": "1", "row": "", STATIC: "debug"})
    assert seen_by_servers() == ["1", "", "kept", "debug"]
    node.apply(UPDATE, meta={"rack": "2"})
    assert seen_by_servers() == ["2", None, "kept", "info"]
    assert node.verify_import(f"{proxy.node_id}/rack")["meta"] == {"rack": "2"}

    proxy.inject(Answer(404, "No path to node"), f"GET {CLIENT}", times=ALWAYS)
    node.plan(NO_CHANGE)
    node.apply_fails(UPDATE, "The node is not connected", meta={"rack": "3"})
    proxy.heal()

    set_meta(proxy, {"rack": None})
    node.configure(meta={"rack": "2"})
    node.verify_gone(UPDATE)


def test_a_node_that_was_collected_is_gone(terraform):
    gone = "00000000-0000-0000-0000-000000000000"
    node = terraform.resource("nomad_node_meta", node_id=gone, meta={"rack": "1"})
    terraform.seed_state(node.address, {"id": gone, "node_id": gone, "meta": {"rack": "1"}})
    node.apply_fails(CREATE, f"Nomad has no node {gone}")


def test_a_key_that_somebody_else_has_set_is_not_overwritten(terraform, nomad):
    set_meta(nomad, {"owner": "them", "same": "1"})
    node = terraform.resource("nomad_node_meta", node_id=nomad.node_id)
    node.apply_fails(CREATE, "owner", "Import", meta={"owner": "us", "same": "1"})
    node.apply(CREATE, meta={"same": "1"})
    node.apply_fails(UPDATE, "owner", "-unset", meta={"owner": "us", "same": "1"})
    assert nomad.get(CLIENT)["Meta"]["owner"] == "them"

    nomad.cli("node", "meta", "apply", "-unset", "owner")
    node.apply(UPDATE)
    assert nomad.get(CLIENT)["Meta"]["owner"] == "us"


@pytest.mark.parametrize("argument", ["node_id", "node_name"])
def test_a_node_that_is_unknown_and_turns_out_the_same(terraform, proxy, name, argument):
    terraform.use(proxy)
    value = proxy.get("/v1/node/{}", proxy.node_id)["ID" if argument == "node_id" else "Name"]
    node = terraform.resource("nomad_node_meta", meta={f"key-{name}": "1"})
    node.apply(CREATE, **{argument: value})
    proxy.requests.clear()
    node.configure(**{argument: late(value)})
    terraform.try_apply().succeeded()
    assert proxy.seen(f"POST {CLIENT}") == []
    terraform.assert_settled()


def test_the_metadata_stays_if_its_new_node_cannot_take_it(terraform, nomad, name):
    key, limit = f"key-{name}", {"create": "100ms"}
    node = terraform.resource("nomad_node_meta", meta={key: "1"}, timeouts=limit)
    node.apply(CREATE, node_id=nomad.node_id)
    node.configure(node_name="misspelt")
    terraform.try_apply().failed("misspelt")
    assert nomad.get(CLIENT)["Meta"].get(key) == "1"
    node.plan(NO_CHANGE, node_id=nomad.node_id)
