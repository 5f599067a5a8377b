"""What `install` and `uninstall` tell the user to do next."""

import json
from collections.abc import Sequence
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.host import host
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

Until you run `uninstall`, `init` takes hashicorp/nomad from this folder, and not from a registry.
It works in every configuration that allows version {version}, such as:

{_requirement("hashicorp/nomad", version)}

A lock file that already lists hashicorp/nomad holds the checksum of HashiCorp's build. If that
build has been downloaded, it keeps running. If not, `init` fails. So, in each such configuration:

  1. Delete the `provider ".../hashicorp/nomad" {{ ... }}` block from .terraform.lock.hcl.
  2. Run `terraform init` or `tofu init`.{_settings(mirror, HASHICORP_SOURCES)}"""


def after_uninstall(mirror: Path, removed: Sequence[Path]) -> str:
    if not removed:
        return f"Nothing was installed in {mirror}."
    listing = "".join(f"Removed {folder}\n" for folder in removed)
    return f"""\
{listing}
In each configuration that used the provider:

  1. Delete the nomad provider's block from .terraform.lock.hcl.
  2. Delete the folder .terraform/providers.
  3. Run `terraform init` or `tofu init`.

If you added this folder to a provider_installation block in your CLI configuration, remove that
filesystem_mirror and the `exclude` that came with it."""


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
    """Return what the CLI configuration needs, if the CLIs would not find the mirror."""
    if files := files_with_installation_block():
        reason = (
            f"There is a provider_installation block in {' and '.join(map(str, files))}.\n"
            "`init` looks only where that block says. Add this filesystem_mirror to it, and add "
            "this\n`exclude` to each of its other methods, unless they are there already:"
        )
    elif mirror != default_folder():
        file = Path(host.cli_home(), host.TERRAFORM_RC)
        reason = f"To make `init` look in that folder, add this to your CLI configuration, {file}:"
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
