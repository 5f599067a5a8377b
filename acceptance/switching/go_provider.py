"""Running a binary of the Go provider, in a workspace that also runs this one."""

import shutil

from tools import mirror

VERSION = "2.6.1"


def make_mirror(folder, binary):
    """Return a CLI configuration in which `hashicorp/nomad` is this binary."""
    return mirror.make_mirror(
        folder,
        version=VERSION,
        fill=lambda package: shutil.copy(binary, package / "terraform-provider-nomad"),
    )


def install(workspace, cli_configuration):
    """Change a workspace's provider as the guide does: forget the locked one, and run `init`."""
    workspace.attach(None, only_checks=True)
    workspace.environment["TF_CLI_CONFIG_FILE"] = str(cli_configuration)
    shutil.rmtree(workspace.folder / ".terraform", ignore_errors=True)
    (workspace.folder / ".terraform.lock.hcl").unlink(missing_ok=True)
    workspace.run("init", "-no-color").succeeded()
