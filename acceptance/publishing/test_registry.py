"""From a signed release, through a private registry, to a running job."""

import shutil
import ssl
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from acceptance.reference.connection.certificates import Authority
from acceptance.support import CREATE
from acceptance.support.user import LOCK, init
from tools.build_zip import ZIP
from tools.dev_agent import wait_for

CONFIGURATION = """
terraform {
  required_providers {
    nomad = { source = "%s/acme/nomad" }
  }
}

resource "nomad_job" "this" {
  jobspec = <<-JOB
    job "%s" {
      group "main" {
        task "sleep" {
          driver = "raw_exec"
          config {
            command = "/bin/sleep"
            args    = ["600"]
          }
        }
      }
    }
  JOB
}
"""


@pytest.fixture
def site(publisher, tmp_path):
    shutil.copy(ZIP, tmp_path)
    done = publisher.release(tmp_path, "--registry", tmp_path / "site", "--namespace", "acme")
    assert done.returncode == 0, done.stderr
    return tmp_path / "site"


@pytest.fixture
def host(site, user, tmp_path):
    """Serve the site, with a certificate that the user trusts."""
    authority = Authority(tmp_path)
    user.environment["SSL_CERT_FILE"] = str(authority.cert)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*authority.issue("localhost"))
    files = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.both_clis
@pytest.mark.slow
def test_a_release_installs_runs_a_job_and_cannot_be_altered(user, site, host, cli_name, name):
    def checkout(*files):
        workspace = user.workspace(cli_name, CONFIGURATION % (host, name))
        for file in files:
            shutil.copy(file, workspace.folder)
        return workspace

    first = checkout()
    assert "signed, key ID" in init(first).succeeded().output
    assert first.try_apply().succeeded().actions == {"nomad_job.this": CREATE}
    wait_for(lambda: user.agent.live_allocations(name), "the job to be placed")

    lock = first.folder / LOCK
    second = checkout(lock, first.state_file)
    init(second, "-lockfile=readonly").succeeded()
    second.destroy()

    (served,) = site.rglob("*.zip")
    with zipfile.ZipFile(served, "a") as archive:
        archive.writestr("added.txt", "not what was signed")
    for workspace in (checkout(), checkout(lock)):
        refused = init(workspace).failed()
        assert "checksum" in refused.output
        assert not list(workspace.folder.rglob("terraform-provider-nomad*"))
