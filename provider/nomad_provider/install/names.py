"""What the CLIs call this provider and this machine."""

import platform

from nomad_provider import __version__
from nomad_provider.host import host

NAME = "terraform-provider-nomad"
#: What the CLIs run in the zip.
EXECUTABLE = f"{NAME}_v{__version__}{host.PROGRAM_SUFFIX}"
#: Under `localhost`, so that it is nobody's namespace and no public registry is asked for it.
LOCAL_SOURCE = "localhost/local/nomad"
#: What `hashicorp/nomad` means to Terraform and to OpenTofu.
HASHICORP_SOURCES = (
    "registry.terraform.io/hashicorp/nomad",
    "registry.opentofu.org/hashicorp/nomad",
)

_MACHINE = platform.machine()
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(_MACHINE, _MACHINE)
PLATFORM = f"{platform.system()}_{_ARCHITECTURE}".lower()
