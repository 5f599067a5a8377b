import pytest


@pytest.mark.example("resources/nomad_namespace")
@pytest.mark.example("resources/nomad_node_pool")
@pytest.mark.example("resources/nomad_node_meta")
@pytest.mark.example("resources/nomad_scheduler_config")
def test_resource_examples(example, nomad, scheduler):
    def node_meta():
        return nomad.get("/v1/client/metadata")["Meta"]

    before = node_meta()
    terraform = example(node_id=nomad.node_id)
    assert nomad.get("/v1/namespace/research")["Capabilities"]["EnabledTaskDrivers"] == ["docker"]
    assert nomad.get("/v1/node/pool/gpu")["Meta"] == {"team": "research"}
    preemption = scheduler()["PreemptionConfig"]
    assert preemption["BatchSchedulerEnabled"]
    assert preemption["SystemSchedulerEnabled"]
    assert node_meta() == before | {"location.rack": "r12"}
    terraform.destroy()
    assert node_meta() == before
