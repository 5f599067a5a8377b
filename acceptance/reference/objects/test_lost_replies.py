from acceptance.support import CREATE
from tools.fault_proxy import LOSE_REPLY


def test_each_write_ends_well(terraform, proxy, scheduler, name):
    objects = {
        "nomad_namespace": ({"name": name}, "/v1/namespace.*"),
        "nomad_node_pool": ({"name": name}, "/v1/node/pool.*"),
        "nomad_variable": ({"path": name, "items": {"a": "1"}}, "/v1/var/.*"),
        "nomad_scheduler_config": ({"scheduler_algorithm": "spread"}, "/v1/operator/.*"),
    }
    faults = []
    for kind, (arguments, path) in objects.items():
        terraform.declare("resource", kind, "this", **arguments)
        faults += [proxy.inject(LOSE_REPLY, f"{method} {path}") for method in ("PUT", "DELETE")]
    terraform.apply({f"{kind}.this": CREATE for kind in objects})
    assert [request.query["cas"] for request in proxy.seen("PUT /v1/var/.*")] == ["0"]
    terraform.destroy()
    assert [fault.hits for fault in faults] == [1, 1, 1, 1, 1, 1, 1, 0]
