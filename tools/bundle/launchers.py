"""The file that the CLIs run, which starts the zip's Python."""

import subprocess
from pathlib import Path

from tools.bundle import PYTHON, PYTHON_STEM, downloads
from tools.bundle.targets import Target

_HERE = Path(__file__).parent


def write_launcher(file: Path, target: Target) -> None:
    if target.is_windows:
        compile_for_windows(
            _HERE / "launcher.c", file, "-municode", f'-DPYTHON_DLL="{PYTHON_STEM}.dll"'
        )
    else:
        script = (_HERE / "launcher.sh").read_text()
        file.write_text(script.replace("@LOADER@", target.loader).replace("@PYTHON@", PYTHON))
    file.chmod(0o755)


def compile_for_windows(source: Path, output: Path, *options: str) -> None:
    reproducible = ("-s", "-Wl,--no-insert-timestamp")
    command = [downloads.windows_compiler(), "-Os", "-Wall", "-Werror", *reproducible]
    subprocess.run([*command, source, "-o", output, *options], check=True)
