"""What goes into the zip: a launcher, conda-forge's Python, the wheels and the provider.

Nothing of the target is run, so one machine assembles the zip of every platform.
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
