"""Workspaces of many jobs, and their twins, whose null resources hold the same jobspecs."""

import json
import shutil
import tempfile
from itertools import count
from pathlib import Path

from acceptance.support.workspace import Workspace
from tools import mirror
from tools.programs import package, program

NULL_VERSION = "3.2.4"
_JOBSPEC = Path(__file__).with_name("web.nomad.hcl.tftpl")
_BATCH = 100


class Fleets:
    def __init__(self, folder, agent):
        self.folder, self.agent = folder, agent
        self._cli_configuration = mirror.make_mirror(folder)
        null = package("terraform-provider-null", NULL_VERSION) / "plugins"
        shutil.copytree(null, folder / "providers", dirs_exist_ok=True)
        self._serials = count()

    def new_names(self, size):
        return [f"web-{next(self._serials):05}" for _ in range(size)]

    def declared(self, type_name, names, *, running=False):
        """Return an initialised workspace. Unless they are to be `running`, jobs place nothing."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        workspace = Workspace(folder, program("terraform"), self.agent, self._cli_configuration)
        shutil.copy(_JOBSPEC, folder)
        jobspec = f'templatefile("{_JOBSPEC.name}", {{ name = each.key, count = {int(running)} }})'
        arguments = {
            "nomad_job": f"jobspec = {jobspec}" + ("\ndetach = false" if running else ""),
            "null_resource": f"triggers = {{ jobspec = {jobspec} }}",
        }
        workspace.write(
            f'resource "{type_name}" "web" {{\n'
            f"for_each = toset({json.dumps(names)})\n{arguments[type_name]}\n}}\n"
        )
        workspace.run("init").succeeded()
        return workspace

    def applied(self, type_name, size):
        """Apply in batches and join their states: Terraform rewrites its state for each object."""
        names, instances = self.new_names(size), []
        for start in range(0, size, _BATCH):
            batch = self.declared(type_name, names[start : start + _BATCH])
            batch.try_apply().succeeded()
            state = batch.stored()
            instances += state["resources"][0]["instances"]
        state["resources"][0]["instances"] = instances
        workspace = self.declared(type_name, names)
        workspace.state_file.write_text(json.dumps(state, indent=2))
        return workspace
