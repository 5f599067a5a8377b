"""A newer Nomad has fields that we do not know. A proxy adds one to every object that is read."""

import json

from acceptance.permissions import guide
from acceptance.permissions.samples import Samples
from acceptance.support import UPDATE
from tools.fault_proxy import ALWAYS, Edited

# A jobspec is the whole job, metadata is written key by key, and a snapshot has no update.
NOT_WRITTEN_BACK = ("nomad_job", "nomad_node_meta", "nomad_csi_snapshot")
READS = (
    "GET /v1/(acl/(policy|role|token|auth-method|binding-rule)|namespace|node/pool|var|volume"
    "|operator/scheduler)/.*"
)


def add_a_field(document):
    document.get("SchedulerConfig", document)["FromNomad3"] = {"kept": True}


def test_every_update_sends_back_what_it_does_not_know(terraform, proxy, csi_root, name):
    samples = Samples(proxy.agent, csi_root, name)
    rows = [r for r in guide.rows() if r.type_name not in NOT_WRITTEN_BACK and not r.situation]

    def apply(second):
        for index, row in enumerate(rows):
            arguments = samples.arguments(row, f"{name}-{index}", second)
            terraform.declare("resource", row.type_name, "it", **arguments)
        return terraform.try_apply().succeeded()

    apply(second=False)
    proxy.requests.clear()
    proxy.inject(Edited(add_a_field), READS, times=ALWAYS)
    assert apply(second=True).actions == {f"{row.type_name}.it": UPDATE for row in rows}
    writes = proxy.seen("PUT .*")
    assert len(writes) >= len(rows)
    assert [write.path for write in writes if b'"FromNomad3":{"kept":true}' not in write.body] == []
    (token,) = (json.loads(write.body) for write in proxy.seen("PUT /v1/acl/token/.*"))
    assert token["CreateTime"] == proxy.get("/v1/acl/token/{}", token["AccessorID"])["CreateTime"]
    terraform.destroy()
    samples.remove()
