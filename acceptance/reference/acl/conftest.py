from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from acceptance.reference.acl.objects import RULES


@pytest.fixture
def policies(nomad, name):
    """The names of two policies that exist."""
    names = [f"{name}-a", f"{name}-b"]
    for policy in names:
        nomad.put("/v1/acl/policy/{}", policy, body={"Name": policy, "Rules": RULES})
    return names


@pytest.fixture(scope="session")
def issuer():
    """A loopback URL to store in auth methods. Nomad calls it only during a login."""
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
