"""A throwaway Consul agent on loopback, for one Nomad client."""

import json
import subprocess
from contextlib import contextmanager, suppress

import requests

from tools.dev_agent.processes import clean_environment, free_ports, wait_for
from tools.programs import companion

#: Put this in a group that has Consul services. Nomad otherwise adds a constraint of its own,
#: which asks for a newer Consul than conda-forge has.
ANY_CONSUL = (
    'constraint {\nattribute = "${attr.consul.version}"\noperator = "semver"\nvalue = ">= 1.7.0"\n}'
)


class Consul:
    def __init__(self, port):
        self.address = f"127.0.0.1:{port}"
        #: What a Nomad client needs beyond nomad-dev.hcl. The cloud fingerprints stay off.
        self.nomad_settings = (
            f'consul {{ address = "{self.address}" }}\nclient {{\n options = {{\n'
            '  "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,vault"\n }\n}\n'
        )

    def get(self, path):
        with requests.Session() as http:
            http.trust_env = False
            return http.get(f"http://{self.address}{path}", timeout=60).json()

    def statuses(self, service):
        """Return `passing`, `warning` or `critical` for each check of a service."""
        checks = self.get("/v1/agent/checks").values()
        return [check["Status"] for check in checks if check["ServiceName"] == service]


@contextmanager
def consul_agent(folder):
    """Nomad clients cannot share one, as each removes the services that it does not know."""
    http, server, serf = free_ports(3)
    unused = dict.fromkeys(("dns", "grpc", "serf_wan"), -1)
    settings = {
        **dict.fromkeys(("bind_addr", "client_addr", "advertise_addr"), "127.0.0.1"),
        "ports": {"http": http, "server": server, "serf_lan": serf, **unused},
        "disable_update_check": True,
        "disable_anonymous_signature": True,
        "log_level": "warn",
    }
    (folder / "consul.json").write_text(json.dumps(settings))
    with (folder / "consul.log").open("w") as log:
        process = subprocess.Popen(
            [companion("consul"), "agent", "-dev", f"-config-file={folder / 'consul.json'}"],
            env=clean_environment(),
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    consul = Consul(http)

    def has_leader():
        if process.poll() is not None:
            raise RuntimeError(f"Consul exited:\n{(folder / 'consul.log').read_text()}")
        with suppress(requests.RequestException):
            return consul.get("/v1/status/leader")

    try:
        wait_for(has_leader, "Consul")
        yield consul
    finally:
        process.kill()
        process.wait()
