"""Looking at the user's Terraform and OpenTofu settings, which are never written."""

import os
import re
from contextlib import suppress
from pathlib import Path

from nomad_provider.host import host

# In HCL or JSON, on a line that is not a comment.
_BLOCK = re.compile(rb"^(?:(?!#|//).)*\bprovider_installation\b", re.MULTILINE)


def files_with_installation_block() -> list[Path]:
    """Return the files whose `provider_installation` block turns the implied mirrors off."""
    found = []
    for file in _files():
        with suppress(OSError):
            if _BLOCK.search(file.read_bytes()):
                found.append(file)
    return found


def _files() -> list[Path]:
    if chosen := os.environ.get("TF_CLI_CONFIG_FILE") or os.environ.get("TERRAFORM_CONFIG"):
        return [Path(chosen)]
    home = Path(host.cli_home())
    files, folders = [home / host.TERRAFORM_RC, home / host.TOFU_RC], [home / host.TERRAFORM_D]
    if settings := os.environ.get("XDG_CONFIG_HOME"):
        files.append(Path(settings, "opentofu/tofurc"))
        folders.append(Path(settings, "opentofu"))
    for folder in folders:
        files += sorted([*folder.glob("*.tfrc"), *folder.glob("*.tfrc.json")])
    return files
