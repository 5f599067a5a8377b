"""The providers that are timed, and their workspaces."""

import json
import shutil
import tempfile
import uuid
from pathlib import Path

from acceptance.performance.cases import APPLY
from acceptance.support.workspace import Workspace
from acceptance.switching import go_provider
from tools import mirror
from tools.programs import package, program

JOBSPEC = Path(__file__).with_name("web.nomad.hcl.tftpl")
_BATCH = 100


class Contender:
    def __init__(self, name, cli_configuration):
        self.name, self._cli_configuration = name, cli_configuration

    def resource(self, case):
        """Return the type and the arguments with which this provider does a case."""
        return case.type_name, case.arguments

    def declared(self, case, agent):
        """Return an initialised workspace, whose objects have names that no other has."""
        return self._workspace(case, agent, uuid.uuid4().hex[:6], range(case.size))

    def applied(self, case, agent):
        """Apply in batches and join their states: Terraform rewrites its state for each object."""
        prefix, instances = uuid.uuid4().hex[:6], []
        for start in range(0, case.size, _BATCH):
            batch = self._workspace(case, agent, prefix, range(case.size)[start : start + _BATCH])
            batch.run(*APPLY).succeeded()
            state = batch.stored()
            instances += (
                {**instance, "index_key": start + instance["index_key"]}
                for instance in state["resources"][0]["instances"]
            )
        state["resources"][0]["instances"] = instances
        workspace = self._workspace(case, agent, prefix, range(case.size))
        workspace.state_file.write_text(json.dumps(state, indent=2))
        return workspace

    def _workspace(self, case, agent, prefix, numbers):
        folder = Path(tempfile.mkdtemp(dir=self._cli_configuration.parent))
        workspace = Workspace(folder, program("terraform"), agent, self._cli_configuration)
        workspace.environment["TF_VAR_revision"] = "1"
        shutil.copy(JOBSPEC, folder)
        type_name, arguments = self.resource(case)
        name = f'format("{prefix}-%05d", {numbers.start} + count.index)'
        # Not for_each: Terraform evaluates that anew for each instance, which would swamp the rest.
        workspace.write(f"""
            variable "revision" {{ type = number }}
            resource "{type_name}" "timed" {{
              count = {len(numbers)}
              {arguments.replace("NAME", name)}
            }}
        """)
        workspace.run("init").succeeded()
        return workspace


class NullProvider(Contender):
    """It shows what Terraform itself costs. Its resources hold the same jobspecs."""

    def resource(self, case):
        if case.type_name == "nomad_job":
            jobspec = case.arguments.removesuffix("detach = false")
            return "null_resource", f"triggers = {{\n{jobspec}\n}}"
        return "null_resource", "triggers = { name = NAME, revision = var.revision }"


def install(folder, peer):
    """Return this provider's zip, and the Go binary `peer` or else the null provider."""
    ours = Contender("Ours", mirror.make_mirror(folder / "ours"))
    if peer:
        return ours, Contender("Go", go_provider.make_mirror(folder / "go", peer))
    null = package("terraform-provider-null", "3.2.4") / "plugins"
    shutil.copytree(null, folder / "null/providers")
    return ours, NullProvider("Null", mirror.make_mirror(folder / "null", sources=()))
