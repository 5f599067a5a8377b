"""A root folder that holds a shell, Terraform and the zip, but no C library of its own."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from acceptance.installing.packaging import debian
from acceptance.support.workspace import Workspace
from nomad_provider import __version__
from nomad_provider.install.names import EXECUTABLE, PLATFORM
from tools.bundle import PREFIX
from tools.bundle.targets import TARGETS
from tools.programs import program

LOADER = TARGETS[PLATFORM].loader
_SOURCE = "registry.test:8443/acme/nomad"
_PACKAGE = f"/my plugins/{_SOURCE}/{__version__}/{PLATFORM}"
_WORK = "/my work"


class BareRoot:
    """Its programs run in namespaces, which takes neither root nor a container engine."""

    def __init__(self, folder, unpacked):
        self.folder, self.glibc = folder / "root", unpacked / PREFIX / "glibc"
        self._busybox = debian.program("busybox-static", "busybox")
        self._unshare = (self._busybox, "unshare", "--map-root-user", "--mount")
        if subprocess.run([*self._unshare, self._busybox, "true"]).returncode:
            pytest.skip("needs root, since this system lets no other user make namespaces")
        self._mounts = {
            _PACKAGE: unpacked,
            "/bin/sh": self._busybox,
            "/dev/null": Path("/dev/null"),
            "/dev/urandom": Path("/dev/urandom"),
            # Unlike HashiCorp's build, conda-forge's needs glibc. Here no other program finds it.
            "/opt/cli/glibc": self.glibc,
            "/opt/cli/terraform": program("terraform"),
        }
        for name in ("/tmp", _WORK):
            self.path(name).mkdir()
        for name, source in self._mounts.items():
            self.path(name).mkdir() if source.is_dir() else self.path(name).touch()

    def path(self, name):
        """Return where a path of the root is outside it, with its parent made."""
        path = self.folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def add(self, name, source):
        (shutil.copytree if source.is_dir() else shutil.copy)(source, self.path(name))

    def run_provider(self, *arguments, **variables):
        command = [self._entrance("provider", f"{_PACKAGE}/{EXECUTABLE}"), *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    def workspace(self, agent, **variables):
        """Return an initialised workspace, whose commands see an empty PATH and these variables."""
        self.path("/cli.tfrc").write_text(
            'provider_installation {\n  filesystem_mirror { path = "/my plugins" }\n}\n'
        )
        loader = (f"/opt/cli/glibc/{Path(LOADER).name}", "--library-path", "/opt/cli/glibc")
        cli = self._entrance("terraform", *loader, "/opt/cli/terraform", f"-chdir={_WORK}")
        workspace = Workspace(self.path(_WORK), cli, agent, "")
        workspace.environment = {
            "CHECKPOINT_DISABLE": "1",
            "TF_CLI_CONFIG_FILE": "/cli.tfrc",
            "HOME": "/tmp",
            "PATH": "",
            "NOMAD_TOKEN": agent.token,
            **variables,
        }
        workspace.declare("terraform", required_providers={"nomad": {"source": _SOURCE}})
        workspace.run("init", "-no-color").succeeded()
        return workspace

    def _entrance(self, name, *command):
        """Return a script that runs a command in the root, with the script's own arguments."""
        steps = []
        for place, source in self._mounts.items():
            steps.append(("mount", "--bind", source, self.path(place)))
            if source.is_dir():
                steps.append(("mount", "-o", "remount,bind,ro,nosuid,nodev", self.path(place)))
        steps.append(("chroot", self.folder, *command))
        *mounts, enter = (_line(self._busybox, *step) for step in steps)
        inside = " && ".join([*mounts, f'exec {enter} "$@"'])
        script = self.folder.with_name(name)
        unshared = _line(*self._unshare, "/bin/sh", "-c", inside, name)
        script.write_text(f'#!/bin/sh\nexec {unshared} "$@"\n')
        script.chmod(0o755)
        return script


def _line(*words):
    return shlex.join(map(str, words))
