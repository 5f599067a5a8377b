"""What is left out is null, since the Go provider would replace or update a volume otherwise."""

import json

from acceptance.volume_safety.support import (
    CSI,
    EXTERNAL,
    HOST,
    HOST_REGISTRATION,
    LEGACY,
    REGISTRATION,
    WRITER,
    csi_arguments,
    host_arguments,
    new_disk,
)

SIZES = {"capacity_min": "0 B", "capacity_max": "0 B"}
SOURCES = {"snapshot_id": "", "clone_id": ""}
#: What releases before 4.0 stored for the arguments that are left out.
ZEROS = {
    CSI: SIZES | SOURCES | {"parameters": {}},
    EXTERNAL: SIZES | SOURCES | {"parameters": {}},
    REGISTRATION: SIZES | {"parameters": {}},
    LEGACY: {"parameters": {}, "context": {}},
    HOST: SIZES | {"capacity": "0 B"},
    HOST_REGISTRATION: {"capacity": "0 B"},
}


def test_unset_values(terraform, nomad, csi_root, tmp_path, name):
    place = {"node_id": nomad.node_id, "host_path": str(tmp_path), "capability": WRITER}
    estate = {t: csi_arguments(f"{name}-{t}") for t in (CSI, EXTERNAL, REGISTRATION, LEGACY)}
    estate |= {HOST: host_arguments(name), HOST_REGISTRATION: {"name": f"{name}-2", **place}}
    for type_name in (REGISTRATION, LEGACY):
        estate[type_name]["external_id"] = new_disk(csi_root, f"{name}-{type_name}")
    for type_name, arguments in estate.items():
        terraform.declare("resource", type_name, "it", **arguments)
    terraform.try_apply().succeeded()
    for type_name, zeros in ZEROS.items():
        state = terraform.state(f"{type_name}.it")
        assert {key: state[key] for key in zeros} == dict.fromkeys(zeros), type_name

    stored = terraform.stored()
    for resource in stored["resources"]:
        resource["instances"][0]["attributes"] |= ZEROS[resource["type"]]
    terraform.state_file.write_text(json.dumps(stored))
    terraform.assert_settled("-refresh=false")
    terraform.apply({})
    for type_name in (CSI, EXTERNAL, HOST):
        state = terraform.state(f"{type_name}.it")
        assert [state[key] for key in SIZES] == [None, None], type_name
    # The Go provider takes empty text for unset, and "0 B" for a size.
    assert [terraform.state(f"{REGISTRATION}.it")[key] for key in SIZES] == ["", ""]
    assert terraform.state(f"{HOST_REGISTRATION}.it")["capacity"] == ""
