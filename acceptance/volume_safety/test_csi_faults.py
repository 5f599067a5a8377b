"""CSI volumes when the plugin, the network or the configuration is at fault."""

import json

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    EXTERNAL,
    HOST,
    LEGACY,
    READER,
    WRITER,
    csi_arguments,
    handle,
    host_arguments,
    plugin_calls,
    sent,
    write_csi,
)
from tools.dev_agent import wait_for
from tools.fault_proxy import ALWAYS, LOSE_REPLY, Answer


def test_a_starting_plugin_is_waited_for(terraform, nomad, proxy, name):
    volume = handle(terraform, CSI, csi_arguments(name, plugin_id="late"))
    volume.configure()
    applying = terraform.start("apply", "-json", "-auto-approve")
    wait_for(lambda: proxy.seen("GET /v1/plugin/csi/late"), "the provider to look for the plugin")
    nomad.start_csi_plugin("late", wait=False)
    terraform.finish(applying).succeeded()
    assert len(sent(proxy, name)) == 1
    terraform.destroy()
    nomad.delete("/v1/job/csi-late")


def test_lasting_errors_are_not_retried(terraform, nomad, proxy, csi_root, name):
    faults = {
        "plugin": {"plugin_id": "misspelt"},
        "namespace": {"namespace": f"{name}-later"},
        "snapshot": {"snapshot_id": "missing"},
    }
    for label, fault in faults.items():
        handle(terraform, CSI, csi_arguments(f"{name}-{label}"), label).configure(**fault)
    handle(terraform, HOST, host_arguments(name)).configure(**faults["namespace"])
    terraform.try_apply().failed('no CSI plugin named "misspelt"', f"{name}-later", "missing")
    assert proxy.seen("PUT /v1/volume/host/.*") == []
    assert [len(sent(proxy, f"{name}-{label}")) for label in faults] == [0, 0, 1]
    assert terraform.stored()["resources"] == []

    nomad.put("/v1/namespace", body={"Name": faults["namespace"]["namespace"]})
    for label in ("plugin", "snapshot"):
        handle(terraform, CSI, csi_arguments(f"{name}-{label}"), label).configure()
    assert list(terraform.try_apply().succeeded().actions.values()) == [CREATE] * 4


def test_a_token_for_one_namespace_is_enough(terraform, nomad, csi_root, namespace, name):
    capabilities = ["csi-write-volume", "csi-read-volume", "host-volume-write"]
    rules = f'namespace "{namespace}" {{ capabilities = {json.dumps(capabilities)} }}'
    terraform.environment["NOMAD_TOKEN"] = nomad.new_token(rules + '\nplugin { policy = "read" }')
    volume = handle(terraform, CSI, csi_arguments(name, namespace=namespace))
    host = handle(terraform, HOST, host_arguments(name, namespace=namespace))
    volume.configure()
    host.configure()
    terraform.try_apply().succeeded()
    volume.configure(capacity_min="1GiB")
    assert terraform.try_apply().succeeded().actions == {volume.address: UPDATE}
    terraform.destroy()


@pytest.mark.both_clis
def test_a_created_volume_is_never_tainted(terraform, proxy, csi_root, name):
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.configure()
    # The plan, the plan during apply and the create each look for the volume first.
    proxy.inject(Answer(500, "broken"), f"GET /v1/volume/csi/{name}", skip=3, times=ALWAYS)
    assert "could not be read back" in terraform.try_apply().succeeded().warnings
    assert not volume.tainted
    proxy.heal()
    terraform.assert_settled()


def test_lost_replies(terraform, nomad, proxy, csi_root, name):
    volume = handle(terraform, CSI, csi_arguments(name, secrets={"key": "a=b", "odd": "c,d"}))
    host = handle(terraform, HOST, host_arguments(name))
    volume.configure()
    host.configure()
    proxy.inject(Answer(429, "slow down"), "DELETE /v1/volume/csi/.*")
    faults = [
        proxy.inject(LOSE_REPLY, f"{method} /v1/volume/{kind}/.*")
        for method in ("PUT", "DELETE")
        for kind in ("csi", "host")
    ]
    terraform.apply({volume.address: CREATE, host.address: CREATE})
    assert len(proxy.seen("PUT /v1/volume/.*")) == 2
    external_id = volume.state["external_id"]
    terraform.destroy()
    assert [fault.hits for fault in faults] == [1] * 4
    # A job could claim the volume during any pause, so each try follows a fresh look.
    methods = "".join(r.method[0] for r in proxy.seen(f".* /v1/volume/csi/{name}(/delete)?"))
    assert methods.count("GD") == methods.count("D") == 2
    (delete,) = plugin_calls(csi_root, "DeleteVolume", external_id)
    assert delete["secrets"] == {"key": "a=b", "odd": "c,d"}


def test_what_only_this_volume_cannot_do(terraform, nomad, proxy, csi_root, name):
    # The Go provider sends these modes, and Nomad then takes them for a claim.
    pinned = {"AccessMode": "single-node-writer", "AttachmentMode": "file-system"}
    write_csi(nomad, name, RequestedCapacityMin=2000, **pinned)
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.configure()
    terraform.run("import", volume.address, name).succeeded()
    volume.plan_fails("- capability", "others can be added", capability=READER)
    run = volume.apply(UPDATE, capability=[READER, WRITER], capacity_min="1kB", secrets={})
    assert "will not shrink" in run.warnings
    assert nomad.get(CSI_PATH, name)["RequestedCapacityMin"] == 1000

    plugin = nomad.get("/v1/plugin/csi/hostpath")
    plugin["Controllers"][nomad.node_id]["ControllerInfo"]["SupportsExpand"] = False
    proxy.inject(Answer(200, json.dumps(plugin)), "GET /v1/plugin/csi/hostpath")
    volume.plan_fails("- capacity_min", "cannot expand", capacity_min="1GiB")


def test_invalid_configurations(terraform, name):
    faults = {
        "cannot be below capacity_min": {"capacity_min": "2GiB", "capacity_max": "1GiB"},
        'must be a size such as "500MB"': {"capacity_min": "large"},
        'hold a "/"': {"volume_id": "a/b"},
        "placeholder": {"mount_options": {"mount_flags": ["[REDACTED]"]}},
        "together with clone_id": {"snapshot_id": "a", "clone_id": "b"},
        "together with secrets_wo": {"secrets": {"a": "b"}, "secrets_wo": {"a": "b"}},
        "at least one entry": {"topology_request": {"required": {"topology": {"segments": {}}}}},
    }
    for index, fault in enumerate(faults.values()):
        handle(terraform, CSI, csi_arguments(name), f"fault_{index}").configure(**fault)
    handle(terraform, HOST, host_arguments(name)).configure(capacity_min="1GiB")
    handle(terraform, EXTERNAL, csi_arguments(name)).configure(type="host")
    handle(terraform, LEGACY, csi_arguments(name, external_id=name)).configure(type="host")
    handle(terraform, LEGACY, csi_arguments(name, external_id=name), "bare").configure(
        capability=[]
    )
    run = terraform.try_plan().failed(*faults, "Missing capacity_max", "Missing capability")
    assert run.errors.count('type must be one of "csi"') == 2
