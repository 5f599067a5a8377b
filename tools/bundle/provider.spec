# PyInstaller runs this file, with the arguments that freeze.py gives it.
import os
import sys

from PyInstaller.utils.hooks import collect_submodules

name, entry_point = sys.argv[1:]

analysis = Analysis(
    [entry_point],
    hiddenimports=collect_submodules("nomad_provider", on_error="raise"),  # types load by name
    # Libraries import these only if they are there, or on paths that the provider never takes.
    excludes=[
        *("bz2", "cffi", "ctypes", "curses", "lzma", "multiprocessing", "pydoc", "readline"),
        *("setuptools", "sqlite3", "tkinter", "unittest", "xml"),
    ],
)


def from_our_python(library, source):
    """PyInstaller takes a library that a wheel needs, such as libstdc++, from the build machine."""
    ours = os.path.join(sys.prefix, "lib", library)
    return os.path.realpath(ours) if os.path.exists(ours) else source


binaries = [(file, from_our_python(file, source), kind) for file, source, kind in analysis.binaries]
# grpcio's CA certificates are for its clients. Nomad is checked against the host's.
data = [entry for entry in analysis.datas if not entry[0].endswith("roots.pem")]
# The run-time hooks serve features that the provider does not use, and slow every launch.
scripts = [script for script in analysis.scripts if not script[0].startswith("pyi_rth_")]
options = [("X utf8", None, "OPTION")]  # whatever the user's locale
executable = EXE(PYZ(analysis.pure), scripts, options, exclude_binaries=True, name=name, upx=False)
# Stripped for speed as well as size: Terraform hashes the whole folder on every command.
COLLECT(executable, binaries, data, name=name, strip=True, upx=False)
