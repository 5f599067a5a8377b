"""`node_name`, for a node whose ID nobody knows yet."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from acceptance.support import CREATE, UPDATE, Expression
from acceptance.support.configuration import late
from tools.dev_agent import Agent, wait_for
from tools.dev_agent.second_client import second_client
from tools.fault_proxy import FaultProxy

WRITE = "POST /v1/client/metadata"


def meta_of(agent, node_id):
    return agent.get("/v1/client/metadata", node_id=node_id)["Meta"]


def test_a_name_can_stand_in_for_the_id(terraform, proxy, name):
    terraform.use(proxy)
    node_name = proxy.get("/v1/node/{}", proxy.node_id)["Name"]
    meta = terraform.resource("nomad_node_meta", meta={name: "1"})
    old = {"id": proxy.node_id, "node_id": proxy.node_id, "meta": {name: "1"}}
    proxy.agent.request("POST", "/v1/client/metadata", body={"Meta": old["meta"]})
    terraform.seed_state(meta.address, old)
    terraform.declare("data", "nomad_node", "it", node_name=node_name)
    meta.apply(UPDATE, node_name=node_name)
    assert proxy.seen(WRITE) == []
    assert terraform.state("data.nomad_node.it")["node_id"] == proxy.node_id

    meta.plan(UPDATE, node_name="another")
    terraform.declare("data", "nomad_node", "it", node_name="nobody", timeouts={"read": "1ms"})
    meta.plan_fails('Node "nobody" was not ready', node_name=node_name)
    terraform.declare("data", "nomad_node", "it", node_name=node_name, node_id=proxy.node_id)
    meta.configure()
    meta.plan_fails("Set node_id or node_name", "cannot be set together")
    terraform.remove("data", "nomad_node", "it")


@pytest.mark.slow
def test_a_rename_fails_the_plan(terraform, proxy, name):
    terraform.use(proxy)
    arguments = {"node_name": proxy.get("/v1/node/{}", proxy.node_id)["Name"], "meta": {name: "1"}}
    old, new = (terraform.resource("nomad_node_meta", label, **arguments) for label in "ab")
    old.apply(CREATE)
    old.remove()
    new.plan_fails("would be destroyed and created again")


@pytest.mark.slow
def test_it_waits_for_the_node_and_follows_the_name_to_a_new_machine(terraform):
    quick = 'server {\nheartbeat_grace = "20s"\nmin_heartbeat_ttl = "1s"\n}'
    with Agent(settings=quick) as agent, FaultProxy(agent) as proxy, ThreadPoolExecutor() as pool:
        terraform.use(proxy)
        meta = terraform.resource("nomad_node_meta", meta={"rack": "1"})
        meta.configure(node_name=late("second"))
        terraform.declare(
            "data", "nomad_node", "it", node_name=Expression(f"{meta.address}.node_name")
        )
        applying = pool.submit(terraform.try_apply)
        wait_for(lambda: proxy.seen("GET /v1/nodes.*index=.*") or applying.done(), "the wait")
        with second_client(agent) as first_id:
            applying.result().succeeded()
            assert meta.state["id"] == terraform.state("data.nomad_node.it")["id"] == first_id
            assert meta_of(agent, first_id)["rack"] == "1"
        wait_for(lambda: agent.get("/v1/node/{}", first_id)["Status"] == "down", "its death")
        with second_client(agent) as next_id:
            meta.apply(CREATE)
            assert meta.state["id"] == terraform.state("data.nomad_node.it")["id"] == next_id
            assert meta_of(agent, next_id)["rack"] == "1"
            terraform.destroy()


@pytest.mark.slow
def test_the_metadata_moves_to_another_node(terraform):
    with Agent() as agent, second_client(agent) as second:
        terraform.use(agent)
        (first,) = {node["ID"] for node in agent.get("/v1/nodes")} - {second}
        meta = terraform.resource("nomad_node_meta", meta={"rack": "1"})

        def holders():
            return [node for node in (first, second) if "rack" in meta_of(agent, node)]

        meta.apply(CREATE, node_id=first)
        meta.apply(UPDATE, node_name=late("second"))
        assert holders() == [second] == [meta.state["id"]]
        meta.apply(UPDATE, node_id=first)
        assert holders() == [first] == [meta.state["id"]]
        terraform.destroy()
