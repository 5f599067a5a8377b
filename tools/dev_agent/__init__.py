"""A throwaway Nomad agent on free loopback ports, for the demo, the tests and the benchmark."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

import requests

from tools.dev_agent.consul import consul_agent
from tools.dev_agent.processes import clean_environment, free_ports, leaving_no_tasks, wait_for
from tools.programs import program

HERE = Path(__file__).parent
IS_ROOT = os.geteuid() == 0
_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


class Agent:
    """One dev agent, as a context manager. Its requests bypass the provider's client.

    `settings` is HCL added to nomad-dev.hcl. `tls` holds `verify` and `cert`, as `requests`
    takes them, for an agent whose settings turn TLS on. With `consul`, each of its clients has a
    Consul agent beside it.
    """

    def __init__(self, *, acl=True, settings="", tls=None, version="", consul=False):
        self.binary = program("nomad", version)
        self.token = str(uuid.uuid4()) if acl else ""
        self.settings = settings
        self.scheme = "https" if tls else "http"
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["X-Nomad-Token"] = self.token
        vars(self.http).update(tls or {})
        self.process = None
        #: The process of each further client, by node ID.
        self.clients = {}
        self._has_consul, self._consuls, self._cleanup = consul, [], ExitStack()

    def __enter__(self):
        # Short, because a CSI plugin's socket lies 80 bytes below it.
        self.folder = Path(tempfile.mkdtemp(prefix="nomad", dir="/tmp"))
        self.folder.chmod(0o755)
        try:
            self._consul_settings = self.start_consul(self.folder)
            self._launch()
            wait_for(self._has_leader, "a leader")
            if self.token:
                self._bootstrap()
            self.node_id = wait_for(self._ready_node, "the client")
        except BaseException:
            self.__exit__()
            raise
        return self

    def start_consul(self, folder):
        """Return the settings that point a client at its Consul agent, if it is to have one."""
        if not self._has_consul:
            return ""
        self._consuls.append(self._cleanup.enter_context(consul_agent(folder)))
        return self._consuls[-1].nomad_settings

    def consul_statuses(self, service):
        """Return the status of each of a service's Consul checks, on all nodes."""
        return sorted(status for consul in self._consuls for status in consul.statuses(service))

    def _bootstrap(self):
        self.put("/v1/acl/bootstrap", body={"BootstrapSecret": self.token})

    def _launch(self):
        self.port, self.rpc_port, self.serf_port = free_ports(3)
        self.address = f"{self.scheme}://127.0.0.1:{self.port}"
        own = self.folder / "agent.hcl"
        own.write_text(
            f"ports {{\n http = {self.port}\n rpc = {self.rpc_port}\n serf = {self.serf_port}\n}}\n"
            f"acl {{ enabled = {'true' if self.token else 'false'} }}\n"
            # A busy machine must not count as a lost node.
            'server { heartbeat_grace = "5m" }\n'
            f'client {{ network_interface = "{_LOOPBACK}" }}\n'
        )
        extra = self.folder / "settings.hcl"  # one file cannot hold a block twice
        extra.write_text(f"{self.settings}\n")
        drivers = [HERE / "exec-driver.hcl"] if IS_ROOT else []
        consul = self.folder / "consul.hcl"
        consul.write_text(f"{self._consul_settings}\n")
        configs = [HERE / "nomad-dev.hcl", *drivers, own, consul, extra]
        with (self.folder / "agent.log").open("w") as log:
            self.process = subprocess.Popen(
                [self.binary, "agent", "-dev", *(f"-config={config}" for config in configs)],
                env=clean_environment(TMPDIR=str(self.folder)),
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must leave it up until its tasks are stopped
            )

    def _has_leader(self):
        if self.process.poll() is not None:
            log = (self.folder / "agent.log").read_text()
            if "address already in use" not in log:
                raise RuntimeError(f"Nomad exited:\n{log}")
            self._launch()
        with suppress(requests.RequestException):
            return self.get("/v1/status/leader")

    def _ready_node(self):
        nodes = self.get("/v1/nodes")
        ready = (n for n in nodes if n["Status"] == "ready" and "raw_exec" in (n["Drivers"] or {}))
        return next((node["ID"] for node in ready), None)

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            # An agent that stops before its tasks leaves them and their mounts behind.
            with suppress(requests.RequestException, TimeoutError):
                self.stop_jobs()
            with leaving_no_tasks(self.process):
                self.process.terminate()
                try:
                    self.process.wait(30)
                except subprocess.TimeoutExpired:
                    self.process.kill()
                    self.process.wait()
        self._cleanup.close()
        for mount in sorted(self.mounts(), reverse=True):
            subprocess.run(["umount", "-l", mount], check=False)
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop_jobs(self):
        for job in self.get("/v1/jobs", namespace="*"):
            self.delete("/v1/job/{}", job["ID"], namespace=job["Namespace"])
        wait_for(lambda: not self.live_allocations(namespace="*"), "tasks to end", 30)

    def mounts(self):
        table = Path("/proc/mounts")
        points = (
            [line.split()[1] for line in table.read_text().splitlines()] if table.exists() else []
        )
        return [point for point in points if point.startswith(f"{self.folder}/")]

    def request(self, method, path, *ids, body=None, **query):
        url = self.address + path.format(*(quote(part, safe="") for part in ids))
        reply = self.http.request(method, url, params=query, json=body, timeout=120)
        if not reply.ok:
            raise requests.HTTPError(f"{method} {path}: {reply.text}", response=reply)
        return reply.json() if reply.content else None

    def get(self, path, *ids, **query):
        return self.request("GET", path, *ids, **query)

    def put(self, path, *ids, **options):
        return self.request("PUT", path, *ids, **options)

    def delete(self, path, *ids, **query):
        return self.request("DELETE", path, *ids, **query)

    def find(self, path, *ids, **query):
        """Like `get`, but None for an object that does not exist."""
        try:
            return self.get(path, *ids, **query)
        except requests.HTTPError as error:
            if error.response.status_code != 404:
                raise
            return None

    def cli(self, *arguments, **options):
        """Run the `nomad` command against this agent."""
        environment = clean_environment(NOMAD_ADDR=self.address, NOMAD_TOKEN=self.token)
        options = {"capture_output": True, "text": True, "check": True, **options}
        return subprocess.run([self.binary, *arguments], env=environment, **options)

    def run_job(self, jobspec, **variables):
        flags = [f"-var={name}={value}" for name, value in variables.items()]
        self.cli("job", "run", "-detach", *flags, "-", input=jobspec)

    def purge_job(self, job_id, namespace="default"):
        """Nomad 1.11.3 can crash if a job is purged while the scheduler is placing it."""

        def is_scheduled():
            evaluations = self.get("/v1/job/{}/evaluations", job_id, namespace=namespace)
            due = (each for each in evaluations if not (each.get("WaitUntil") or each.get("Wait")))
            return all(each["Status"] != "pending" for each in due)

        wait_for(is_scheduled, "the scheduler")
        self.delete("/v1/job/{}", job_id, namespace=namespace, purge="true")

    def live_allocations(self, job_id=None, namespace="default"):
        return [
            allocation
            for allocation in self.get("/v1/allocations", namespace=namespace)
            if allocation["ClientStatus"] in ("pending", "running")
            and job_id in (None, allocation["JobID"])
        ]

    def new_token(self, rules):
        """Return the secret of a client token with these ACL rules."""
        name = f"policy-{uuid.uuid4().hex[:8]}"
        self.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": rules})
        return self.put("/v1/acl/token", body={"Type": "client", "Policies": [name]})["SecretID"]

    def start_csi_plugin(self, plugin_id="hostpath", *, wait=True):
        """Run csi_plugin.py as a job, and return the folder that holds its data."""
        data_root = self.folder / f"csi-{plugin_id}"
        self.run_job(
            (HERE / "csi-plugin.nomad.hcl").read_text(),
            python=sys.executable,
            script=HERE / "csi_plugin.py",
            data_root=data_root,
            plugin_id=plugin_id,
        )
        if wait:
            self.wait_for_csi_plugin(plugin_id)
        return data_root

    def wait_for_csi_plugin(self, plugin_id):
        def healthy():
            plugin = self.find("/v1/plugin/csi/{}", plugin_id)
            return plugin and plugin["ControllersHealthy"] and plugin["NodesHealthy"]

        wait_for(healthy, f"the CSI plugin {plugin_id}", 180)
