"""A real HTTP service with a health check, which answers with the secret that it started with."""

import shlex
import sys

import requests

from acceptance.support.jobspecs import jobspec
from tools.dev_agent import wait_for
from tools.dev_agent.consul import ANY_CONSUL

_SERVER = """
import os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer
folder, file = sys.argv[1], "local/secret"
secret = os.environ.get("SECRET") or (open(file).read() if os.path.exists(file) else "")
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        marks = {"broken", "broken-" + os.environ["NODE"]}.intersection(os.listdir(folder))
        self.send_response(500 if marks or secret == "wrong" else 200)
        self.end_headers()
        self.wfile.write(secret.encode())
HTTPServer(("127.0.0.1", int(os.environ["NOMAD_PORT_http"])), Handler).serve_forever()
"""
QUICK_MOVES = 'migrate {\nmin_healthy_time = "1s"\nhealthy_deadline = "%s"\n}'


def web(name, folder, *, check="", provider="nomad", secret="", group="", task="", **parts):
    """Its check fails while `folder` has a file `broken` or `broken-NODE_ID`."""
    (folder / "server.py").write_text(_SERVER)
    command = shlex.join([sys.executable, "-IS", str(folder / "server.py"), str(folder)])
    service = f"""
    network {{
      port "http" {{}}
    }}
    service {{
      name     = "{name}"
      provider = "{provider}"
      port     = "http"
      check {{
        name     = "alive"
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "5s"
        {check}
      }}
    }}
    """
    service += f"{ANY_CONSUL}\n" * (provider == "consul")
    variables = f'env {{\nNODE = "${{node.unique.id}}"\nSECRET = "{secret}"\n}}\n'
    return jobspec(
        name,
        script=f"exec {command}",
        memory=64,
        group=service + group,
        task=variables + task,
        **parts,
    )


def reading_the_secret(path="nomad/jobs", *, env=False):
    text = "{{ with nomadVar `" + path + "` }}" + "SECRET=" * env + "{{ .password }}{{ end }}"
    options = f'env = {str(env).lower()}\nchange_mode = "noop"'
    return f'template {{\ndata = "{text}"\ndestination = "local/secret"\n{options}\n}}\n'


def answers(cluster, name):
    """Return the secret of each instance that answers well now."""
    found = []
    for instance in cluster.get("/v1/service/{}", name):
        with requests.Session() as http:
            http.trust_env = False
            try:
                reply = http.get(f"http://127.0.0.1:{instance['Port']}/", timeout=30)
            except requests.ConnectionError:
                continue
        found += [reply.text] * reply.ok
    return found


def await_healthy(cluster, name, count):
    def healthy():
        live = cluster.live_allocations(name)
        return sum(bool((a["DeploymentStatus"] or {}).get("Healthy")) for a in live) == count

    wait_for(healthy, f"{name} to be healthy")
    wait_for(lambda: cluster.get("/v1/job/{}", name)["Stable"], f"the deployment of {name}")


def await_failing_checks(cluster, name):
    def have_failed():
        live = cluster.live_allocations(name)
        results = (cluster.get("/v1/client/allocation/{}/checks", a["ID"]) for a in live)
        return {check["Status"] for each in results for check in each.values()} == {"failure"}

    wait_for(have_failed, f"the checks of {name} to fail")


def on_node(node):
    return f'constraint {{\nattribute = "${{node.unique.id}}"\nvalue = "{node}"\n}}\n'
