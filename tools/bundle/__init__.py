"""What goes into the zip: a launcher, conda-forge's Python, the wheels and the provider.

Nothing of the target is run, so one machine assembles the zip of every platform. `make dist`
builds this computer's zip, and `make dist-all` all five. Every part is pinned, and a second build
of one commit gives the same bytes.

    terraform-provider-nomad_vX.Y.Z  starts Python: launcher.sh, or launcher.c on Windows
    _internal/                       Python and its libraries, with glibc on Linux: targets.py
    _internal/lib/python3.13/        the provider and its packages: requirements/runtime.txt
    licenses/                        each part's licence, and where its source is: notices.py

Terraform computes a checksum of the whole folder on every command, so modules.py leaves out the
standard modules that nothing imports. For a security update, raise the versions in targets.py and
runtime.txt, and run `make test test-slow test-platforms`.
"""

from tools import ROOT

SOURCES = (ROOT / "provider", ROOT / "schemas")
RUNTIME_PINS = ROOT / "requirements" / "runtime.txt"
PYTHON = "3.13"
#: How Python names its standard library's zip, and on Windows its DLL.
PYTHON_STEM = f"python{PYTHON.replace('.', '')}"
#: Python's prefix in the zip. It finds its modules and libraries from its own place in there.
PREFIX = "_internal"
MODULES = f"{PREFIX}/lib/python{PYTHON}"
