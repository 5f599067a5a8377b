"""What `install` and `uninstall` tell the user to do next."""

import json
from collections.abc import Sequence
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.install.cli_configuration import files_with_installation_block
from nomad_provider.install.mirror import default_folder
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE


def after_install(mirror: Path) -> str:
    return f"""\
Installed {LOCAL_SOURCE} {__version__} in {mirror}.

Put this in your configuration, then run `terraform init` or `tofu init`:

{_requirement(LOCAL_SOURCE, __version__)}

To run configurations that name hashicorp/nomad, use `install --as-hashicorp VERSION`.\
{_settings(mirror, [LOCAL_SOURCE])}"""


def after_standing_in(mirror: Path, version: str) -> str:
    return f"""\
Installed version {__version__} as hashicorp/nomad {version} in {mirror}.

Until you run `uninstall`, `init` offers it in place of every version in the public registries.
It serves each configuration whose constraints admit {version}, such as:

{_requirement("hashicorp/nomad", version)}

A lock file that already lists hashicorp/nomad pins HashiCorp's build: that build keeps
running if it has been downloaded, and `init` fails if not. In each such configuration:

  1. Delete the `provider ".../hashicorp/nomad" {{ ... }}` block from .terraform.lock.hcl.
  2. Run `terraform init` or `tofu init`.{_settings(mirror, HASHICORP_SOURCES)}"""


def after_uninstall(mirror: Path, removed: Sequence[Path]) -> str:
    if not removed:
        return f"Nothing was installed in {mirror}."
    listing = "".join(f"Removed {folder}\n" for folder in removed)
    return f"""\
{listing}
In each configuration that used it, delete the nomad provider's block from .terraform.lock.hcl
and the folder .terraform/providers, then run `init`. If you added this mirror to a
provider_installation block, take it out again, along with the `exclude`."""


def _requirement(source: str, version: str) -> str:
    return f"""\
terraform {{
  required_providers {{
    nomad = {{
      source  = "{source}"
      version = "{version}"
    }}
  }}
}}"""


def _settings(mirror: Path, sources: Sequence[str]) -> str:
    """Return what the CLI configuration needs, if the CLIs will not find the mirror unasked."""
    if files := files_with_installation_block():
        reason = (
            f"`init` looks only where the provider_installation block in "
            f"{' and '.join(map(str, files))} says.\nUnless it is there already, add this "
            "filesystem_mirror to the block, and this `exclude` to each other method in it:"
        )
    elif mirror != default_folder():
        reason = "To make `init` look there, add this to your CLI configuration (~/.terraformrc):"
    else:
        return ""
    path = json.dumps(str(mirror), ensure_ascii=False)
    return f"""

{reason}

provider_installation {{
  filesystem_mirror {{
    path    = {path}
    include = {json.dumps(sources)}
  }}
  direct {{
    exclude = {json.dumps(sources)}
  }}
}}"""
