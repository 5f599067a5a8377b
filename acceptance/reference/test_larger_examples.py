import json
import sys

import pytest

from acceptance.support import UPDATE
from tools.dev_agent import HERE


@pytest.mark.core
@pytest.mark.example("demo")
def test_demo(example, csi_root):
    terraform = example()
    assert terraform.outputs == {"deployment": "successful"}
    volume = terraform.state("nomad_csi_volume.notes")["external_id"]
    assert (csi_root / "volumes" / volume / "now").exists()


@pytest.mark.example("stack")
@pytest.mark.slow
def test_stack(example, tmp_path):
    command = [sys.executable, str(HERE / "csi_plugin.py"), str(tmp_path / "storage")]
    terraform = example(plugin_command=json.dumps(command))
    (migrations,) = tmp_path.glob("storage/volumes/*/migrations")
    terraform.environment["TF_VAR_schema_version"] = "2"
    terraform.apply({"nomad_job.migrate": UPDATE, "nomad_job.web": UPDATE})
    terraform.try_plan("-destroy").failed("deletion_protection")
    terraform.environment["TF_VAR_protect"] = "false"
    terraform.apply({"nomad_csi_volume.orders": UPDATE})
    assert migrations.read_text().split() == ["1", "2"]
    terraform.destroy()
    assert not migrations.exists()
