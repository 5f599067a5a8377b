"""The configuration in estate/, on a cluster of its own."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from acceptance.reference.objects.enterprise import Enterprise
from acceptance.support import witness
from acceptance.support.workspace import Workspace
from acceptance.switching import WRITES, go_provider
from acceptance.volume_safety.support import new_disk
from tools.dev_agent import Agent
from tools.fault_proxy import FaultProxy
from tools.programs import program

HERE = Path(__file__).parent
_DISKS = [
    f"{kind}-{label}" for kind in ("registration", "legacy") for label in ("least", "empty", "full")
]
_ENTERPRISE_TYPES = ("nomad_quota_specification", "nomad_sentinel_policy")


@contextmanager
def new_estate(folder, providers):
    with Agent() as agent, FaultProxy(agent) as proxy, Enterprise(agent) as enterprise:
        yield Estate(folder, providers, proxy, enterprise)


class Estate:
    def __init__(self, folder, providers, proxy, enterprise):
        self.providers, self.nomad, self.enterprise = providers, proxy, enterprise
        self.csi_root = proxy.start_csi_plugin()
        for disk in _DISKS:
            new_disk(self.csi_root, disk)
        (host_folder := proxy.folder / "registered").mkdir()
        shutil.copytree(HERE / "estate", folder)
        self.terraform = Workspace(folder, program("terraform"), proxy, providers["ours"])
        self.terraform.environment.update(
            TF_VAR_node_id=proxy.node_id,
            TF_VAR_host_folder=str(host_folder),
            TF_VAR_enterprise_address=enterprise.address,
        )
        self.set_revision(1)

    def run_with(self, provider):
        go_provider.install(self.terraform, self.providers[provider])

    def set_revision(self, number):
        self.terraform.environment["TF_VAR_revision"] = str(number)

    def apply(self, *flags):
        return self.terraform.try_apply(*flags).succeeded()

    def stored(self, mode="managed"):
        """Return the attributes in the state, by address."""
        return {
            f"{resource['type']}.{resource['name']}": resource["instances"][0]["attributes"]
            for resource in self.terraform.stored()["resources"]
            if resource["mode"] == mode
        }

    def data_sources(self):
        """Read every data source, and leave the configuration and the state as they were."""
        state = self.terraform.state_file.read_text()
        file = Path(shutil.copy(HERE / "data_sources.tf", self.terraform.folder))
        self.apply("-refresh-only")
        read = self.stored("data")
        file.unlink()
        self.terraform.state_file.write_text(state)
        return read

    def objects(self, stored):
        """Return what Nomad has for each of these resources, or None."""
        return {address: self._object(address.split(".")[0], a) for address, a in stored.items()}

    def _object(self, type_name, attributes):
        if type_name == "nomad_scheduler_config":
            return self.nomad.get("/v1/operator/scheduler/configuration")["SchedulerConfig"]
        server = self.enterprise if type_name in _ENTERPRISE_TYPES else self.nomad
        name, namespace = attributes.get("path") or attributes["id"], attributes.get("namespace")
        found = server.find(witness.PATHS[type_name], name, namespace=namespace)
        if found and type_name == "nomad_job":
            found["Submission"] = server.find(
                "/v1/job/{}/submission", name, namespace=namespace, version=found["Version"]
            )
        return found

    def writes(self):
        """Return the writes that Nomad has got since the last call."""
        requests = [*self.nomad.requests, *self.enterprise.requests]
        self.nomad.requests.clear()
        self.enterprise.requests.clear()
        return [f"{each.method} {each.path}" for each in requests if each.matches(WRITES)]
