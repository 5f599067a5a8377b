"""State that the Go provider wrote plans no change, and never costs a volume its data."""

import base64
import hashlib
import json

import pytest

from acceptance.support import REPLACE, UPDATE
from acceptance.switching import go_states
from acceptance.volume_safety.support import (
    API_WRITER,
    CSI,
    CSI_PATH,
    EXTERNAL,
    HOST,
    HOST_PATH,
    HOST_REGISTRATION,
    LEGACY,
    WRITER,
    failures,
    host_arguments,
    sent,
    taint,
)

WRITES = "(PUT|POST|DELETE) .*"


def assert_no_change(terraform, proxy, unmarked=()):
    go_states.assert_no_change_without_refresh(terraform, unmarked)
    assert terraform.try_apply().succeeded().actions == {}
    assert proxy.seen(WRITES) == []


def encoded(document):
    return base64.b64encode(json.dumps(document).encode()).decode()


def with_lines(config, lines):
    return config.replace("  capability {", f"{lines}\n  capability {{")


@pytest.mark.core
@pytest.mark.both_clis
def test_every_record(terraform, nomad, proxy, csi_root, name):
    volumes = go_states.inherit_all(terraform, csi_root, name)
    assert len(volumes) > len(go_states.RECORDS) >= 20
    terraform.write("\n".join(volume.config for volume in volumes))
    as_inherited = terraform.state_file.read_text()
    # Up to 2.6.1, the current types did not call mount_flags sensitive.
    current = (v for v in volumes if v.address.startswith(CSI))
    assert_no_change(
        terraform, proxy, [v.address for v in current if v.attributes["mount_options"]]
    )

    # The Go provider taints a volume whose create succeeds and whose next read fails.
    terraform.state_file.write_text(as_inherited)
    taint(terraform, *(volume.address for volume in volumes))
    owners = {v.address for v in volumes if v.address.partition(".")[0] in (CSI, EXTERNAL)}
    assert failures(terraform.try_apply().failed("terraform untaint")).keys() == owners
    assert proxy.seen(WRITES) == []

    terraform.state_file.write_text(as_inherited)
    registrations = {volume.address for volume in volumes} - owners
    taint(terraform, *registrations)
    terraform.apply(dict.fromkeys(registrations, REPLACE))
    for volume in volumes:
        assert volume.file.exists()
        context = nomad.get(CSI_PATH, volume.live["ID"])["Context"]
        assert (context or {}) == (volume.live["Context"] or {})


def test_hashes_of_write_only_values(terraform, proxy, csi_root, name):
    record = go_states.load(f"v2.6.1_{CSI}", name)
    go_json = {"secrets_wo": r'{"a":"1","b":"\u003cé\u0026"}', "mount_flags_wo": '["ro","sync"]'}
    record["private"] = encoded(
        {
            f"{argument}_hash": encoded({"hash": hashlib.sha256(text.encode()).hexdigest()})
            for argument, text in go_json.items()
        }
    )
    options = {"fs_type": None, "mount_flags": ["ro", "sync"], "mount_flags_wo_version": 2}
    record["attributes"].update(secrets_wo_version=3, mount_options=[options])
    volume = go_states.inherit(terraform, csi_root, record)
    options["mount_flags"] = None
    go_states.seed(terraform, volume.address, volume.attributes, private=record["private"])
    config = with_lines(
        volume.config,
        'secrets_wo = { b = "<é&", a = "1" }\nmount_options {\nmount_flags_wo = ["ro", "sync"]\n}',
    )
    terraform.write(config)
    assert_no_change(terraform, proxy, [volume.address])

    terraform.write(config.replace('a = "1"', 'a = "2"'))
    terraform.apply({volume.address: UPDATE})
    state = terraform.state(volume.address)
    assert state["secrets_wo_version"] == 4
    assert state["mount_options"][0]["mount_flags_wo_version"] == 2
    assert state["secrets_wo"] is state["mount_options"][0]["mount_flags_wo"] is None
    (write,) = sent(proxy, name)
    assert write["Secrets"] == {"a": "2", "b": "<é&"}
    assert write["MountOptions"]["MountFlags"] == ["ro", "sync"]


def test_states_that_no_record_shows(terraform, nomad, proxy, csi_root, tmp_path, name):
    # Go parses sizes as floats, which costs this one a byte.
    inexact = go_states.load(f"v2.6.1_{CSI}", f"{name}-inexact")
    inexact["attributes"].update(capacity_min="3.8 GiB", capacity_min_bytes=4_099_999_999)
    zeros = go_states.load(f"v2.6.1_{CSI}", f"{name}-zeros")
    zeros["attributes"].update(capacity_min="0 B", snapshot_id="", parameters={}, secrets={})
    configs = [
        with_lines(
            go_states.inherit(terraform, csi_root, record).config, f'capacity_min = "{size}"'
        )
        for record, size in ((inexact, "4.1GB"), (zeros, "0GiB"))
    ]

    # Before 1.4.12, mount_options was a map.
    oldest = go_states.inherit(
        terraform, csi_root, go_states.load(f"v1.4.20_{LEGACY}_options", name)
    )
    as_map = {**oldest.attributes, "mount_options": {"mount_flags": "noatime"}}
    go_states.seed(terraform, oldest.address, as_map, version=0)
    terraform.write("\n".join([*configs, oldest.config]))

    def inherit_host(type_name, endpoint, arguments, stored, **request):
        request |= {"Name": arguments["name"], "RequestedCapabilities": [API_WRITER]}
        live = nomad.put(HOST_PATH, endpoint, body={"Volume": request})["Volume"]
        stored |= {"id": live["ID"], "namespace": "default", "node_id": nomad.node_id}
        terraform.seed_state(f"{type_name}.this", {**arguments, **stored, "capability": [WRITER]})
        terraform.declare("resource", type_name, "this", **arguments)

    inherit_host(
        HOST,
        "create",
        host_arguments(name, capacity_max="10GB"),
        {"capacity_min": "0 B", "capacity_max": "9.3 GiB", "capacity_max_bytes": 10**10},
        PluginID="mkdir",
        RequestedCapacityMaxBytes=10**10,
    )
    place = {"node_id": nomad.node_id, "host_path": str(tmp_path)}
    inherit_host(
        HOST_REGISTRATION,
        "register",
        {"name": f"{name}-registered", "capability": WRITER, "capacity": "10GB", **place},
        {"capacity": "9.3 GiB", "capacity_bytes": 10**10, "parameters": {}},
        NodeID=nomad.node_id,
        HostPath=str(tmp_path),
        CapacityBytes=10**10,
    )
    assert_no_change(terraform, proxy)
