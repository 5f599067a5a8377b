from acceptance.support.client import connect
from acceptance.support.jobspecs import jobspec
from nomad_provider.listing import entries
from tools.dev_agent import wait_for


def test_pages_hold_each_object_once_although_namespaces_share_a_prefix(nomad, name):
    expected = [(namespace, f"{name}/{n}") for namespace in (name, f"{name}-b") for n in range(3)]
    for namespace, path in expected:
        nomad.put("/v1/namespace", body={"Name": namespace})
        nomad.put(f"/v1/var/{path}", namespace=namespace, body={"Items": {"a": "b"}})
    listed = entries(connect(nomad), "nomad_variable", prefix=name, page_size=2)
    # It ends even if the list does not.
    first = [(entry.namespace, entry.key) for entry, _ in zip(listed, range(20), strict=False)]
    assert first == expected


def test_a_data_source_takes_any_prefix_of_an_id(terraform, nomad, name):
    nomad.run_job(jobspec(name, type="batch", script="true"))
    (allocation,) = wait_for(lambda: nomad.get("/v1/job/{}/allocations", name), "its allocation")
    ids = {"nodes": nomad.node_id, "allocations": allocation["ID"]}
    for kind, whole in ids.items():
        terraform.declare("data", f"nomad_{kind}", "odd", prefix=whole[:7].upper())
        terraform.declare("data", f"nomad_{kind}", "none", prefix=whole[:6] + "x")
    terraform.try_apply().succeeded()
    for kind, whole in ids.items():
        assert [each["id"] for each in terraform.state(f"data.nomad_{kind}.odd")[kind]] == [whole]
        assert not terraform.state(f"data.nomad_{kind}.none")[kind]
