"""One HTTP exchange over pooled connections. Loaded on first use: urllib3 is slow to import."""

import ipaddress
import os
import socket
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import urllib3
from urllib3 import exceptions
from urllib3.connection import HTTPConnection

from nomad_provider import __version__
from nomad_provider.client import tls
from nomad_provider.client.errors import Reply, UnreachableError
from nomad_provider.client.settings import Settings

# An agent allows 100 connections from one address, idle ones included.
MAX_CONNECTIONS = 64
_CONNECT_SECONDS = 10
_HEADERS = {"User-Agent": f"terraform-provider-nomad/{__version__}", "Accept-Encoding": "gzip"}


class _UnixConnection(HTTPConnection):
    def __init__(self, *args: Any, socket_path: str, **options: Any) -> None:
        super().__init__(*args, **options)
        self._socket_path = socket_path

    def _new_conn(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(_CONNECT_SECONDS)
        try:
            connection.connect(self._socket_path)
        except OSError as error:
            connection.close()
            raise exceptions.NewConnectionError(self, "") from error
        return connection


class _UnixPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _UnixConnection


class Transport:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._origin = settings.address
        self._connections = self._connect()

    def _connect(self) -> urllib3.PoolManager | _UnixPool:
        options: dict[str, Any] = {"maxsize": MAX_CONNECTIONS, "block": True}
        if self._origin.startswith("unix://"):
            return _UnixPool(
                "127.0.0.1", socket_path=self._origin.removeprefix("unix://"), **options
            )
        if self._origin.startswith("https://"):
            options["ssl_context"] = context = tls.context(self._settings)
            options["cert_reqs"] = context.verify_mode
            options["server_hostname"] = self._settings.config.tls_server_name or None
            urllib3.disable_warnings(exceptions.InsecureRequestWarning)  # skip_verify was asked for
        proxy = proxy_for(self._origin)
        if not proxy:
            return urllib3.PoolManager(**options)
        credentials = unquote(urlsplit(proxy).netloc.rpartition("@")[0]) or None
        login = urllib3.make_headers(proxy_basic_auth=credentials)
        return urllib3.ProxyManager(proxy, proxy_headers=login, **options)

    def exchange(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str],
        body: bytes | None,
        seconds: float,
    ) -> Reply:
        origin = self._origin
        try:
            response = self._connections.urlopen(
                method,
                target if origin.startswith("unix://") else origin + target,
                body=body,
                headers={**_HEADERS, **headers},
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=seconds),
                retries=False,
                redirect=False,
            )
        except exceptions.HTTPError as error:
            raise self._explain(error, seconds) from error
        if secure := _upgrade_to_tls(origin, response.get_redirect_location() or ""):
            self._origin = secure
            self._connections = self._connect()
            return self.exchange(method, target, headers, body, seconds)
        return Reply(response.status, response.headers, response.data)

    def _explain(self, error: exceptions.HTTPError, seconds: float) -> UnreachableError:
        root: BaseException = error
        while deeper := root.__cause__ or root.__context__:
            root = deeper
        cause = getattr(root, "strerror", None) or type(root).__name__
        transient, ambiguous = False, False
        if isinstance(error, exceptions.NewConnectionError | exceptions.ProxyError):
            transient = isinstance(root, ConnectionError | BlockingIOError)
        elif isinstance(error, exceptions.ConnectTimeoutError):
            cause = f"no connection within {_CONNECT_SECONDS} s"
        elif isinstance(error, exceptions.ReadTimeoutError):
            cause, ambiguous = f"no answer within {seconds:.0f} s", True
        elif isinstance(error, exceptions.SSLError) and "EOF" not in cause:
            cause = f"TLS failed ({cause}). Check the CA, tls_server_name and client certificate"
        else:
            cause, transient, ambiguous = f"the connection broke ({cause})", True, True
        return UnreachableError(
            self._settings.address, cause, transient=transient, ambiguous=ambiguous
        )


def _upgrade_to_tls(origin: str, location: str) -> str:
    """Return the new origin of the one kind of redirect that is followed: same host, to HTTPS."""
    if not location:
        return ""
    old, new = urlsplit(origin), urlsplit(urljoin(origin, location))
    upgrade = (old.scheme, new.scheme) == ("http", "https") and old.hostname == new.hostname
    return f"https://{new.netloc}" if upgrade else ""


def proxy_for(origin: str) -> str:
    """Return the proxy that the environment names. As in Go, loopback never uses one."""
    url = urlsplit(origin)
    variable = f"{url.scheme}_proxy"
    proxy = os.environ.get(variable.upper()) or os.environ.get(variable)
    if not proxy or _is_loopback(url.hostname or ""):
        return ""
    from urllib.request import proxy_bypass

    if proxy_bypass(url.netloc) or _in_bypassed_network(url.hostname or ""):
        return ""
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_loopback(host: str) -> bool:
    return host == "localhost" or _within(host, "127.0.0.0/8") or _within(host, "::1")


def _in_bypassed_network(host: str) -> bool:
    entries = os.environ.get("NO_PROXY") or os.environ.get("no_proxy") or ""
    return any(_within(host, entry.strip()) for entry in entries.split(","))


def _within(host: str, network: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False
