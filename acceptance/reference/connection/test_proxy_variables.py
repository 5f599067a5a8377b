"""`agent.localhost` is a name that only the proxy has to understand."""

import socket
import threading

import pytest

from acceptance.support.client import connect
from nomad_provider.diagnostics.errors import ProviderError


@pytest.fixture
def client(nomad, monkeypatch):
    for variable in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
    return connect(nomad, address=f"http://agent.localhost:{nomad.port}")


def test_http_proxy(client, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address.replace("http://", "user:p%40ss@"))
    assert client.get("/v1/regions") == ["global"]
    (request,) = proxy.requests
    assert request.target == f"{client.address}/v1/regions"
    assert request.headers["Proxy-Authorization"] == "Basic dXNlcjpwQHNz"


def test_socks_proxy(client, nomad, monkeypatch):
    destinations = []

    def tunnel(listener):
        with (
            listener.accept()[0] as near,
            socket.create_connection(("127.0.0.1", nomad.port)) as far,
        ):
            near.recv(16)
            near.sendall(b"\5\0")
            destinations.append(near.recv(300)[5:-2])
            near.sendall(b"\5\0\0\1" + bytes(6))
            far.sendall(near.recv(4096))
            near.sendall(far.recv(4096))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=tunnel, args=(listener,), daemon=True).start()
        monkeypatch.setenv("HTTP_PROXY", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert client.get("/v1/regions") == ["global"]
    assert destinations == [b"agent.localhost"]


def test_an_unusable_proxy_is_named_without_its_password(client, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address.replace("http://", "ftp://user:hunter2@"))
    with pytest.raises(ProviderError, match="Invalid HTTP_PROXY") as caught:
        client.get("/v1/regions")
    assert "hunter2" not in str(caught.value)
