"""CSI volumes that a job is using."""

import pytest

from acceptance.support import CREATE, UPDATE
from acceptance.volume_safety.support import (
    CONTEXT,
    CSI,
    CSI_PATH,
    READER,
    REGISTRATION,
    claim,
    csi_arguments,
    handle,
    new_disk,
    plant_in,
    plugin_calls,
)

pytestmark = pytest.mark.needs_root


@pytest.mark.core
@pytest.mark.both_clis
def test_a_claimed_volume_is_never_deleted(terraform, nomad, csi_root, name):
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.apply(CREATE)
    external_id = volume.state["external_id"]
    file = plant_in(csi_root, nomad.get(CSI_PATH, name))
    job = claim(nomad, name, seconds_to_stop=8)
    terraform.try_apply("-destroy").failed("in use", job)
    assert file.exists()
    assert plugin_calls(csi_root, "DeleteVolume", external_id) == []

    # A purged job's claim stands, though Nomad lists no allocation, until its task has ended.
    nomad.purge_job(job)
    terraform.destroy()
    assert len(plugin_calls(csi_root, "DeleteVolume", external_id)) == 1
    assert not file.exists()


def test_the_delete_timeout_leaves_the_data(terraform, nomad, csi_root, name):
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.configure(timeouts={"delete": "1s"})
    alias = f"{name}-registered"
    registered = csi_arguments(alias, external_id=new_disk(csi_root, name), context=CONTEXT)
    handle(terraform, REGISTRATION, registered).configure(timeouts={"delete": "1s"})
    terraform.try_apply().succeeded()
    file = plant_in(csi_root, nomad.get(CSI_PATH, name))
    jobs = [claim(nomad, volume_id, seconds_to_stop=15) for volume_id in (name, alias)]
    for job in jobs:
        nomad.delete("/v1/job/{}", job)
    terraform.try_apply("-destroy").failed("is stopping", jobs[0], "timeouts")
    assert file.exists()
    # Deregistering deletes nothing, so a claim that outlasts its stopped job is overridden.
    assert nomad.find(CSI_PATH, alias) is None

    terraform.remove("resource", REGISTRATION, "this")
    volume.apply(UPDATE, timeouts={"delete": "5m"})


def test_changes_that_need_an_unused_volume(terraform, nomad, csi_root, name):
    disk = new_disk(csi_root, name)
    constant = csi_arguments(name, external_id=disk, context=CONTEXT, timeouts={"create": "3s"})
    volume = handle(terraform, REGISTRATION, constant)
    options = {"mount_flags_wo": ["noatime"]}
    volume.apply(CREATE, mount_options=options)
    job = claim(nomad, name)
    (mount,) = plugin_calls(csi_root, "NodePublishVolume", disk)
    assert mount["volume_capability"]["mount"]["mount_flags"] == ["noatime"]

    run = volume.apply(UPDATE, mount_options=options, secrets_wo={"key": "value"})
    assert "in use" not in run.warnings
    run = volume.apply_fails(UPDATE, "in use", job, capability=READER, timeouts={"create": "1s"})
    assert f'mount_options and capability while job "{job}"' in run.warnings

    nomad.delete("/v1/job/{}", job)
    volume.apply(UPDATE, capability=READER, timeouts={"create": "5m"})
