"""`moved` blocks from the deprecated types to the current ones."""

import os
import shutil

import pytest

from acceptance.support import UPDATE
from acceptance.switching import go_states
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    EXTERNAL,
    LEGACY,
    REGISTRATION,
    sent,
)
from tools import mirror

SUCCESSORS = {EXTERNAL: CSI, LEGACY: REGISTRATION}
TOP_LEVEL_MODES = '  access_mode     = "single-node-writer"\n  attachment_mode = "file-system"\n'


def successor(volume):
    """Return a volume's new address, and a configuration that moves it there."""
    old_type, label = volume.address.split(".")
    address = f"{SUCCESSORS[old_type]}.{label}"
    config = volume.config.replace(f'"{old_type}"', f'"{SUCCESSORS[old_type]}"')
    config = config.replace(f"\n{TOP_LEVEL_MODES}", f"\ncapability {{\n{TOP_LEVEL_MODES}}}\n")
    return address, f"{config}\nmoved {{\n from = {volume.address}\n to = {address}\n}}\n"


@pytest.fixture(scope="module")
def two_addresses(tmp_path_factory):
    """`init` installs whatever the state names, so something must answer to the old address."""
    fill = mirror.write_source_launcher if os.environ.get("FROM_SOURCE") else mirror.unpack
    sources = ("hashicorp/nomad", "example/nomad")
    return mirror.make_mirror(tmp_path_factory.mktemp("mirror"), sources, fill=fill)


@pytest.mark.parametrize(
    ("cli_name", "source"),
    [("terraform", "hashicorp/nomad"), ("terraform", "example/nomad"), ("tofu", "example/nomad")],
)
def test_moved(terraform, nomad, proxy, csi_root, two_addresses, source, name):
    volumes = go_states.inherit_all(terraform, csi_root, name, SUCCESSORS)
    addresses, configs = zip(*map(successor, volumes), strict=True)
    terraform.write("\n".join(configs))
    if source != "hashicorp/nomad":
        required = terraform.folder / "required.tf"
        required.write_text(required.read_text().replace("hashicorp/nomad", source))
        terraform.environment["TF_CLI_CONFIG_FILE"] = str(two_addresses)
        shutil.rmtree(terraform.folder / ".terraform")
        (terraform.folder / ".terraform.lock.hcl").unlink()
        terraform.run("init", "-no-color").succeeded()
    else:  # Terraform's move between types drops the marks
        go_states.assert_no_change_without_refresh(terraform, unmarked=addresses)
    assert terraform.try_apply().succeeded().actions == {}
    assert proxy.seen("(PUT|POST|DELETE) .*") == []
    assert {r["provider"] for r in terraform.stored()["resources"]} == {
        f'provider["{terraform.host}/{source}"]'
    }

    # What was carried over is what the next update sends.
    reader = (
        'capability {\naccess_mode = "single-node-reader-only"\nattachment_mode = "file-system"'
    )
    terraform.write("\n".join(configs).replace("capability {", f"{reader}\n}}\ncapability {{"))
    moved = [terraform.state(address) for address in addresses]
    assert terraform.try_apply().succeeded().actions == dict.fromkeys(addresses, UPDATE)
    for volume, state in zip(volumes, moved, strict=True):
        old, (write,) = volume.attributes, sent(proxy, volume.live["ID"])
        (options,) = old["mount_options"] or [{}]
        assert (state["secrets"] or {}) == write["Secrets"] == (old["secrets"] or {})
        assert write["MountOptions"]["MountFlags"] == (options.get("mount_flags") or None)
        context = nomad.get(CSI_PATH, volume.live["ID"])["Context"]
        assert (state["context"] or {}) == (context or {}) == (volume.live["Context"] or {})
        assert volume.file.exists()
