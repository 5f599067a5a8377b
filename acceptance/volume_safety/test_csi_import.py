"""Taking over CSI volumes that were made elsewhere, without losing what Nomad holds."""

import pytest

from acceptance.support import CREATE, NO_CHANGE, REPLACE, UPDATE
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    GIB,
    READER,
    REGISTRATION,
    WRITER,
    csi_arguments,
    handle,
    new_disk,
    rack,
    sent,
    write_csi,
)
from tools.dev_agent import Agent

KEPT = ("Context", "Parameters", "CloneID", "RequestedTopologies", "RequestedCapacityMin")


@pytest.mark.both_clis
def test_what_is_left_out_stays(terraform, nomad, csi_root, namespace, name):
    original = write_csi(
        nomad,
        name,
        Namespace=namespace,
        CloneID=write_csi(nomad, f"{name}-source")["ExternalID"],
        Parameters={"tier": "fast"},
        RequestedCapacityMin=GIB,
        RequestedTopologies={"Required": [{"Segments": {"rack": "R1"}}]},
    )
    volume = handle(terraform, CSI, csi_arguments(name, namespace=namespace))
    volume.plan_fails(f"terraform import ADDRESS {name}@{namespace}")
    terraform.run("import", volume.address, f"{name}@{namespace}").succeeded()
    volume.plan(NO_CHANGE, topology_request=rack("R1"), clone_id=original["CloneID"])

    volume.plan_fails("erase any secrets", "secrets = {}", mount_options={"fs_type": "xfs"})
    volume.apply(UPDATE, mount_options={"fs_type": "xfs"}, secrets={})
    updated = nomad.get(CSI_PATH, name, namespace=namespace)
    assert [updated[key] for key in KEPT] == [original[key] for key in KEPT]
    assert volume.state["parameters"] == {"tier": "fast"}
    assert volume.state["clone_id"] is None  # or the Go provider would replace the volume

    # The state has lost the block, so it is compared with what Nomad holds.
    volume.plan(UPDATE, topology_request=rack("R1"))
    volume.plan_fails("allow_replacement", topology_request=rack("R2"))
    volume.plan(REPLACE, topology_request=rack("R2"), allow_replacement=True)


@pytest.mark.both_clis
def test_redacted_values_are_not_wiped(terraform, nomad, proxy, csi_root, name):
    hidden = {"Secrets": {"key": "value"}, "MountOptions": {"FSType": "xfs", "MountFlags": ["ro"]}}
    write_csi(nomad, name, **hidden)
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.configure(mount_options={"fs_type": "xfs"})
    terraform.run("import", volume.address, name).succeeded()
    volume.plan_fails("erase", "mount_flags = []", mount_options={"fs_type": "ext4"})
    volume.plan_fails("secrets_wo", mount_options={"fs_type": "ext4", "mount_flags": []})
    volume.plan(UPDATE, mount_options={"fs_type": "ext4", "mount_flags": []}, secrets_wo={})

    options = {"fs_type": "xfs", "mount_flags": ["ro"]}
    volume.apply(UPDATE, secrets={"key": "value"}, mount_options=options)
    (write,) = sent(proxy, name)
    assert {key: write[key] for key in hidden} == hidden


def test_a_registration_takes_over_only_what_it_does_not_erase(terraform, nomad, csi_root, name):
    context = {"share": "exports", "server": "nas"}
    hidden = {"Secrets": {"key": "value"}, "Context": context}
    before = write_csi(nomad, name, CSI_PATH, ExternalID=new_disk(csi_root, name), **hidden)
    volume = handle(terraform, REGISTRATION, csi_arguments(name, external_id=name))
    volume.apply_fails(CREATE, "another capability", "import", capability=READER, secrets={})
    volume.apply(CREATE, capability=WRITER)
    volume.plan_fails("erase any secrets", capability=READER)
    volume.plan_fails("erase any secrets", name="replaced")
    partial = {"secrets_wo": {"key": "value"}, "context": {"share": "exports"}}
    volume.plan_fails("drops server", "allow_replacement", **partial)
    assert nomad.get(CSI_PATH, name)["ModifyIndex"] == before["ModifyIndex"]
    volume.apply(UPDATE, allow_replacement=True, **partial)
    assert nomad.get(CSI_PATH, name)["Context"] == {"share": "exports"}


@pytest.fixture(scope="module")
def old_nomad():
    with Agent(version="1.6.3") as agent:
        agent.start_csi_plugin()
        yield agent


@pytest.mark.core
def test_nomad_1_6_keeps_the_context(old_nomad, terraform, name):
    terraform.use(old_nomad)
    made = write_csi(old_nomad, f"{name}-made")
    assert write_csi(old_nomad, f"{name}-made")["Context"] != made["Context"]  # the hazard is real
    made = write_csi(old_nomad, name)
    volume = handle(terraform, CSI, csi_arguments(name))
    volume.configure(capacity_min="1GiB", secrets={})
    terraform.run("import", volume.address, name).succeeded()
    arguments = csi_arguments(f"{name}-alias", external_id=made["ExternalID"])
    alias = handle(terraform, REGISTRATION, arguments)
    alias.configure(context={"share": "exports"}, depends_on=[volume.address])
    terraform.apply({volume.address: UPDATE, alias.address: CREATE})
    alias.apply(UPDATE, secrets={"key": "value"}, depends_on=[volume.address])
    assert old_nomad.get(CSI_PATH, name)["Context"] == made["Context"]
    assert old_nomad.get(CSI_PATH, f"{name}-alias")["Context"] == {"share": "exports"}


def test_a_replacement_erases_no_hidden_secret(terraform, nomad, csi_root, name):
    hidden = {"Secrets": {"key": "value"}, "MountOptions": {"MountFlags": ["ro"]}}
    write_csi(nomad, name, CSI_PATH, ExternalID=new_disk(csi_root, name), **hidden)
    volume = handle(terraform, REGISTRATION, csi_arguments(name, external_id=name))
    volume.configure()
    terraform.run("import", volume.address, name).succeeded()

    flags, options = [f"-replace={volume.address}"], {"mount_flags": ["ro"]}
    volume.plan_fails("erase the volume's mount flags", flags=flags)
    terraform.run("taint", volume.address).succeeded()
    volume.plan_fails("erase the volume's mount flags")
    terraform.run("untaint", volume.address).succeeded()
    volume.apply(REPLACE, *flags, mount_options=options, secrets={"key": "value"})


def test_replacing_an_imported_registration_needs_its_secrets(terraform, nomad, csi_root, name):
    write_csi(nomad, name, CSI_PATH, ExternalID=new_disk(csi_root, name), Secrets={"key": "value"})
    volume = handle(terraform, REGISTRATION, csi_arguments(name, external_id=name))
    volume.configure()
    terraform.run("import", volume.address, name).succeeded()

    flags = [f"-replace={volume.address}"]
    volume.plan_fails("erase any secrets", flags=flags)
    volume.apply(REPLACE, *flags, secrets={"key": "value"})
