"""State that a release wrote, private data included, against objects made anew by this one."""

import base64
import json
import os
import shutil

import pytest

from acceptance.support import UPDATE
from nomad_provider import __version__
from tools import ROOT

RELEASES = sorted((ROOT / "tests/compat/own").iterdir())


def state_for(nomad, release):
    """Give the volume this cluster's index, or it would look as if it was registered by hand."""
    state = json.loads((release / "state.json").read_text())
    [[volume]] = (r["instances"] for r in state["resources"] if r["type"] == "nomad_csi_volume")
    private = json.loads(base64.b64decode(volume["private"]))
    if "create_index" in (memory := private["nomad_python"].get("memory", {})):
        live = nomad.get("/v1/volume/csi/created", namespace="released")
        memory["create_index"] = live["CreateIndex"]
        volume["private"] = base64.b64encode(json.dumps(private).encode()).decode()
    return state


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_released_state_opens_whole(terraform, nomad, csi_root, release):
    shutil.copytree(release, terraform.folder, dirs_exist_ok=True)
    terraform.try_apply().succeeded()
    if os.environ.get("RECORD_STATE") and release.name == __version__:
        terraform.apply({})  # a refresh adds to the private data
        shutil.copy(terraform.state_file, release / "state.json")
    terraform.state_file.write_text(json.dumps(state_for(nomad, release)))

    # Only the private data knows that this job has run, and what the others looked like.
    nomad.purge_job("once", namespace="released")
    for job_id in ("plain", "secret"):
        job = nomad.get("/v1/job/{}", job_id, namespace="released")
        nomad.put("/v1/jobs", body={"Job": {**job, "Priority": 51}}, namespace="released")
        nomad.put("/v1/jobs", body={"Job": job}, namespace="released")
    for render_jobs in (None, True):
        terraform.declare("provider", "nomad", render_jobs=render_jobs)
        # Until a refresh, Terraform sees an update in the parts of a job that became sensitive.
        for address, change in terraform.planned("-refresh=false").items():
            assert change["before"] == change["after"], address
            assert change["actions"] == ["no-op"] or address.startswith("nomad_job."), address
        terraform.assert_settled()

    terraform.environment["TF_VAR_secret"] = "second"
    terraform.apply({"nomad_job.secret": UPDATE, "nomad_csi_volume.kept": UPDATE})
