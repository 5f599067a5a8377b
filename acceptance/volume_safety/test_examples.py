import re

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.volume_safety.support import (
    API_WRITER,
    CSI,
    CSI_PATH,
    EXTERNAL,
    GIB,
    HOST,
    HOST_PATH,
    HOST_REGISTRATION,
    LEGACY,
    REGISTRATION,
    new_disk,
)
from tools import ROOT


def test_the_guide(terraform, nomad, name):
    guide = (ROOT / "docs/guides/volume-safety.md").read_text()
    protected, moved = re.findall(r"```terraform\n(.*?)```", guide, re.DOTALL)
    protected = re.sub(r'= "database"', f'= "{name}"', protected)
    terraform.write(protected)
    terraform.apply({f"{CSI}.database": CREATE})
    terraform.try_plan("-destroy").failed("deletion_protection")

    renamed = protected.replace('"database"', '"orders"')
    terraform.write(renamed + moved)
    terraform.apply({})
    terraform.write(renamed.replace("= true", "= false"))
    terraform.apply({f"{CSI}.orders": UPDATE})


@pytest.mark.example(f"resources/{CSI}")
@pytest.mark.example(f"resources/{EXTERNAL}")
@pytest.mark.example(f"resources/{REGISTRATION}")
@pytest.mark.example(f"resources/{LEGACY}")
@pytest.mark.example(f"resources/{HOST}")
@pytest.mark.example(f"resources/{HOST_REGISTRATION}")
@pytest.mark.example(f"data-sources/{HOST}")
def test_examples(example, nomad, csi_root, tmp_path, name):
    body = {"Volume": {"Name": name, "PluginID": "mkdir", "RequestedCapabilities": [API_WRITER]}}
    shared = nomad.put(HOST_PATH, "create", body=body)["Volume"]
    terraform = example(
        archive_disk=new_disk(csi_root, f"{name}-archive"),
        reports_disk=new_disk(csi_root, f"{name}-reports"),
        node_id=nomad.node_id,
        media_path=tmp_path,
        volume_id=shared["ID"],
    )
    assert nomad.get(CSI_PATH, "database")["Capacity"] == 10 * GIB
    assert terraform.state(f"{HOST_REGISTRATION}.media")["capacity_bytes"] == 500 * 10**9
    assert terraform.outputs == {"host_path": shared["HostPath"]}
