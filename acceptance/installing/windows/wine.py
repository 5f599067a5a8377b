"""A throwaway Windows, as Wine gives it, with the zip for Windows unpacked in it."""

import shlex
import shutil
import subprocess
from pathlib import Path

from nomad_provider.install.names import EXECUTABLE
from tools import mirror
from tools.build_zip import zip_for
from tools.bundle import PREFIX, downloads
from tools.bundle.launchers import compile_for_windows
from tools.bundle.targets import TARGETS
from tools.dev_agent import clean_environment, wait_for

TARGET = TARGETS["windows_amd64"]
SECONDS = 120


class Wine:
    """A context manager. Its server runs throughout, or each launch would start a new one."""

    def __init__(self, folder):
        assert shutil.which("wine"), "run: apt-get install --no-install-recommends wine wine64"
        self._folder, self.drive_c = folder, folder / "drive_c"
        self.unpacked = self.drive_c / "my downloads é"
        self.executable = self.unpacked / TARGET.executable
        self.variables = {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no downloads, no menus
            "LC_ALL": "C.UTF-8",
        }

    def __enter__(self):
        # Debian's Wine chooses its socket's folder on first use. Two at once would disagree.
        assert not self._server_runs()
        #: It holds the sockets of every program.
        self.server = self._start("wineserver", "--foreground", "--persistent")
        try:
            wait_for(self._server_runs, "Wine's server")
            assert self._start("wine", "wineboot", "--init").wait() == 0
            assert self._start("wine", "winecfg", "-v", "win10").wait() == 0
            library = self.drive_c / "windows/system32/bcryptprimitives.dll"
            if not library.exists():
                compile_for_windows(Path(__file__).with_name("process_prng.c"), library, "-shared")
            mirror.unpack(self.unpacked, zip_for(TARGET.name))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._start("wineserver", "--kill").wait()  # this prefix's programs, and no others
        self.server.wait(SECONDS)
        shutil.rmtree(self._folder)  # it takes 750 MB

    def _server_runs(self):
        return self._start("wineserver", "--kill=0").wait() == 0  # signal 0 only asks

    def _start(self, *command):
        # What these start lives on, and would keep a pipe open.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        environment = clean_environment(**self.variables)
        return subprocess.Popen(
            command, env=environment, start_new_session=True, umask=0o022, **quiet
        )

    def path(self, file):
        """Return a file's name as Windows spells it."""
        on_c = file.is_relative_to(self.drive_c)
        name = f"C:/{file.relative_to(self.drive_c)}" if on_c else f"Z:{file}"
        return name.replace("/", "\\")

    def command(self, program):
        """Return the words that start a program. cmd gives it a parent that Windows knows."""
        variables = (f"{name}={value}" for name, value in self.variables.items())
        return ["env", *variables, "wine", "cmd", "/c", "call", self.path(program)]

    def run(self, *arguments, program=None, cwd=None, status=0, **variables):
        """Run the provider as a person does, and return all that it printed."""
        done = subprocess.run(
            [*self.command(program or self.executable), *arguments],
            cwd=cwd or self.drive_c,
            env=clean_environment(**variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=SECONDS,
            start_new_session=True,
        )
        assert "Traceback" not in done.stdout, done.stdout
        assert done.returncode == status, done.stdout
        return done.stdout

    def python(self, script, *arguments, **options):
        """Run a script with the zip's Python and modules."""
        program = self.drive_c / "python/bin/python.exe"
        if not program.exists():
            shutil.copytree(self.unpacked / PREFIX, self.drive_c / "python")
            shutil.copy(downloads.packages(TARGET) / "python/python.exe", program)
        (file := self.drive_c / "script.py").write_text(script)
        return self.run(
            "-BWignore", "-Xutf8", self.path(file), *arguments, program=program, **options
        )

    def write_wrapper(self, folder):
        """Make a package for the CLIs of this machine, which runs the provider for Windows.

        cmd stands in for the CLI, so it must not get a Ctrl-C: it would end, and the provider too.
        """
        command = shlex.join(["setsid", *self.command(self.executable)])
        (folder / EXECUTABLE).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / EXECUTABLE).chmod(0o755)
