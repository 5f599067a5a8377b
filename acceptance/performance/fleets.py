"""Workspaces of many jobs, and their twins, whose null resources hold the same jobspecs."""

import json
import shutil
import tempfile
from pathlib import Path

from acceptance.support.workspace import Workspace
from tools import mirror
from tools.dev_agent import Agent
from tools.programs import package, program

NULL_VERSION = "3.2.4"
JOBSPEC = Path(__file__).with_name("web.nomad.hcl.tftpl")
_BATCH = 100


def quiet_agent():
    """By default an agent computes every job's metrics each second, on the measured cores."""
    return Agent(settings='telemetry { collection_interval = "10s" }')


class Fleets:
    def __init__(self, folder, agent):
        self.folder, self.agent = folder, agent
        self._cli_configuration = mirror.make_mirror(folder)
        null = package("terraform-provider-null", NULL_VERSION) / "plugins"
        shutil.copytree(null, folder / "providers", dirs_exist_ok=True)
        self._next_serial = 0

    def new_serials(self, size):
        self._next_serial += size
        return range(self._next_serial - size, self._next_serial)

    def initialised(self, configuration):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        workspace = Workspace(folder, program("terraform"), self.agent, self._cli_configuration)
        shutil.copy(JOBSPEC, folder)
        workspace.write(configuration)
        workspace.run("init").succeeded()
        return workspace

    def declared(self, type_name, serials, *, running=False):
        """Return an initialised workspace. Unless they are to be `running`, jobs place nothing."""
        name = f'format("web-%05d", {serials.start} + count.index)'
        jobspec = f'templatefile("{JOBSPEC.name}", {{ name = {name}, count = {int(running)} }})'
        arguments = {
            "nomad_job": f"jobspec = {jobspec}" + ("\ndetach = false" if running else ""),
            "null_resource": f"triggers = {{ jobspec = {jobspec} }}",
        }
        # Not for_each: Terraform evaluates that anew for each instance, which would swamp the rest.
        return self.initialised(
            f'resource "{type_name}" "web" {{\ncount = {len(serials)}\n{arguments[type_name]}\n}}\n'
        )

    def applied(self, type_name, size):
        """Apply in batches and join their states: Terraform rewrites its state for each object."""
        serials, instances = self.new_serials(size), []
        for start in range(0, size, _BATCH):
            batch = self.declared(type_name, serials[start : start + _BATCH])
            batch.try_apply().succeeded()
            state = batch.stored()
            instances += (
                {**instance, "index_key": start + instance["index_key"]}
                for instance in state["resources"][0]["instances"]
            )
        state["resources"][0]["instances"] = instances
        workspace = self.declared(type_name, serials)
        workspace.state_file.write_text(json.dumps(state, indent=2))
        return workspace
